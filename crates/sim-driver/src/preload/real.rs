//! Finds the functions that this library's own exports hide.
//!
//! Other libraries call us before our initialisers could run, and from signal handlers and their own
//! start-up code, so a look-up is lazy, takes no lock of ours and allocates nothing.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::ending;

pub type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// The `dlsym` that ours hides: the C library's, or the profiler's, which passes calls on.
pub fn dlsym() -> Dlsym {
    static FOUND: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    // SAFETY: the names are C strings. Every glibc for x86-64 has this version of `dlsym`.
    let find = || unsafe {
        let glibc = libc::dlvsym(libc::RTLD_NEXT, c"dlsym".as_ptr(), c"GLIBC_2.2.5".as_ptr());
        std::mem::transmute::<*mut c_void, Dlsym>(glibc)(libc::RTLD_NEXT, c"dlsym".as_ptr())
    };
    // SAFETY: that is the type of `dlsym`.
    unsafe { std::mem::transmute::<*mut c_void, Dlsym>(cached(&FOUND, c"dlsym", find)) }
}

/// The definition of `name` that follows ours, or else the one in the loaded library `soname`:
/// a runtime that Python opened is outside the global scope.
pub fn find(name: &CStr, soname: Option<&CStr>) -> *mut c_void {
    // SAFETY: the names are C strings, and `RTLD_NOLOAD` runs no code. The handle is never closed,
    // which keeps the function in place.
    unsafe {
        let next = dlsym()(libc::RTLD_NEXT, name.as_ptr());
        let Some(soname) = soname.filter(|_| next.is_null()) else { return next };
        let library = libc::dlopen(soname.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() { library } else { dlsym()(library, name.as_ptr()) }
    }
}

pub fn cached(
    cache: &AtomicPtr<c_void>,
    name: &CStr,
    find: impl FnOnce() -> *mut c_void,
) -> *mut c_void {
    let mut function = cache.load(Ordering::Acquire);
    if function.is_null() {
        function = find();
        if function.is_null() {
            ending::refuse(format_args!(
                "the program calls {name:?}, which no known library of its own defines"
            ));
        }
        cache.store(function, Ordering::Release);
    }
    function
}

/// The hidden function `name`, of the given type. To be used within `unsafe`: the type must be right.
macro_rules! real {
    ($name:literal $(in $soname:expr)?, $type:ty) => {{
        static FOUND: std::sync::atomic::AtomicPtr<std::ffi::c_void> =
            std::sync::atomic::AtomicPtr::new(std::ptr::null_mut());
        let find = || $crate::preload::real::find($name, None$(.or(Some($soname)))?);
        std::mem::transmute::<*mut std::ffi::c_void, $type>($crate::preload::real::cached(&FOUND, $name, find))
    }};
}
pub(super) use real;
