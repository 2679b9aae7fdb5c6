//! `libroctx64.so.4`: the functions of `<roctracer/roctx.h>`, and the hook by which roctracer
//! listens to them.

use std::ffi::{c_char, c_int};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{mem, ptr};

use roctx::raw::CLibrary;

static API: CLibrary = CLibrary::new();

/// Exports functions under the version `ROCTX_4.1`. rustc cannot version its own exports, so each
/// is a jump in assembly.
macro_rules! export {
    ($($name:literal => $function:ident,)*) => {$(
        std::arch::global_asm!(
            ".text",
            concat!(".globl versioned_", $name),
            concat!(".type versioned_", $name, ", @function"),
            concat!("versioned_", $name, ": jmp {}"),
            concat!(".symver versioned_", $name, ", ", $name, "@@ROCTX_4.1"),
            sym $function,
        );
    )*};
}

export! {
    "roctxMarkA" => mark,
    "roctxRangePushA" => push,
    "roctxRangePop" => pop,
    "roctxRangeStartA" => start,
    "roctxRangeStop" => stop,
    "roctxRegisterTracerCallback" => register_tracer,
    "roctx_version_major" => version_major,
    "roctx_version_minor" => version_minor,
}

/// roctracer's number for the ROCTx domain.
const DOMAIN: u32 = 6;

/// roctracer's numbers for the calls.
#[repr(u32)]
enum Operation {
    Mark = 0,
    Push = 1,
    Pop = 2,
    Start = 3,
    Stop = 4,
}

/// roctracer's `roctx_api_data_t`.
#[repr(C)]
struct CallData {
    message: *const c_char,
    id: u64,
}

type Tracer = extern "C" fn(u32, Operation, &mut CallData) -> c_int;

static TRACER: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());

fn report(operation: Operation, message: *const c_char, id: u64) {
    // SAFETY: the pointer is null, which is `None`, or was registered as a `Tracer`.
    let tracer =
        unsafe { mem::transmute::<*mut (), Option<Tracer>>(TRACER.load(Ordering::Acquire)) };
    if let Some(tracer) = tracer {
        tracer(DOMAIN, operation, &mut CallData { message, id });
    }
}

extern "C" fn register_tracer(tracer: Option<Tracer>) {
    TRACER.store(tracer.map_or(ptr::null_mut(), |tracer| tracer as *mut ()), Ordering::Release);
}

unsafe extern "C" fn mark(message: *const c_char) {
    report(Operation::Mark, message, 0);
    // SAFETY: the header asks for null or a C string.
    unsafe { API.mark(message) }
}

unsafe extern "C" fn push(message: *const c_char) -> c_int {
    report(Operation::Push, message, 0);
    // SAFETY: the header asks for null or a C string.
    unsafe { API.push(message) }
}

extern "C" fn pop() -> c_int {
    report(Operation::Pop, ptr::null(), 0);
    API.pop()
}

unsafe extern "C" fn start(message: *const c_char) -> u64 {
    // SAFETY: the header asks for null or a C string.
    let id = unsafe { API.start(message) };
    report(Operation::Start, message, id);
    id
}

extern "C" fn stop(id: u64) {
    report(Operation::Stop, ptr::null(), id);
    API.stop(id);
}

extern "C" fn version_major() -> u32 {
    4
}

extern "C" fn version_minor() -> u32 {
    1
}
