//! Accesses through a buffer descriptor. Out of its range, a load gives zero and a store is lost.

use rocspec_isa::{Instruction, Memory};

use super::address::{Address, Space};
use super::atomic::Atomic;
use super::transfer::Transfer;
use super::{Action, atomic_operands};
use crate::Cause;
use crate::scalar::{Scalar, Target, slot_of};
use crate::step::{Emitter, Lowered, Stop, Unimplemented};
use crate::vector::Value;
use crate::wave::{Wave, lanes_of};

/// The four scalar registers that describe a buffer.
pub struct Descriptor {
    pub base: u64,
    stride: u32,
    /// Counts bytes in a buffer without a stride, and otherwise records.
    records: u32,
    is_swizzled: bool,
}

impl Descriptor {
    pub fn read(wave: &Wave, first: u8) -> Self {
        let [low, high, records, flags] = [0, 1, 2, 3].map(|index| wave.scalar(first + index));
        Descriptor {
            base: u64::from(high & 0xffff) << 32 | u64::from(low),
            stride: high >> 16 & 0x3fff,
            records,
            // Adding the lane's number to the index is the other half of a swizzled layout.
            is_swizzled: high >> 31 != 0 || flags >> 23 & 1 != 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        u64::from(self.records) * u64::from(self.stride.max(1))
    }
}

/// The range is checked for each dword, so each is an access of its own.
pub(super) fn lower(
    emitter: &mut Emitter,
    instruction: &Instruction,
    memory: &Memory,
    action: Action,
    coherent: bool,
) -> Lowered {
    let zeroed = |emitter: &mut Emitter, count: usize| {
        let first = emitter.temporaries(count);
        (0..count).for_each(|n| emitter.copy(Value::Constant(0), first.plus(n), Scalar::ALL_LANES));
        first
    };
    match action {
        Action::Load(width) => {
            let (dst, dwords) = (emitter.register(instruction.dst)?, width.bytes.div_ceil(4));
            let loaded = zeroed(emitter, dwords);
            for dword in 0..dwords {
                let address = address_of(emitter, memory, dword, width.bytes.min(4))?;
                emitter.load(
                    Transfer { address, data: loaded.plus(dword), coherent },
                    width.bytes.min(4),
                )?;
            }
            (0..dwords).for_each(|dword| width.widen(emitter, loaded.plus(dword), dst.plus(dword)));
        }
        Action::Store(width) => {
            let data = width.stored(emitter, instruction)?;
            for dword in 0..width.bytes.div_ceil(4) {
                let address = address_of(emitter, memory, dword, width.bytes.min(4))?;
                emitter.store(
                    Transfer { address, data: data.plus(dword), coherent },
                    width.bytes.min(4),
                )?;
            }
        }
        Action::Atomic { update, dwords } => {
            let address = address_of(emitter, memory, 0, 4 * dwords)?;
            let operands = atomic_operands(emitter, instruction, dwords)?;
            let result = instruction.dst.map(|_| zeroed(emitter, dwords));
            emitter.atomic(Atomic { address, update, dwords, operands, result });
            if let Some(old) = result {
                let dst = emitter.register(instruction.dst)?;
                (0..dwords).for_each(|n| {
                    emitter.copy(Value::Register(old.plus(n)), dst.plus(n), Scalar::EXEC)
                });
            }
        }
        Action::Pair { .. } => return Err(Unimplemented),
    }
    Ok(())
}

/// Emits a step that finds the global addresses of `bytes` bytes at one dword of each lane's
/// element, and the lanes that are in range.
fn address_of(
    emitter: &mut Emitter,
    memory: &Memory,
    dword: usize,
    bytes: usize,
) -> Lowered<Address> {
    let descriptor = slot_of(memory.base.ok_or(Unimplemented)?)?;
    let scalar_offset = Scalar::of(memory.scalar_offset)?;
    let first = emitter.register(memory.address).ok();
    let indices = first.filter(|_| memory.index_enabled);
    let offsets =
        first.filter(|_| memory.offset_enabled).map(|r| r.plus(memory.index_enabled.into()));
    let immediate = memory.offset as u32 + 4 * dword as u32;
    let low = emitter.temporaries(2);
    emitter.step(move |wave, _| {
        let buffer = Descriptor::read(wave, descriptor);
        if buffer.is_swizzled {
            return Err(Stop::fault(Cause::Unimplemented, None));
        }
        let (scalar_offset, mut in_range) = (scalar_offset.read(wave), 0);
        for lane in lanes_of(Scalar::EXEC.read(wave)) {
            let [index, offset] = [indices, offsets].map(|r| r.map_or(0, |r| wave.row(r)[lane]));
            let offset = u64::from(offset.wrapping_add(immediate)) + scalar_offset;
            let fits = match indices {
                Some(_) if buffer.stride != 0 => index < buffer.records,
                _ => offset + bytes as u64 <= buffer.records.into(),
            };
            in_range |= u64::from(fits) << lane;
            let address = buffer.base + u64::from(index) * u64::from(buffer.stride) + offset;
            wave.row_mut(low)[lane] = address as u32;
            wave.row_mut(low.plus(1))[lane] = (address >> 32) as u32;
        }
        Target::ENABLED.write(wave, in_range);
        Ok(())
    });
    Ok(Address {
        space: Space::Global,
        low: Some(low),
        high: Some(low.plus(1)),
        base: Scalar::constant(0),
        offset: 0,
        lanes: Scalar::ENABLED,
    })
}
