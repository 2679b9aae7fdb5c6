//! Accesses through a buffer descriptor. Out of its range, a load gives zero and a store is lost.
//!
//! gfx90a reaches scratch memory this way too, through a swizzled descriptor.

use rocspec_isa::{Instruction, Memory};

use super::address::{Address, Space};
use super::atomic::Atomic;
use super::space::SCRATCH_APERTURE;
use super::transfer::Transfer;
use super::{Action, atomic_operands, load_into};
use crate::Cause;
use crate::scalar::{Scalar, Target, slot_of};
use crate::step::{Emitter, Lowered, Stop, Unimplemented};
use crate::vector::Value;
use crate::wave::{LANES, Register, Row, Wave, lanes_of};

/// In a descriptor's second dword.
const SWIZZLE: u32 = 1 << 31;
/// In its fourth: each lane's number is added to its index.
const ADD_LANE: u32 = 1 << 23;
/// In its fourth: the dwords of 64 records are interleaved.
const INTERLEAVE_64: u32 = 3 << 21;

/// Describes a wave's scratch memory. That is the wave's own, so it starts at address 0.
pub const SCRATCH_DESCRIPTOR: [u32; 4] = [0, SWIZZLE, u32::MAX, ADD_LANE | INTERLEAVE_64];

/// What must be inside a buffer. RDNA's descriptors choose; on gfx9 it follows from the access.
#[derive(Clone, Copy)]
enum Range {
    /// The index, and the offset within its record.
    Fields,
    /// The index.
    Records,
    /// Nothing, if the buffer is not empty.
    Any,
    /// The offset.
    Bytes,
}

/// The four scalar registers that describe a buffer.
pub struct Descriptor {
    pub base: u64,
    stride: u32,
    /// Counts bytes in a buffer without a stride, and otherwise records.
    records: u32,
    rdna_range: Range,
    is_swizzled: bool,
    is_scratch: bool,
}

impl Descriptor {
    pub fn read(wave: &Wave, first: u8) -> Self {
        let [low, high, records, flags] = [0, 1, 2, 3].map(|index| wave.scalar(first + index));
        Descriptor {
            base: u64::from(high & 0xffff) << 32 | u64::from(low),
            stride: high >> 16 & 0x3fff,
            records,
            rdna_range: [Range::Fields, Range::Records, Range::Any, Range::Bytes]
                [flags as usize >> 28 & 3],
            // Adding the lane's number to the index is the other half of a swizzled layout.
            is_swizzled: high & SWIZZLE != 0 || flags & ADD_LANE != 0,
            is_scratch: [high, records, flags] == SCRATCH_DESCRIPTOR[1..],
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
        Action::Load(width) => load_into(emitter, instruction, memory, |emitter, dst| {
            let dwords = width.bytes.div_ceil(4);
            let loaded = zeroed(emitter, dwords);
            for dword in 0..dwords {
                let address = address_of(emitter, instruction, dword, width.bytes.min(4))?;
                emitter.load(
                    Transfer { address, data: loaded.plus(dword), coherent },
                    width.bytes.min(4),
                )?;
            }
            (0..dwords).for_each(|dword| width.widen(emitter, loaded.plus(dword), dst.plus(dword)));
            Ok(())
        })?,
        Action::Store(width) => {
            let data = width.stored(emitter, instruction)?;
            for dword in 0..width.bytes.div_ceil(4) {
                let address = address_of(emitter, instruction, dword, width.bytes.min(4))?;
                emitter.store(
                    Transfer { address, data: data.plus(dword), coherent },
                    width.bytes.min(4),
                )?;
            }
        }
        Action::Atomic { update, dwords } => {
            let address = address_of(emitter, instruction, 0, 4 * dwords)?;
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
    }
    Ok(())
}

/// Emits a step that finds the flat addresses of `bytes` bytes at one dword of each lane's
/// element, and the lanes that are in range.
fn address_of(
    emitter: &mut Emitter,
    instruction: &Instruction,
    dword: usize,
    bytes: usize,
) -> Lowered<Address> {
    let (memory, is_rdna) =
        (instruction.memory().ok_or(Unimplemented)?, instruction.arch.is_rdna());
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
        let (scalar_offset, mut in_range) = (scalar_offset.read(wave), 0);
        if buffer.is_swizzled {
            // The base and the scalar offset are not swizzled: they count the bytes of all lanes.
            let frame = buffer.base + scalar_offset;
            let is_whole_rows = frame.is_multiple_of(size_of::<Row>() as u64);
            if !(buffer.is_scratch && is_whole_rows && indices.is_none()) {
                return Err(Stop::fault(Cause::Unimplemented, None));
            }
            let start = immediate.wrapping_add((frame / LANES as u64) as u32);
            point_at_scratch(wave, low, start, offsets);
            return Ok(());
        }
        let range = match indices {
            _ if is_rdna => buffer.rdna_range,
            Some(_) if buffer.stride != 0 => Range::Records,
            _ => Range::Bytes,
        };
        for lane in lanes_of(Scalar::EXEC.read(wave)) {
            let [index, offset] = [indices, offsets].map(|r| r.map_or(0, |r| wave.row(r)[lane]));
            let within = u64::from(offset.wrapping_add(immediate));
            let offset = within + scalar_offset;
            let fits = match range {
                Range::Fields => {
                    index < buffer.records && within + bytes as u64 <= buffer.stride.into()
                }
                Range::Records => index < buffer.records,
                Range::Any => buffer.records != 0,
                Range::Bytes => offset + bytes as u64 <= buffer.records.into(),
            };
            in_range |= u64::from(fits) << lane;
            let address = buffer.base + u64::from(index) * u64::from(buffer.stride) + offset;
            wave.row_mut(low)[lane] = address as u32;
            wave.row_mut(low.plus(1))[lane] = (address >> 32) as u32;
        }
        Target::ENABLED.write(wave, in_range);
        Ok(())
    });
    Ok(Address::in_rows(Space::Flat, low))
}

/// No lane is out of range: an overrun of scratch memory is a fault, as by any other instruction.
fn point_at_scratch(wave: &mut Wave, low: Register, start: u32, offsets: Option<Register>) {
    let offsets = offsets.map_or(&Row::ZERO, |offsets| wave.row(offsets));
    *wave.row_mut(low) = Row(offsets.map(|offset| offset.wrapping_add(start)));
    wave.row_mut(low.plus(1)).fill((SCRATCH_APERTURE >> 32) as u32);
    Target::ENABLED.write(wave, Scalar::EXEC.read(wave));
}
