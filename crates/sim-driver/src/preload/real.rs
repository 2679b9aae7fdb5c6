//! Finds the functions that this library's own exports hide.
//!
//! Other libraries call us before our initialisers could run, and from signal handlers and their own
//! start-up code, so a look-up is lazy, takes no lock of ours and allocates nothing.

use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};

use rocspec_hooks::dlsym;

use super::ending;

/// The definition of `name` that follows ours, or else the one in the loaded library `soname`:
/// a runtime that Python opened is outside the global scope.
pub fn find(name: &CStr, soname: Option<&CStr>) -> *mut c_void {
    // SAFETY: the names are C strings, and `RTLD_NOLOAD` runs no code. The handle is never closed,
    // which keeps the function in place.
    unsafe {
        let next = dlsym::next()(libc::RTLD_NEXT, name.as_ptr());
        let Some(soname) = soname.filter(|_| next.is_null()) else { return next };
        let library = libc::dlopen(soname.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if library.is_null() { library } else { dlsym::next()(library, name.as_ptr()) }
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
