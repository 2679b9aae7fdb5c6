//! hipRTC, the run-time compiler, and the list of architectures of the compiler behind it.

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

use libloading::Library;
use libloading::os::unix;

use crate::LoadError;
use crate::library::{functions, open};

/// `RTLD_NOLOAD` on Linux.
const ONLY_IF_LOADED: c_int = 4;

/// A `hiprtcProgram`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct Program(pub *mut c_void);

impl Program {
    /// The null handle.
    pub const NULL: Self = Self(std::ptr::null_mut());
}

functions! {
    /// hipRTC's functions, under their names in C. Each returns 0 when it succeeds.
    struct Rtc;

    fn hiprtcGetErrorString(result: c_int) -> *const c_char;
    fn hiprtcCreateProgram(
        program: *mut Program, source: *const c_char, name: *const c_char,
        header_count: c_int, headers: *const *const c_char, header_names: *const *const c_char,
    ) -> c_int;
    fn hiprtcCompileProgram(program: Program, count: c_int, options: *const *const c_char) -> c_int;
    fn hiprtcGetProgramLogSize(program: Program, bytes: *mut usize) -> c_int;
    fn hiprtcGetProgramLog(program: Program, log: *mut c_char) -> c_int;
    fn hiprtcGetCodeSize(program: Program, bytes: *mut usize) -> c_int;
    fn hiprtcGetCode(program: Program, code: *mut c_char) -> c_int;
    fn hiprtcDestroyProgram(program: *mut Program) -> c_int;
}

impl Rtc {
    /// Loads the hipRTC of HIP `major` for good; with an empty `folder`, the dynamic loader searches.
    pub fn load(folder: &Path, major: c_int) -> Result<Self, LoadError> {
        let library = open(&folder.join(format!("libhiprtc.so.{major}")))
            .map_err(|reason| LoadError::Missing { reasons: vec![reason.to_string()] })?;
        Ok(Self::bind(Box::leak(Box::new(library)))?)
    }
}

functions! {
    /// The functions of AMD's code object manager that list what it can compile for.
    struct Comgr;

    fn amd_comgr_get_isa_count(count: *mut usize) -> c_int;
    fn amd_comgr_get_isa_name(index: usize, name: *mut *const c_char) -> c_int;
}

impl Comgr {
    /// The copy that HIP has loaded, and that hipRTC will therefore use.
    pub fn already_loaded() -> Option<Self> {
        let library = ["libamd_comgr.so.3", "libamd_comgr.so.2"].iter().find_map(|soname| {
            // SAFETY: nothing is loaded, so no initialiser runs.
            unsafe { unix::Library::open(Some(soname), unix::RTLD_LAZY | ONLY_IF_LOADED) }.ok()
        })?;
        Self::bind(Box::leak(Box::new(library.into()))).ok()
    }
}
