//! The address of each lane, and one lane's access to any space.
//!
//! Whatever the instruction, a lane's address is turned into a flat one, so there is one way from
//! an address to its bytes.

use super::space::{LDS_APERTURE, SCRATCH_APERTURE, Scratch, Window};
use crate::Cause;
use crate::scalar::Scalar;
use crate::step::Context;
use crate::wave::{Register, Row, Wave};

/// The memory that an instruction addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Global,
    Lds,
    Scratch,
    /// Any of them, by each lane's address.
    Flat,
}

/// A lane's address is the sum of all the parts.
#[derive(Clone, Copy)]
pub struct Address {
    pub space: Space,
    pub low: Option<Register>,
    pub high: Option<Register>,
    pub base: Scalar,
    pub offset: i32,
    /// The lanes that take part.
    pub lanes: Scalar,
}

impl Address {
    /// Whole addresses that a step has left in two rows, with their lanes in `ENABLED`.
    pub fn in_rows(space: Space, low: Register) -> Self {
        let (low, high, base) = (Some(low), Some(low.plus(1)), Scalar::constant(0));
        Address { space, low, high, base, offset: 0, lanes: Scalar::ENABLED }
    }

    #[inline(always)]
    pub fn low_row<'a>(&self, wave: &'a Wave) -> &'a Row {
        self.low.map_or(&Row::ZERO, |low| wave.row(low))
    }

    /// The sum of the parts other than `low`.
    #[inline(always)]
    pub fn origin(&self, wave: &Wave, lane: usize) -> u64 {
        let high = self.high.map_or(0, |high| wave.row(high)[lane]);
        (u64::from(high) << 32)
            .wrapping_add(self.base.read(wave))
            .wrapping_add_signed(self.offset.into())
    }

    /// The flat address of a lane.
    #[inline(always)]
    pub fn of_lane(&self, wave: &Wave, lane: usize) -> u64 {
        let sum = self.origin(wave, lane).wrapping_add(self.low_row(wave)[lane].into());
        match self.space {
            Space::Global | Space::Flat => sum,
            Space::Lds => LDS_APERTURE | sum & 0xffff_ffff,
            Space::Scratch => SCRATCH_APERTURE | sum & 0xffff_ffff,
        }
    }
}

impl Space {
    /// Which of the three real spaces a flat address is in.
    #[inline(always)]
    pub fn at(self, address: u64) -> Space {
        match (self, address & !0xffff_ffff) {
            (Space::Flat, LDS_APERTURE) => Space::Lds,
            (Space::Flat, SCRATCH_APERTURE) => Space::Scratch,
            (Space::Flat, _) => Space::Global,
            _ => self,
        }
    }

    /// The memory around a flat address. Scratch memory is not contiguous, and has no window.
    #[inline(always)]
    pub fn window(self, context: &mut Context, address: u64) -> Window {
        match self.at(address) {
            Space::Lds => context.lds.window(),
            Space::Scratch => Window::EMPTY,
            _ => context.global.window(address),
        }
    }
}

/// An access that lies in no single window: to scratch memory, across two mappings, or in error.
pub struct Piecewise<'a> {
    pub context: &'a mut Context,
    pub scratch: &'a mut Scratch,
    pub space: Space,
    pub address: u64,
    pub lane: usize,
}

impl Piecewise<'_> {
    pub fn read(&mut self, bytes: &mut [u8]) -> Result<(), Cause> {
        match self.space.at(self.address) {
            Space::Lds => Err(self.context.lds.overrun(self.address as u32)),
            Space::Scratch => self.scratch.read(self.lane, self.address as u32, bytes),
            _ => self.context.global.read(self.address, bytes),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Cause> {
        match self.space.at(self.address) {
            Space::Lds => Err(self.context.lds.overrun(self.address as u32)),
            Space::Scratch => self.scratch.write(self.lane, self.address as u32, bytes),
            _ => (0..).zip(bytes).try_for_each(|(at, &byte)| {
                let host = self.context.global.byte(self.address.wrapping_add(at))?;
                // SAFETY: the device keeps what it translates writable.
                unsafe { host.write_volatile(byte) };
                Ok(())
            }),
        }
    }
}
