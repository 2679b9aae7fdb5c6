//! Copies and memsets, held to the bounds of their buffers.

use std::ffi::c_void;

use crate::driver::call;
use crate::{Buffer, Device, Error, Memory, Result, Stream};

/// What a memset repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// One byte.
    D8(u8),
    /// Two bytes.
    D16(u16),
    /// Four bytes.
    D32(u32),
}

/// A rectangle at the start of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// Bytes in a row.
    pub width: usize,
    /// How many rows there are.
    pub height: usize,
    /// Bytes from the start of one row to the start of the next.
    pub pitch: usize,
}

impl Rows {
    fn within(self, buffer: &Buffer, call: &'static str) -> Result<*mut c_void> {
        if self.width > self.pitch {
            return Err(Error::Invalid { call, cause: "a row is wider than the pitch" });
        }
        let before_last = self.height.saturating_sub(1).saturating_mul(self.pitch);
        buffer.first(before_last.saturating_add(self.width), call)
    }
}

impl Device {
    /// Copies all of `from` to the start of `to` with the platform's blocking call, on the null stream.
    /// A copy into device memory may still be under way when it returns.
    pub fn copy(&self, to: &Buffer, from: &Buffer) -> Result<()> {
        self.check_copy(to, from, "copy")?;
        // SAFETY: both have the bytes, and a buffer waits for the device before it is freed.
        unsafe { self.copy_raw(to.first(from.bytes(), "copy")?, from.as_raw(), from.bytes()) }
    }

    /// # Safety
    /// Both addresses have `bytes`, and do not overlap.
    pub(crate) unsafe fn copy_raw(
        &self,
        to: *mut c_void,
        from: *const c_void,
        bytes: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        self.driver.check(unsafe { self.driver.vendor.copy(to, from, bytes) })
    }

    fn check_copy(&self, to: &Buffer, from: &Buffer, call: &'static str) -> Result<()> {
        if to.as_raw() == from.as_raw() {
            return Err(Error::Invalid { call, cause: "a buffer cannot be copied onto itself" });
        }
        self.same_platform(&to.device, call)?;
        self.same_platform(&from.device, call)
    }

    pub(crate) fn same_platform(&self, other: &Device, call: &'static str) -> Result<()> {
        if self.info().platform != other.info().platform {
            return Err(Error::Invalid { call, cause: "HIP and CUDA objects cannot be mixed" });
        }
        Ok(())
    }
}

impl Stream {
    /// Queues a copy of all of `from` to the start of `to`. With pageable memory, or from host to host,
    /// the platform may wait for the stream.
    pub fn copy(&self, to: &Buffer, from: &Buffer) -> Result<()> {
        self.device.check_copy(to, from, "copy")?;
        let (driver, bytes) = (&self.device.driver, from.bytes());
        let to = to.first(bytes, "copy")?;
        // SAFETY: both have the bytes, and a buffer waits for the device before it is freed.
        driver.check(unsafe { driver.vendor.copy_async(to, from.as_raw(), bytes, self.handle) })
    }

    /// Queues a copy of `rows`, which lie alike in both buffers.
    pub fn copy_2d(&self, to: &Buffer, from: &Buffer, rows: Rows) -> Result<()> {
        self.device.check_copy(to, from, "copy_2d")?;
        rows.within(to, "copy_2d")?;
        rows.within(from, "copy_2d")?;
        let driver = &self.device.driver;
        // SAFETY: both hold the rows, and a buffer waits for the device before it is freed.
        driver.check(unsafe { driver.vendor.copy_2d_async(to, from, rows, self.handle) })
    }

    /// Queues a memset of as many whole patterns as `buffer` holds.
    pub fn fill(&self, buffer: &Buffer, pattern: Pattern) -> Result<()> {
        self.device.same_platform(&buffer.device, "fill")?;
        let (to, bytes, stream) = (buffer.as_raw(), buffer.bytes(), self.handle);
        // SAFETY: the buffer has the bytes, and waits for the device before it is freed.
        unsafe {
            match pattern {
                Pattern::D8(value) => call!(self.device, fill_8(to, value, bytes, stream)),
                Pattern::D16(value) => call!(self.device, fill_16(to, value, bytes / 2, stream)),
                Pattern::D32(value) => {
                    call!(self.device, fill_32(to, value.cast_signed(), bytes / 4, stream))
                }
            }
        }
    }

    /// Queues a memset of `rows`, in device memory only: in pinned memory HIP 6.3 fills just the
    /// first row, and reports success.
    pub fn fill_2d(&self, buffer: &Buffer, byte: u8, rows: Rows) -> Result<()> {
        self.device.same_platform(&buffer.device, "fill_2d")?;
        if buffer.memory() != Memory::Device {
            return Err(Error::Invalid { call: "fill_2d", cause: "it needs device memory" });
        }
        let (to, driver) = (rows.within(buffer, "fill_2d")?, &self.device.driver);
        // SAFETY: the buffer holds the rows, and waits for the device before it is freed.
        driver.check(unsafe { driver.vendor.fill_2d_async(to, byte, rows, self.handle) })
    }
}
