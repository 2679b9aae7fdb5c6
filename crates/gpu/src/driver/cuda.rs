//! Opens a device through CUDA's driver API.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;

use hip_sys::{Status, Stream};

use super::nvml::Nvml;
use super::{
    Address, Answer, Compiler, Driver, Functions, Named, NvidiaLibrary, Vendor, field, string,
};
use crate::{Buffer, Clocks, DeviceInfo, Memory, Platform, Result, Rows, Sensors};

const HOST_MAPPED: c_uint = 2;

/// The values of `CUdevice_attribute` that we read.
#[repr(C)]
enum Attribute {
    WarpSize = 10,
    ClockKhz = 13,
    Multiprocessors = 16,
    MemoryClockKhz = 36,
    MemoryBusBits = 37,
    L2Bytes = 38,
    Major = 75,
    Minor = 76,
}

/// One side of a `CUDA_MEMCPY2D`.
#[repr(C)]
struct Side {
    origin: [usize; 2],
    memory_type: c_uint,
    host: Address,
    device: Address,
    array: Address,
    pitch: usize,
}

impl Side {
    fn new(buffer: &Buffer, pitch: usize) -> Self {
        let memory_type = match buffer.memory() {
            Memory::Pinned | Memory::Pageable => 1,
            Memory::Device => 2,
            Memory::Managed => 4,
        };
        let (address, array) = (buffer.as_raw(), ptr::null_mut());
        Self { origin: [0; 2], memory_type, host: address, device: address, array, pitch }
    }
}

/// A `CUDA_MEMCPY2D`.
#[repr(C)]
struct Copy2d {
    from: Side,
    to: Side,
    width: usize,
    height: usize,
}

macro_rules! own_functions {
    ($($field:ident: $name:ident($($type:ty),*);)*) => {
        /// The functions that HIP has in another form.
        struct Own {
            $($field: Named<unsafe extern "C" fn($($type),*) -> Status>,)*
        }

        impl Own {
            fn bind(library: NvidiaLibrary) -> Result<Self> {
                // SAFETY: these are the types of `cuda.h`, where an address is 64 bits wide.
                unsafe { Ok(Self { $($field: library.named(stringify!($name))?),* }) }
            }
        }
    };
}

own_functions! {
    start: cuInit(c_uint);
    describe: cuGetErrorString(Status, *mut *const c_char);
    version: cuDriverGetVersion(*mut c_int);
    device: cuDeviceGet(*mut c_int, c_int);
    name: cuDeviceGetName(*mut c_char, c_int, c_int);
    bus_id: cuDeviceGetPCIBusId(*mut c_char, c_int, c_int);
    memory: cuDeviceTotalMem_v2(*mut usize, c_int);
    attribute: cuDeviceGetAttribute(*mut c_int, Attribute, c_int);
    context: cuDevicePrimaryCtxRetain(*mut Address, c_int);
    set_context: cuCtxSetCurrent(Address);
    copy: cuMemcpy(Address, *const c_void, usize);
    copy_async: cuMemcpyAsync(Address, *const c_void, usize, Stream);
    copy_2d_async: cuMemcpy2DAsync_v2(*const Copy2d, Stream);
    fill_2d_async: cuMemsetD2D8Async(Address, usize, u8, usize, usize, Stream);
}

macro_rules! ask {
    ($nvidia:ident.$function:ident($($argument:expr),*)) => {
        ($nvidia.own.$function.name, ($nvidia.own.$function.function)($($argument),*))
    };
}

struct Nvidia {
    own: Own,
    nvml: Option<Nvml>,
    arch: String,
    major_version: c_int,
}

pub fn open() -> Result<Driver> {
    let library = NvidiaLibrary::open("NVIDIA's driver", &["libcuda.so.1".to_owned()])?;
    let own = Own::bind(library)?;
    let mut cuda = Nvidia { own, nvml: None, arch: String::new(), major_version: 0 };
    let (mut device, mut version, mut memory_bytes, mut context) = (0, 0, 0, ptr::null_mut());
    let (mut name, mut bus_id) = ([0; 256], [0; 32]);
    // SAFETY: each call writes one value, or a text shorter than its array. The primary context is the
    // one that CUDA's runtime shares, and is kept until the process ends.
    unsafe {
        cuda.check(ask!(cuda.start(0)))?;
        cuda.check(ask!(cuda.version(&mut version)))?;
        cuda.check(ask!(cuda.device(&mut device, 0)))?;
        cuda.check(ask!(cuda.name(name.as_mut_ptr(), 255, device)))?;
        cuda.check(ask!(cuda.bus_id(bus_id.as_mut_ptr(), 31, device)))?;
        cuda.check(ask!(cuda.memory(&mut memory_bytes, device)))?;
        cuda.check(ask!(cuda.context(&mut context, device)))?;
        cuda.check(ask!(cuda.set_context(context)))?;
    }
    let attribute = |which: Attribute| {
        let mut value: c_int = 0;
        // SAFETY: the call writes one number.
        cuda.check(unsafe { ask!(cuda.attribute(&mut value, which, device)) })?;
        Result::<u32>::Ok(value.cast_unsigned())
    };
    let mut info = DeviceInfo {
        platform: Platform::Cuda,
        name: field(&name),
        arch: format!("sm_{}{}", attribute(Attribute::Major)?, attribute(Attribute::Minor)?),
        compute_units: attribute(Attribute::Multiprocessors)?,
        wave_size: attribute(Attribute::WarpSize)?,
        memory_bytes,
        l2_bytes: attribute(Attribute::L2Bytes)? as usize,
        clock_mhz: attribute(Attribute::ClockKhz)? / 1000,
        memory_clock_mhz: attribute(Attribute::MemoryClockKhz)? / 1000,
        memory_bus_bits: attribute(Attribute::MemoryBusBits)?,
        versions: vec![("CUDA", format!("{}.{}", version / 1000, version % 1000 / 10))],
        simulated: false,
    };
    (cuda.nvml, cuda.major_version) = (Nvml::open(&bus_id), version / 1000);
    cuda.arch.clone_from(&info.arch);
    info.versions.extend(cuda.nvml.as_ref().map(|nvml| ("driver", nvml.driver_version.clone())));
    Ok(Driver { functions: Functions::of_cuda(library)?, vendor: Box::new(cuda), info })
}

impl Vendor for Nvidia {
    fn describe(&self, status: Status) -> Option<String> {
        let mut text = ptr::null();
        // SAFETY: CUDA answers with a static C string, or with null.
        unsafe {
            _ = ask!(self.describe(status, &mut text));
            string(text)
        }
    }

    fn coherent_flags(&self) -> c_uint {
        HOST_MAPPED
    }

    fn clocks(&self) -> Option<Clocks> {
        self.nvml.as_ref()?.clocks()
    }

    fn sensors(&self) -> Option<Sensors> {
        self.nvml.clone().map(Sensors::of_nvml)
    }

    fn compiler(&self) -> Result<Compiler> {
        // A driver runs the code of its own major version and of older ones.
        let versions = (12..=self.major_version.max(12)).rev();
        let sonames: Vec<_> = versions.map(|major| format!("libnvrtc.so.{major}")).collect();
        let rtc = NvidiaLibrary::open("NVRTC (set CUDA_PATH to the toolkit)", &sonames)?;
        // SAFETY: these are the types of `nvrtc.h`.
        unsafe {
            Ok(Compiler {
                options: vec![format!("--gpu-architecture={}", self.arch)],
                describe: rtc.named("nvrtcGetErrorString")?,
                create: rtc.named("nvrtcCreateProgram")?,
                compile: rtc.named("nvrtcCompileProgram")?,
                log: (rtc.named("nvrtcGetProgramLogSize")?, rtc.named("nvrtcGetProgramLog")?),
                code: (rtc.named("nvrtcGetCUBINSize")?, rtc.named("nvrtcGetCUBIN")?),
                destroy: rtc.named("nvrtcDestroyProgram")?,
            })
        }
    }

    unsafe fn copy(&self, to: Address, from: *const c_void, bytes: usize) -> Answer {
        // SAFETY: the caller's promise.
        unsafe { ask!(self.copy(to, from, bytes)) }
    }

    unsafe fn copy_async(
        &self,
        to: Address,
        from: *const c_void,
        bytes: usize,
        stream: Stream,
    ) -> Answer {
        // SAFETY: the caller's promise.
        unsafe { ask!(self.copy_async(to, from, bytes, stream)) }
    }

    unsafe fn copy_2d_async(
        &self,
        to: &Buffer,
        from: &Buffer,
        rows: Rows,
        stream: Stream,
    ) -> Answer {
        let Rows { width, height, pitch } = rows;
        let copy = Copy2d { from: Side::new(from, pitch), to: Side::new(to, pitch), width, height };
        // SAFETY: the caller's promise, and the description is read before the call returns.
        unsafe { ask!(self.copy_2d_async(&copy, stream)) }
    }

    unsafe fn fill_2d_async(&self, to: Address, byte: u8, rows: Rows, stream: Stream) -> Answer {
        // SAFETY: the caller's promise.
        unsafe { ask!(self.fill_2d_async(to, rows.pitch, byte, rows.width, rows.height, stream)) }
    }
}
