//! Memory that frees itself.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::ffi::c_void;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fmt, ptr, slice};

use bytemuck::Pod;

use crate::driver::call;
use crate::{Argument, Device, Error, Result};

/// Lets every stream use a managed allocation.
const ATTACH_GLOBAL: u32 = 1;

/// Where a buffer lives. It displays as hip-tests labels it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// On the device.
    Device,
    /// On the host, locked in place and mapped for the device.
    Pinned,
    /// On the host, from the ordinary allocator. Kernels cannot reach it.
    Pageable,
    /// Wherever it was last used.
    Managed,
}

impl Memory {
    /// hip-tests' name for the allocation.
    pub fn label(self) -> &'static str {
        match self {
            Self::Device => "device malloc",
            Self::Pinned => "host pinned",
            Self::Pageable => "host pageable",
            Self::Managed => "managed",
        }
    }
}

impl fmt::Display for Memory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.label())
    }
}

/// An allocation. Queued work may use it at any time, so the host reaches it only by copying, and
/// reading, writing and dropping it each wait for the whole device first.
#[derive(Debug)]
pub struct Buffer {
    pub(crate) device: Device,
    memory: Memory,
    address: *mut c_void,
    bytes: usize,
}

impl Device {
    /// Allocates `bytes`, which hold anything until they are written.
    pub fn buffer(&self, memory: Memory, bytes: usize) -> Result<Buffer> {
        self.allocate(memory, bytes, 0)
    }

    /// Allocates a copy of `values`.
    pub fn buffer_from<T: Pod>(&self, memory: Memory, values: &[T]) -> Result<Buffer> {
        let buffer = self.buffer(memory, size_of_val(values))?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// Allocates `count` words, all zero, that the host and a running kernel can both poll.
    pub fn flags(&self, count: usize) -> Result<Flags> {
        let coherent = self.driver.vendor.coherent_flags();
        let flags = Flags(self.allocate(Memory::Pinned, count.saturating_mul(4), coherent)?);
        flags.iter().for_each(|flag| flag.store(0, Ordering::SeqCst));
        Ok(flags)
    }

    fn allocate(&self, memory: Memory, bytes: usize, pinned_flags: u32) -> Result<Buffer> {
        if bytes == 0 {
            return Err(Error::Invalid { call: "buffer", cause: "the size is 0 bytes" });
        }
        let mut address = ptr::null_mut();
        // SAFETY: each call writes one pointer, and the layout is not empty.
        unsafe {
            match memory {
                Memory::Device => call!(self, allocate(&mut address, bytes))?,
                Memory::Pinned => call!(self, allocate_pinned(&mut address, bytes, pinned_flags))?,
                Memory::Managed => {
                    call!(self, allocate_managed(&mut address, bytes, ATTACH_GLOBAL))?
                }
                Memory::Pageable => address = alloc_zeroed(host_layout(bytes)?).cast(),
            }
        }
        if address.is_null() {
            return Err(Error::HostMemory(bytes));
        }
        Ok(Buffer { device: self.clone(), memory, address, bytes })
    }
}

/// Aligned as `malloc` aligns.
fn host_layout(bytes: usize) -> Result<Layout> {
    Layout::from_size_align(bytes, 16).map_err(|_| Error::HostMemory(bytes))
}

impl Buffer {
    /// Where it lives.
    pub fn memory(&self) -> Memory {
        self.memory
    }

    /// Its size.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Its address, for calls that this crate does not make.
    pub fn as_raw(&self) -> *mut c_void {
        self.address
    }

    /// Overwrites its start with `values`, and waits until they have arrived.
    pub fn write<T: Pod>(&self, values: &[T]) -> Result<()> {
        let bytes = size_of_val(values);
        let to = self.first(bytes, "write")?;
        self.device.synchronize()?;
        // SAFETY: both sides have `bytes`, and the copy is over before the borrow is.
        unsafe { self.device.copy_raw(to, values.as_ptr().cast(), bytes)? };
        self.device.synchronize()
    }

    /// As many whole values as it holds.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>> {
        let mut values = vec![T::zeroed(); self.bytes.checked_div(size_of::<T>()).unwrap_or(0)];
        let bytes = size_of_val(values.as_slice());
        self.device.synchronize()?;
        // SAFETY: both sides have `bytes`, and any bytes make a `T`.
        unsafe { self.device.copy_raw(values.as_mut_ptr().cast(), self.address, bytes)? };
        Ok(values)
    }

    /// The address, if the buffer has `needed` bytes.
    pub(crate) fn first(&self, needed: usize, call: &'static str) -> Result<*mut c_void> {
        if needed > self.bytes {
            return Err(Error::OutOfBounds { call, needed, bytes: self.bytes });
        }
        Ok(self.address)
    }
}

impl Argument for Buffer {
    fn value(&self) -> *const c_void {
        (&raw const self.address).cast()
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        _ = self.device.synchronize();
        // SAFETY: no work uses the memory now, and it goes back to the allocator that made it.
        _ = unsafe {
            match self.memory {
                Memory::Device | Memory::Managed => call!(self.device, free(self.address)),
                Memory::Pinned => call!(self.device, free_pinned(self.address)),
                Memory::Pageable => {
                    host_layout(self.bytes).map(|it| dealloc(self.address.cast(), it))
                }
            }
        };
    }
}

/// Words of coherent pinned memory: atomics to the host, and a `volatile unsigned*` to a kernel.
/// Dropping them waits for the device, so first release any kernel that polls them.
#[derive(Debug)]
pub struct Flags(Buffer);

impl Deref for Flags {
    type Target = [AtomicU32];

    fn deref(&self) -> &[AtomicU32] {
        // SAFETY: the memory is the host's and aligned, and the host uses it only through atomics.
        unsafe { slice::from_raw_parts(self.0.address.cast(), self.0.bytes / 4) }
    }
}

impl Argument for Flags {
    fn value(&self) -> *const c_void {
        self.0.value()
    }
}
