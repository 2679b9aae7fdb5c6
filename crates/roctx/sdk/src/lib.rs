//! `librocprofiler-sdk-roctx.so.1`: the functions of `<rocprofiler-sdk-roctx/roctx.h>`.
//!
//! Under the profiler, linked calls bind straight to the preloaded tool. Those that come here
//! through a handle, as from Python's `ctypes`, are forwarded to it.

#![allow(non_snake_case, reason = "the names are those of the C API")]

use std::ffi::{c_char, c_int, c_void};

use roctx::raw::CLibrary;

static API: CLibrary = CLibrary::new();

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxMarkA(message: *const c_char) {
    // SAFETY: the header asks for null or a C string.
    unsafe { API.mark(message) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxRangePushA(message: *const c_char) -> c_int {
    // SAFETY: the header asks for null or a C string.
    unsafe { API.push(message) }
}

#[unsafe(no_mangle)]
extern "C" fn roctxRangePop() -> c_int {
    API.pop()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxRangeStartA(message: *const c_char) -> u64 {
    // SAFETY: the header asks for null or a C string.
    unsafe { API.start(message) }
}

#[unsafe(no_mangle)]
extern "C" fn roctxRangeStop(id: u64) {
    API.stop(id);
}

#[unsafe(no_mangle)]
extern "C" fn roctxProfilerPause(thread: u64) -> c_int {
    API.pause(thread)
}

#[unsafe(no_mangle)]
extern "C" fn roctxProfilerResume(thread: u64) -> c_int {
    API.resume(thread)
}

#[unsafe(no_mangle)]
extern "C" fn roctxGetThreadId(id: Option<&mut u64>) -> c_int {
    let Some(id) = id else { return -1 };
    *id = API.thread_id();
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameOsThread(name: *const c_char) -> c_int {
    // SAFETY: the header asks for null or a C string.
    unsafe { API.name_thread(name) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameHsaAgent(name: *const c_char, agent: *const c_void) -> c_int {
    // SAFETY: the header asks for null or a C string, and for the address of an agent.
    unsafe { API.name_hsa_agent(name, agent) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameHipDevice(name: *const c_char, device: c_int) -> c_int {
    // SAFETY: the header asks for null or a C string.
    unsafe { API.name_hip_device(name, device) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameHipStream(name: *const c_char, stream: *const c_void) -> c_int {
    // SAFETY: the header asks for null or a C string.
    unsafe { API.name_hip_stream(name, stream) }
}
