//! Finds the HIP library that the process has loaded, wherever it came from.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hip_sys::tracer::{self, ApiName, Register};

/// The tracer hook of a HIP library, which stays loaded.
pub struct Library {
    handle: *mut c_void,
    pub register: Register,
    pub api_name: ApiName,
}

impl Library {
    /// Opens the library at `path`, if it has the hook.
    pub fn open(path: &Path) -> Option<Self> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: the path is a C string, and the types are those of the hook.
        unsafe {
            let handle = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY);
            let (register, api_name) =
                (function(handle, tracer::REGISTER)?, function(handle, tracer::API_NAME)?);
            Some(Self { handle, register, api_name })
        }
    }

    /// Another function of the library.
    ///
    /// # Safety
    /// `F` is the type of a pointer to it.
    pub unsafe fn function<F>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open, and the caller vouches for the type.
        unsafe { function(self.handle, name) }
    }
}

/// # Safety
/// `handle` is null or open, and `F` is the type of a pointer to the function.
unsafe fn function<F>(handle: *mut c_void, name: &CStr) -> Option<F> {
    if handle.is_null() {
        return None;
    }
    // SAFETY: the caller's promise.
    unsafe {
        let address = libc::dlsym(handle, name.as_ptr());
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

/// The path of the loaded HIP library. A search by symbol would miss one that was opened privately.
pub fn loaded_path() -> Option<PathBuf> {
    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        found: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid description, whose name is a C string.
        let path = OsStr::from_bytes(unsafe { CStr::from_ptr((*info).dlpi_name) }.to_bytes());
        let name = Path::new(path).file_name().unwrap_or_default();
        let is_hip = name.as_bytes().starts_with(b"libamdhip64");
        if is_hip {
            // SAFETY: `found` is the variable below, which outlives the iteration.
            unsafe { *found.cast::<Option<PathBuf>>() = Some(path.into()) };
        }
        is_hip.into()
    }
    let mut found: Option<PathBuf> = None;
    // SAFETY: `visit` expects this variable.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut found).cast()) };
    found
}
