//! The three address spaces: device memory, a work-group's LDS and a wave's scratch memory.

use std::sync::Arc;

use crate::wave::Row;
use crate::{Buffer, Cause, Device};

/// Where flat addresses reach the work-group's LDS. The aperture is 4 GiB long.
pub const LDS_APERTURE: u64 = 1 << 48;
/// Where flat addresses reach the work-item's scratch memory. The aperture is 4 GiB long.
pub const SCRATCH_APERTURE: u64 = 2 << 48;

/// A range of addresses that is one range of this process's memory until the slice ends.
#[derive(Clone, Copy)]
pub struct Window {
    base: u64,
    len: u64,
    /// The host address of `base`, as a number, so that an idle thread's state can be sent.
    host: usize,
}

impl Window {
    pub const EMPTY: Window = Window { base: 0, len: 0, host: 0 };

    #[inline(always)]
    pub fn base(&self) -> u64 {
        self.base
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.len
    }

    #[inline(always)]
    pub fn start(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.host)
    }

    /// The host's pointer to `bytes` bytes at `address`, if they are all inside.
    #[inline(always)]
    pub fn get(&self, address: u64, bytes: usize) -> Option<*mut u8> {
        let starts = self.len.saturating_sub(bytes as u64 - 1);
        let offset = address.wrapping_sub(self.base);
        if offset >= starts {
            return None;
        }
        Some(std::ptr::with_exposed_provenance_mut(self.host.wrapping_add(offset as usize)))
    }
}

/// Device memory, with the translations that this thread has used lately.
pub struct GlobalMemory {
    device: Arc<dyn Device>,
    /// The newest is first: a kernel's data is found after its code and its arguments, and used more.
    recent: [Window; 8],
}

impl GlobalMemory {
    pub fn new(device: Arc<dyn Device>) -> Self {
        GlobalMemory { device, recent: [Window::EMPTY; _] }
    }

    pub fn device(&self) -> &dyn Device {
        &*self.device
    }

    pub fn forget_translations(&mut self) {
        self.recent.fill(Window::EMPTY);
    }

    /// The mapping around `address`, which is empty if there is none.
    #[inline(always)]
    pub fn window(&mut self, address: u64) -> Window {
        self.recent(address).unwrap_or_else(|| self.translate(address))
    }

    /// The same, if this thread has used that mapping lately.
    #[inline(always)]
    pub fn recent(&self, address: u64) -> Option<Window> {
        self.recent.iter().find(|window| address.wrapping_sub(window.base) < window.len).copied()
    }

    /// Asks the device, and keeps its answer.
    #[cold]
    fn translate(&mut self, address: u64) -> Window {
        let window =
            |Buffer { base, len, host }| Window { base, len, host: host.expose_provenance() };
        self.recent.rotate_right(1);
        self.recent[0] = self.device.translate(address).map_or(Window::EMPTY, window);
        self.recent[0]
    }

    pub fn byte(&mut self, address: u64) -> Result<*mut u8, Cause> {
        self.window(address).get(address, 1).ok_or(Cause::WildAddress { address })
    }

    /// Fills `bytes`, which may span several mappings.
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<(), Cause> {
        for (at, byte) in (0..).zip(bytes) {
            // SAFETY: the device keeps what it translates readable.
            *byte = unsafe { self.byte(address.wrapping_add(at))?.read_volatile() };
        }
        Ok(())
    }

    #[inline]
    pub fn read_dwords(&mut self, address: u64, dwords: &mut [u32]) -> Result<(), Cause> {
        let window = self.window(address);
        for (at, dword) in (0..).zip(dwords) {
            let address = address.wrapping_add(4 * at);
            *dword = match window.get(address, 4) {
                // SAFETY: the device keeps what it translates readable.
                Some(host) => unsafe { host.cast::<u32>().read_unaligned() },
                None => {
                    let mut bytes = [0; 4];
                    self.read(address, &mut bytes)?;
                    u32::from_le_bytes(bytes)
                }
            };
        }
        Ok(())
    }
}

/// Compilers widen an aligned access up to this size, even past the end of the last variable.
const GRANULE: u32 = 16;

/// A work-group's local data share.
#[derive(Default)]
pub struct Lds {
    granules: Vec<u128>,
    size: u32,
}

impl Lds {
    /// Starts with zeros, so that a kernel which reads before it writes is repeatable.
    pub fn reset(&mut self, size: u32) {
        self.granules.clear();
        self.granules.resize(size.div_ceil(GRANULE) as usize, 0);
        self.size = size;
    }

    /// At its flat addresses.
    #[inline(always)]
    pub fn window(&mut self) -> Window {
        let len = size_of_val(&self.granules[..]) as u64;
        Window { base: LDS_APERTURE, len, host: self.granules.as_mut_ptr().expose_provenance() }
    }

    pub fn overrun(&self, offset: u32) -> Cause {
        Cause::LdsOverrun { offset: offset.into(), size: self.size }
    }
}

/// The private memory of a wave's lanes. Like a register, a row holds one dword of each.
#[derive(Default)]
pub struct Scratch {
    /// As far as the wave has reached, which is seldom all of its stack.
    rows: Vec<Row>,
    size: u32,
}

impl Scratch {
    pub fn reset(&mut self, size: u32) {
        self.rows.clear();
        self.size = size;
    }

    /// The rows that hold `bytes` bytes from `offset` on.
    #[inline]
    pub fn rows(&mut self, offset: u32, bytes: usize) -> Result<&mut [Row], Cause> {
        let end = offset as usize + bytes;
        if end > (self.size as usize).next_multiple_of(GRANULE as usize) {
            return Err(Cause::ScratchOverrun { offset: offset.into(), size: self.size });
        }
        let end = end.div_ceil(4);
        if end > self.rows.len() {
            self.rows.resize(end, Row::ZERO);
        }
        Ok(&mut self.rows[offset as usize / 4..end])
    }

    pub fn read(&mut self, lane: usize, offset: u32, bytes: &mut [u8]) -> Result<(), Cause> {
        let rows = self.rows(offset, bytes.len())?;
        for (at, byte) in (offset as usize % 4..).zip(bytes) {
            *byte = rows[at / 4][lane].to_le_bytes()[at % 4];
        }
        Ok(())
    }

    pub fn write(&mut self, lane: usize, offset: u32, bytes: &[u8]) -> Result<(), Cause> {
        let rows = self.rows(offset, bytes.len())?;
        for (at, &byte) in (offset as usize % 4..).zip(bytes) {
            let (dword, shift) = (&mut rows[at / 4][lane], at % 4 * 8);
            *dword = *dword & !(0xff << shift) | u32::from(byte) << shift;
        }
        Ok(())
    }
}
