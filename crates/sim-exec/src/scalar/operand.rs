//! Scalar sources and destinations of up to 64 bits, read and written without a branch.

use rocspec_isa::{Location, Operand, Special};

use crate::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::step::{Lowered, Unimplemented};
use crate::wave::{Wave, slot};

/// Where an operand's first register is in the scalar file.
pub fn slot_of(operand: Operand) -> Lowered<u8> {
    let (first, end) = match operand.location {
        Location::Sgpr(number) => (number, slot::TTMP),
        Location::Ttmp(number) => (slot::TTMP + number, slot::M0),
        Location::Special(Special::VccLo) => (slot::VCC, slot::VCC + 2),
        Location::Special(Special::VccHi) => (slot::VCC + 1, slot::VCC + 2),
        Location::Special(Special::ExecLo) => (slot::EXEC, slot::EXEC + 2),
        Location::Special(Special::ExecHi) => (slot::EXEC + 1, slot::EXEC + 2),
        Location::Special(Special::M0) => (slot::M0, slot::M0 + 1),
        Location::Special(Special::FlatScratchLo) => (slot::FLAT_SCRATCH, slot::FLAT_SCRATCH + 2),
        Location::Special(Special::FlatScratchHi) => {
            (slot::FLAT_SCRATCH + 1, slot::FLAT_SCRATCH + 2)
        }
        Location::Special(Special::XnackMaskLo) => (slot::XNACK_MASK, slot::XNACK_MASK + 2),
        Location::Special(Special::XnackMaskHi) => (slot::XNACK_MASK + 1, slot::XNACK_MASK + 2),
        _ => return Err(Unimplemented),
    };
    if first.saturating_add(operand.dwords) <= end { Ok(first) } else { Err(Unimplemented) }
}

/// A source: two slots and a constant, of which the unused ones are zero.
#[derive(Clone, Copy)]
pub struct Scalar {
    slots: [u8; 2],
    constant: u64,
}

impl Scalar {
    pub const ALL_LANES: Scalar = Scalar::constant(u64::MAX);
    pub const EXEC: Scalar = Scalar::pair(slot::EXEC);
    pub const VCC: Scalar = Scalar::pair(slot::VCC);
    pub const ENABLED: Scalar = Scalar::pair(slot::ENABLED);

    pub const fn constant(constant: u64) -> Self {
        Scalar { slots: [slot::ZERO; 2], constant }
    }

    pub const fn single(slot: u8) -> Self {
        Scalar { slots: [slot, slot::ZERO], constant: 0 }
    }

    const fn pair(slot: u8) -> Self {
        Scalar { slots: [slot, slot + 1], constant: 0 }
    }

    /// An absent operand reads as zero, and a 32-bit one is extended with zeros.
    pub fn of(operand: Option<Operand>) -> Lowered<Self> {
        let Some(operand) = operand else { return Ok(Self::constant(0)) };
        let wide = operand.dwords > 1;
        let constant = |value: u64| Self::constant(if wide { value } else { value & 0xffff_ffff });
        Ok(match (operand.constant(), operand.location) {
            (Some(value), _) => constant(value),
            (_, Location::Special(Special::Null)) => constant(0),
            (_, Location::Special(Special::SharedBase)) => constant(LDS_APERTURE),
            (_, Location::Special(Special::SharedLimit)) => constant(LDS_APERTURE | 0xffff_ffff),
            (_, Location::Special(Special::PrivateBase)) => constant(SCRATCH_APERTURE),
            (_, Location::Special(Special::PrivateLimit)) => {
                constant(SCRATCH_APERTURE | 0xffff_ffff)
            }
            (_, Location::Special(Special::Scc)) => Self::single(slot::SCC),
            _ if wide => Self::pair(slot_of(operand)?),
            _ => Self::single(slot_of(operand)?),
        })
    }

    /// Dword 0 or 1: its slot, or else its constant value.
    pub fn dword(self, index: usize) -> Result<u8, u32> {
        match self.slots[index] {
            slot::ZERO => Err((self.constant >> (32 * index)) as u32),
            slot => Ok(slot),
        }
    }

    #[inline(always)]
    pub fn read(&self, wave: &Wave) -> u64 {
        let [low, high] = self.slots;
        u64::from(wave.scalar(low)) | u64::from(wave.scalar(high)) << 32 | self.constant
    }
}

/// A destination: two slots, of which the unused ones discard.
#[derive(Clone, Copy)]
pub struct Target([u8; 2]);

impl Target {
    pub const NOWHERE: Target = Target([slot::DISCARD; 2]);
    pub const EXEC: Target = Target([slot::EXEC, slot::EXEC + 1]);
    pub const ENABLED: Target = Target([slot::ENABLED, slot::ENABLED + 1]);

    pub fn of(operand: Option<Operand>) -> Lowered<Self> {
        let Some(operand) = operand.filter(|o| o.location != Location::Special(Special::Null))
        else {
            return Ok(Self::NOWHERE);
        };
        let slot = slot_of(operand)?;
        Ok(Target([slot, if operand.dwords > 1 { slot + 1 } else { slot::DISCARD }]))
    }

    #[inline(always)]
    pub fn write(&self, wave: &mut Wave, value: u64) {
        wave.set_scalar(self.0[0], value as u32);
        wave.set_scalar(self.0[1], (value >> 32) as u32);
    }
}
