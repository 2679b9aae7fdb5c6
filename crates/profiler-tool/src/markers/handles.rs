//! Stands in for a ROCTx library that the program opens by hand.
//!
//! `dlsym` with a library's handle looks past preloaded libraries, so Python's `ctypes` would call
//! AMD's functions unseen. The tool's own `dlsym` answers with the tool's.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{mem, ptr};

type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// What `RTLD_NEXT` and `RTLD_DEFAULT` find depends on who asks, so this ends in a jump, which
/// leaves the caller's return address in place.
#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void {
    std::arch::naked_asm!(
        "push rdi",
        "push rsi",
        "sub rsp, 8",
        "call {route}",
        "add rsp, 8",
        "pop rsi",
        "pop rdi",
        "jmp rax",
        route = sym route,
    )
}

unsafe extern "C" fn route(library: *mut c_void, name: *const c_char) -> Dlsym {
    // No string function of the C library: a sanitizer calls this before its own can be used.
    // SAFETY: `name` is a C string, and the comparison ends at its null at the latest.
    let is_roctx = (0..).zip(b"roctx").all(|(at, &byte)| unsafe { *name.add(at) } as u8 == byte);
    let is_handle = library != libc::RTLD_DEFAULT && library != libc::RTLD_NEXT;
    if is_roctx && is_handle { prefer_the_tool } else { next_dlsym() }
}

/// The `dlsym` that this one hides, which may be another preloaded library's.
fn next_dlsym() -> Dlsym {
    static NEXT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    // SAFETY: both lookups give a `dlsym`: every glibc for x86-64 has that version of it.
    unsafe {
        if NEXT.load(Ordering::Relaxed).is_null() {
            let glibc = libc::dlvsym(libc::RTLD_NEXT, c"dlsym".as_ptr(), c"GLIBC_2.2.5".as_ptr());
            let glibc = mem::transmute::<*mut c_void, Dlsym>(glibc);
            NEXT.store(glibc(libc::RTLD_NEXT, c"dlsym".as_ptr()), Ordering::Relaxed);
        }
        mem::transmute::<*mut c_void, Dlsym>(NEXT.load(Ordering::Relaxed))
    }
}

unsafe extern "C" fn prefer_the_tool(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the call is passed on as it came, and `name` is a C string.
    let (theirs, name) = unsafe { (next_dlsym()(library, name), CStr::from_ptr(name)) };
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
