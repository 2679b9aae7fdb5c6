//! Stands in for a ROCTx library that the program opens by hand.
//!
//! `dlsym` with a library's handle looks past preloaded libraries, so Python's `ctypes` would call
//! AMD's functions unseen. The tool's own `dlsym` answers with the tool's.

use std::ffi::{CStr, c_char, c_void};

use rocspec_hooks::{dlsym, export_dlsym};

export_dlsym!(b"roctx" => prefer_the_tool);

unsafe extern "C" fn prefer_the_tool(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the call is passed on as it came, and `name` is a C string.
    let (theirs, name) = unsafe { (dlsym::next()(library, name), CStr::from_ptr(name)) };
    macro_rules! ours {
        ($($function:ident)*) => {
            [$((stringify!($function), super::$function as *mut c_void)),*]
        };
    }
    let ours = ours! {
        roctxMarkA roctxRangePushA roctxRangePop roctxRangeStartA roctxRangeStop
        roctxProfilerPause roctxProfilerResume roctxGetThreadId
        roctxNameOsThread roctxNameHsaAgent roctxNameHipDevice roctxNameHipStream
    };
    match ours.into_iter().find(|(ours, _)| ours.as_bytes() == name.to_bytes()) {
        // A program may ask only to learn whether the library has the function.
        Some((_, function)) if !theirs.is_null() => function,
        _ => theirs,
    }
}
