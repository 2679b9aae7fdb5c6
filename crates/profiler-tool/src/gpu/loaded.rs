//! Finds the ROCm libraries that the process has loaded, wherever they came from.

use std::ffi::{CStr, CString, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

/// A library, which stays loaded.
pub struct Library(NonNull<c_void>);

impl Library {
    /// Opens the library at `path`.
    pub fn open(path: &Path) -> Option<Self> {
        let path = CString::new(path.as_os_str().as_bytes()).ok()?;
        // SAFETY: the path is a C string.
        NonNull::new(unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_LAZY) }).map(Self)
    }

    /// A function of the library.
    ///
    /// # Safety
    /// `F` is the type of a pointer to it.
    pub unsafe fn function<F>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open, and the caller vouches for the type.
        unsafe {
            let address = NonNull::new(libc::dlsym(self.0.as_ptr(), name.as_ptr()))?;
            Some(std::mem::transmute_copy(&address))
        }
    }
}

/// The path of the loaded library whose file name starts with `prefix`. A search by symbol would
/// miss one that was opened privately.
pub fn find(prefix: &'static str) -> Option<PathBuf> {
    type Search = (&'static str, Option<PathBuf>);
    unsafe extern "C" fn visit(
        info: *mut libc::dl_phdr_info,
        _: usize,
        search: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid description, whose name is a C string, and the search
        // below, which outlives the iteration.
        let (path, (prefix, found)) =
            unsafe { (CStr::from_ptr((*info).dlpi_name), &mut *search.cast::<Search>()) };
        let path = Path::new(OsStr::from_bytes(path.to_bytes()));
        if path.file_name().unwrap_or_default().as_bytes().starts_with(prefix.as_bytes()) {
            *found = Some(path.into());
        }
        found.is_some().into()
    }
    let mut search: Search = (prefix, None);
    // SAFETY: `visit` expects this search.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
    search.1
}
