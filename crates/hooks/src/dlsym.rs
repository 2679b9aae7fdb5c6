//! Steps into the look-ups that a program makes with a library's handle, which pass preloads by.
//!
//! A sanitizer calls `dlsym` before its own `strlen`, `memcmp` and `malloc` can be used, and others
//! call it before any initialiser has run. So nothing here uses those functions or takes a lock.

use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{mem, ptr};

/// The type of `dlsym`.
pub type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// Exports a `dlsym` that gives `$instead` each look-up, with a handle, of a name that starts with
/// `$prefix`. Every other goes to [`dlsym::next`](crate::dlsym::next).
#[macro_export]
macro_rules! export_dlsym {
    ($prefix:literal => $instead:path) => {
        const _: () = {
            use std::ffi::{c_char, c_void};

            // What `RTLD_NEXT` and `RTLD_DEFAULT` find depends on who asks, so this ends in a jump,
            // which leaves the caller's return address in place.
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            unsafe extern "C" fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void {
                std::arch::naked_asm!(
                    "push rdi",
                    "push rsi",
                    "sub rsp, 8", // aligns the stack
                    "call {route}",
                    "add rsp, 8",
                    "pop rsi",
                    "pop rdi",
                    "jmp rax",
                    route = sym route,
                )
            }

            unsafe extern "C" fn route(
                library: *mut c_void,
                name: *const c_char,
            ) -> $crate::dlsym::Dlsym {
                // SAFETY: whoever calls `dlsym` passes a C string.
                let is_ours = unsafe { $crate::dlsym::asks_library_for(library, name, $prefix) };
                if is_ours { $instead } else { $crate::dlsym::next() }
            }
        };
    };
}

/// Whether `library` is a handle, and `name` starts with `prefix`.
///
/// # Safety
/// `name` is a C string, and `prefix` holds no null.
pub unsafe fn asks_library_for(library: *mut c_void, name: *const c_char, prefix: &[u8]) -> bool {
    let is_handle = library != libc::RTLD_DEFAULT && library != libc::RTLD_NEXT;
    // SAFETY: the comparison ends at the null of `name` at the latest.
    is_handle && (0..).zip(prefix).all(|(at, &byte)| unsafe { *name.add(at) } as u8 == byte)
}

/// The `dlsym` that this library's hides: the C library's, or that of another preload.
pub fn next() -> Dlsym {
    static NEXT: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
    // SAFETY: both look-ups give a `dlsym`: every glibc for x86-64 has that version of it.
    unsafe {
        if NEXT.load(Ordering::Relaxed).is_null() {
            let glibc = libc::dlvsym(libc::RTLD_NEXT, c"dlsym".as_ptr(), c"GLIBC_2.2.5".as_ptr());
            let glibc = mem::transmute::<*mut c_void, Dlsym>(glibc);
            NEXT.store(glibc(libc::RTLD_NEXT, c"dlsym".as_ptr()), Ordering::Relaxed);
        }
        mem::transmute::<*mut c_void, Dlsym>(NEXT.load(Ordering::Relaxed))
    }
}
