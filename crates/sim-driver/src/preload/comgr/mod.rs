//! Steps in between HIP and comgr, AMD's code object manager: to keep what HIP compiles at start-up,
//! and to learn when a program turns to code for another GPU.
//!
//! HIP opens comgr itself and asks `dlsym` for its functions, so `dlsym` is what we replace.

mod api;
mod foreign;
mod startup;
mod store;

use std::ffi::{CStr, c_char, c_void};

use rocspec_hooks::{dlsym, export_dlsym};

use super::real;

export_dlsym!(b"amd_comgr_" => comgr_dlsym);

unsafe extern "C" fn comgr_dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the call is passed on as it came, and `name` is a C string.
    let (found, name) = unsafe { (dlsym::next()(library, name), CStr::from_ptr(name)) };
    let ours = match name.to_bytes() {
        b"amd_comgr_do_action" => startup::do_action as *mut c_void,
        b"amd_comgr_get_data_isa_name" => foreign::get_data_isa_name as *mut c_void,
        _ => return found,
    };
    // Another major version of comgr numbers its actions differently, and is left alone.
    if !found.is_null() && found == real::find(name, Some(api::SONAME)) { ours } else { found }
}
