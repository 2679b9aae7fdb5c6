//! The two platforms as one table of functions.
//!
//! Most of HIP has the signatures, flags and error numbers of CUDA's driver API, so a table names
//! each function twice. What differs is behind [`Vendor`].

mod compiler;
pub mod cuda;
pub mod graph;
pub mod hip;
mod nvidia_library;
pub mod nvml;

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use hip_sys::{Event, Hip, Kernel, Module, Status, Stream};

use self::compiler::Compiler;
use self::nvidia_library::NvidiaLibrary;
use crate::{Buffer, Clocks, DeviceInfo, Error, Result, Rows, Sensors};

/// The name of a function that was called, and what it returned.
pub type Answer = (&'static str, Status);

/// An open device.
pub struct Driver {
    pub functions: Functions,
    pub vendor: Box<dyn Vendor>,
    pub info: DeviceInfo,
}

impl Driver {
    pub fn check(&self, answer: Answer) -> Result<()> {
        self.vendor.check(answer)
    }
}

/// What each platform does in its own way. The unsafe methods need memory and streams that are alive
/// and large enough.
pub trait Vendor {
    /// The platform's words for an error, if it has any.
    fn describe(&self, status: Status) -> Option<String>;
    /// The flags that make pinned memory coherent while a kernel runs.
    fn coherent_flags(&self) -> c_uint;
    fn clocks(&self) -> Option<Clocks>;
    fn sensors(&self) -> Option<Sensors>;
    fn compiler(&self) -> Result<Compiler>;
    unsafe fn copy(&self, to: *mut c_void, from: *const c_void, bytes: usize) -> Answer;
    unsafe fn copy_async(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
        stream: Stream,
    ) -> Answer;
    unsafe fn copy_2d_async(
        &self,
        to: &Buffer,
        from: &Buffer,
        rows: Rows,
        stream: Stream,
    ) -> Answer;
    unsafe fn fill_2d_async(&self, to: *mut c_void, byte: u8, rows: Rows, stream: Stream)
    -> Answer;

    fn check(&self, (call, status): Answer) -> Result<()> {
        if status == Status::SUCCESS {
            return Ok(());
        }
        let cause = self.describe(status).unwrap_or_else(|| "unknown error".to_owned());
        Err(Error::Call { call, code: status.0, cause })
    }
}

/// A function with its name in C.
#[derive(Clone)]
pub struct Named<F> {
    pub name: &'static str,
    pub function: F,
}

/// Calls a function of a device's table, and turns a failure into an [`Error`] that names it.
macro_rules! call {
    ($device:expr, $function:ident($($argument:expr),*)) => {{
        let driver = &$device.driver;
        let named = &driver.functions.$function;
        driver.check((named.name, (named.function)($($argument),*)))
    }};
}
pub(crate) use call;

macro_rules! functions {
    ($($field:ident: $hip:ident, $cuda:ident ($($type:ty),*);)*) => {
        pub struct Functions {
            $(pub $field: Named<unsafe extern "C" fn($($type),*) -> Status>,)*
        }

        impl Functions {
            fn of_hip(hip: &Hip) -> Self {
                Self { $($field: Named { name: stringify!($hip), function: hip.$hip }),* }
            }

            fn of_cuda(library: NvidiaLibrary) -> Result<Self> {
                // SAFETY: these are the types of `cuda.h`, where an address is 64 bits wide.
                unsafe { Ok(Self { $($field: library.named(stringify!($cuda))?),* }) }
            }
        }
    };
}

type Address = *mut c_void;

functions! {
    synchronize: hipDeviceSynchronize, cuCtxSynchronize();

    allocate: hipMalloc, cuMemAlloc_v2(*mut Address, usize);
    allocate_pinned: hipHostMalloc, cuMemHostAlloc(*mut Address, usize, c_uint);
    allocate_managed: hipMallocManaged, cuMemAllocManaged(*mut Address, usize, c_uint);
    free: hipFree, cuMemFree_v2(Address);
    free_pinned: hipHostFree, cuMemFreeHost(Address);
    fill_8: hipMemsetD8Async, cuMemsetD8Async(Address, u8, usize, Stream);
    fill_16: hipMemsetD16Async, cuMemsetD16Async(Address, u16, usize, Stream);
    fill_32: hipMemsetD32Async, cuMemsetD32Async(Address, c_int, usize, Stream);

    stream_create: hipStreamCreateWithFlags, cuStreamCreate(*mut Stream, c_uint);
    stream_synchronize: hipStreamSynchronize, cuStreamSynchronize(Stream);
    stream_query: hipStreamQuery, cuStreamQuery(Stream);
    stream_wait: hipStreamWaitEvent, cuStreamWaitEvent(Stream, Event, c_uint);
    stream_destroy: hipStreamDestroy, cuStreamDestroy_v2(Stream);

    event_create: hipEventCreateWithFlags, cuEventCreate(*mut Event, c_uint);
    event_record: hipEventRecord, cuEventRecord(Event, Stream);
    event_synchronize: hipEventSynchronize, cuEventSynchronize(Event);
    event_query: hipEventQuery, cuEventQuery(Event);
    event_elapsed: hipEventElapsedTime, cuEventElapsedTime(*mut f32, Event, Event);
    event_destroy: hipEventDestroy, cuEventDestroy_v2(Event);

    module_load: hipModuleLoadData, cuModuleLoadData(*mut Module, *const c_void);
    module_unload: hipModuleUnload, cuModuleUnload(Module);
    kernel: hipModuleGetFunction, cuModuleGetFunction(*mut Kernel, Module, *const c_char);
    launch: hipModuleLaunchKernel, cuLaunchKernel(
        Kernel, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Stream, *mut Address, *mut Address
    );
}

/// # Safety
/// `text` is null, or ends in NUL.
unsafe fn string(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// The text before the first NUL.
fn field(text: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(text);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or(bytes)).into_owned()
}
