//! Compiles kernels at run time, and launches them.

use std::ffi::{CString, c_void};
use std::ptr;
use std::rc::Rc;

use bytemuck::Pod;
use hip_sys::Status;

use crate::driver::call;
use crate::{Device, Error, Result, Stream};

/// Kernels that are loaded on a device.
#[derive(Clone, Debug)]
pub struct Module(Rc<Loaded>);

#[derive(Debug)]
struct Loaded {
    device: Device,
    handle: hip_sys::Module,
    /// HIP may read the code as late as a kernel's first use.
    _image: Vec<u8>,
}

/// One kernel, which keeps its module loaded.
#[derive(Clone, Debug)]
pub struct Kernel {
    module: Module,
    handle: hip_sys::Kernel,
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// Blocks in x, y and z.
    pub blocks: [u32; 3],
    /// Threads of a block in x, y and z.
    pub threads: [u32; 3],
}

impl Grid {
    /// A launch in one dimension.
    pub const fn linear(blocks: u32, threads: u32) -> Self {
        Self { blocks: [blocks, 1, 1], threads: [threads, 1, 1] }
    }
}

/// What a kernel can take: plain data by value, and a buffer or flags as a pointer.
pub trait Argument {
    /// Where the bytes lie that the kernel receives.
    fn value(&self) -> *const c_void;
}

impl<T: Pod> Argument for T {
    fn value(&self) -> *const c_void {
        ptr::from_ref(self).cast()
    }
}

impl Device {
    /// Compiles `source` with hipRTC or NVRTC, and loads it. It needs no `#include`; kernels are
    /// `extern "C"`, and `__CUDA_ARCH__` tells the platforms apart.
    pub fn compile(&self, source: &str) -> Result<Module> {
        let source = CString::new(source).map_err(|error| Error::Nul(error.nul_position()))?;
        let image = self.driver.vendor.compiler()?.compile(&source)?;
        let mut handle = hip_sys::Module::NULL;
        // SAFETY: the image is the compiler's, and the call writes one handle.
        unsafe { call!(self, module_load(&mut handle, image.as_ptr().cast()))? };
        Ok(Module(Rc::new(Loaded { device: self.clone(), handle, _image: image })))
    }
}

impl Module {
    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let missing = || Error::NoKernel(name.to_owned());
        let symbol = CString::new(name).map_err(|_| missing())?;
        let mut handle = hip_sys::Kernel::NULL;
        // SAFETY: the module is loaded, the name ends in NUL, and the call writes one handle.
        match unsafe { call!(self.0.device, kernel(&mut handle, self.0.handle, symbol.as_ptr())) } {
            Err(Error::Call { code, .. }) if Status(code) == Status::NOT_FOUND => Err(missing()),
            found => found.map(|()| Kernel { module: self.clone(), handle }),
        }
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        _ = self.device.synchronize();
        // SAFETY: none of its kernels is running or can be launched any more.
        _ = unsafe { call!(self.device, module_unload(self.handle)) };
    }
}

impl Kernel {
    /// Queues the kernel on `stream`.
    ///
    /// # Safety
    /// `arguments` match the kernel's parameters in number and type, `stream` is of the kernel's
    /// device, and the kernel stays within the memory that it is given.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        grid: Grid,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let mut values: Vec<_> = arguments.iter().map(|it| it.value().cast_mut()).collect();
        let Grid { blocks: [bx, by, bz], threads: [tx, ty, tz] } = grid;
        let (values, extra) = (values.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller's promise; the values are only read, and before the call returns.
        unsafe {
            call!(
                self.module.0.device,
                launch(self.handle, bx, by, bz, tx, ty, tz, 0, stream.handle, values, extra)
            )
        }
    }
}
