//! Finds `libamdhip64` and binds its functions.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};

use libloading::Library;

use crate::{CopyKind, DeviceProperties, Event, Kernel, Module, Status, Stream};

/// The libraries that these declarations fit, the preferred one first.
pub const SONAMES: [&str; 2] = ["libamdhip64.so.7", "libamdhip64.so.6"];

/// HIP 5 gives other layouts and numbers to the same names.
const TOO_OLD: &str = "libamdhip64.so.5";

/// Why HIP could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// No supported library would open.
    #[error("cannot load the HIP runtime: {}", .reasons.join("; "))]
    Missing {
        /// What the dynamic loader said of each.
        reasons: Vec<String>,
    },
    /// There is only HIP 5.
    #[error("{} is HIP 5, which is too old: install ROCm 6 or later", .0.display())]
    TooOld(PathBuf),
    /// The library lacks a function.
    #[error("the HIP runtime is incomplete: {0}")]
    Incomplete(#[from] libloading::Error),
}

macro_rules! functions {
    (
        $(#[$doc:meta])* struct $table:ident;
        $(fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty;)*
    ) => {
        $(#[$doc])*
        #[allow(non_snake_case)]
        pub struct $table {
            $(
                #[doc = concat!("`", stringify!($name), "`.")]
                pub $name: unsafe extern "C" fn($($argument: $type),*) -> $result,
            )*
        }

        impl $table {
            /// Each function's name, and the sizes of its arguments.
            pub const SIGNATURES: &[(&str, &[usize])] =
                &[$((stringify!($name), &[$(size_of::<$type>()),*])),*];

            fn bind(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: these are the types of HIP 6 and 7, and the library is never closed.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?),* }) }
            }
        }
    };
}
pub(crate) use functions;

functions! {
    /// The HIP runtime's functions, under their names in C.
    struct Hip;

    fn hipRuntimeGetVersion(version: *mut c_int) -> Status;
    fn hipGetErrorString(status: Status) -> *const c_char;
    fn hipGetDeviceCount(count: *mut c_int) -> Status;
    fn hipGetDevice(device: *mut c_int) -> Status;
    fn hipSetDevice(device: c_int) -> Status;
    fn hipGetDevicePropertiesR0600(properties: *mut DeviceProperties, device: c_int) -> Status;
    fn hipDeviceSynchronize() -> Status;

    fn hipMalloc(address: *mut *mut c_void, bytes: usize) -> Status;
    fn hipMallocManaged(address: *mut *mut c_void, bytes: usize, flags: c_uint) -> Status;
    fn hipFree(address: *mut c_void) -> Status;
    fn hipHostMalloc(address: *mut *mut c_void, bytes: usize, flags: c_uint) -> Status;
    fn hipHostFree(address: *mut c_void) -> Status;
    fn hipMemcpy(to: *mut c_void, from: *const c_void, bytes: usize, kind: CopyKind) -> Status;
    fn hipMemcpyAsync(
        to: *mut c_void, from: *const c_void, bytes: usize, kind: CopyKind, stream: Stream,
    ) -> Status;
    fn hipMemcpy2DAsync(
        to: *mut c_void, to_pitch: usize, from: *const c_void, from_pitch: usize,
        width: usize, height: usize, kind: CopyKind, stream: Stream,
    ) -> Status;
    fn hipMemsetD8Async(to: *mut c_void, value: u8, count: usize, stream: Stream) -> Status;
    fn hipMemsetD16Async(to: *mut c_void, value: u16, count: usize, stream: Stream) -> Status;
    fn hipMemsetD32Async(to: *mut c_void, value: c_int, count: usize, stream: Stream) -> Status;
    fn hipMemset2DAsync(
        to: *mut c_void, pitch: usize, byte: c_int, width: usize, height: usize, stream: Stream,
    ) -> Status;

    fn hipStreamCreateWithFlags(stream: *mut Stream, flags: c_uint) -> Status;
    fn hipStreamQuery(stream: Stream) -> Status;
    fn hipStreamWaitEvent(stream: Stream, event: Event, flags: c_uint) -> Status;
    fn hipStreamSynchronize(stream: Stream) -> Status;
    fn hipStreamDestroy(stream: Stream) -> Status;

    fn hipEventCreateWithFlags(event: *mut Event, flags: c_uint) -> Status;
    fn hipEventQuery(event: Event) -> Status;
    fn hipEventRecord(event: Event, stream: Stream) -> Status;
    fn hipEventSynchronize(event: Event) -> Status;
    fn hipEventElapsedTime(milliseconds: *mut f32, start: Event, stop: Event) -> Status;
    fn hipEventDestroy(event: Event) -> Status;

    fn hipModuleLoadData(module: *mut Module, image: *const c_void) -> Status;
    fn hipModuleGetFunction(kernel: *mut Kernel, module: Module, name: *const c_char) -> Status;
    fn hipModuleUnload(module: Module) -> Status;
    fn hipModuleLaunchKernel(
        kernel: Kernel,
        blocks_x: c_uint, blocks_y: c_uint, blocks_z: c_uint,
        threads_x: c_uint, threads_y: c_uint, threads_z: c_uint,
        shared_bytes: c_uint, stream: Stream, arguments: *mut *mut c_void, extra: *mut *mut c_void,
    ) -> Status;
}

impl Hip {
    /// Loads the newest HIP in `folder`; with an empty path, the dynamic loader searches. The
    /// library stays loaded for good, because HIP leaves threads and exit handlers behind.
    pub fn load(folder: &Path) -> Result<Self, LoadError> {
        let mut reasons = Vec::new();
        for soname in SONAMES {
            match open(&folder.join(soname)) {
                Ok(library) => return Ok(Self::bind(Box::leak(Box::new(library)))?),
                Err(reason) => reasons.push(reason.to_string()),
            }
        }
        let old = folder.join(TOO_OLD);
        match open(&old).map(std::mem::forget) {
            Ok(()) => Err(LoadError::TooOld(old)),
            Err(_) => Err(LoadError::Missing { reasons }),
        }
    }
}

pub(crate) fn open(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: HIP's initialisers ask nothing of the thread that loads it.
    unsafe { Library::new(path) }
}
