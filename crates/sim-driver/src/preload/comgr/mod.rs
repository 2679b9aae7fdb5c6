//! Steps in between HIP and comgr, AMD's code object manager: to keep what HIP compiles at start-up,
//! and to learn when a program turns to code for another GPU.
//!
//! HIP opens comgr itself and asks `dlsym` for its functions, so `dlsym` is what we replace.

mod api;
mod foreign;
mod startup;
mod store;

use std::ffi::{CStr, c_char, c_void};

use super::real::{self, Dlsym};

/// `dlsym` tells by its return address which library called it, and that decides what it finds. So it
/// is reached by a jump, with the caller's return address still in place.
#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void {
    std::arch::naked_asm!(
        "push rdi",
        "push rsi",
        "push rax", // aligns the stack
        "call {choose}",
        "pop rsi",
        "pop rsi",
        "pop rdi",
        "jmp rax",
        choose = sym choose_dlsym,
    )
}

unsafe extern "C" fn choose_dlsym(library: *mut c_void, name: *const c_char) -> Dlsym {
    // A loop of our own: a sanitizer calls `dlsym` before its `strlen` and `memcmp` can be used.
    // SAFETY: `name` is a C string, and the comparison stops at its null at the latest.
    let is_comgr =
        b"amd_comgr_".iter().enumerate().all(|(at, &byte)| unsafe { *name.add(at) } as u8 == byte);
    let names_library = library != libc::RTLD_DEFAULT && library != libc::RTLD_NEXT;
    if is_comgr && names_library { comgr_dlsym } else { real::dlsym() }
}

unsafe extern "C" fn comgr_dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the call is passed on as it came, and `name` is a C string.
    let (found, name) = unsafe { (real::dlsym()(library, name), CStr::from_ptr(name)) };
    let ours = match name.to_bytes() {
        b"amd_comgr_do_action" => startup::do_action as *mut c_void,
        b"amd_comgr_get_data_isa_name" => foreign::get_data_isa_name as *mut c_void,
        _ => return found,
    };
    // Another major version of comgr numbers its actions differently, and is left alone.
    if !found.is_null() && found == real::find(name, Some(api::SONAME)) { ours } else { found }
}
