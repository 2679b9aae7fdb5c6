//! What the scalar unit loads, stores and updates, and the clocks, which are read through it too.

use rocspec_isa::{Instruction, Memory, Opcode};

use super::action::{Action, Operation, Width};
use super::address::{Address, Space};
use super::atomic::Atomic;
use super::buffer::Descriptor;
use super::transfer::Transfer;
use crate::host::{Routine, Vector};
use crate::scalar::{Scalar, Target, slot_of};
use crate::step::{Context, Emitter, Lowered, Stop, Unimplemented};
use crate::wave::{Register, Wave};

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    if matches!(instruction.opcode, Opcode::SMemtime | Opcode::SMemrealtime) {
        let target = Target::of(instruction.dst)?;
        emitter.effect(move |wave, context| target.write(wave, context.global.device().clock()));
        return Ok(());
    }
    let action = Operation::of(instruction.mnemonic()).ok_or(Unimplemented)?.action;
    let memory = instruction.memory().ok_or(Unimplemented)?;
    let place = Place::of(memory, action.bytes())?;
    match action {
        Action::Load(width) if width.bytes < 4 => load_part(emitter, instruction, place, width),
        Action::Load(_) => load(emitter, instruction, place, memory.cache.sc0 || memory.cache.sc1),
        Action::Store(width) => {
            let (address, data) = as_one_lane(emitter, instruction, place)?;
            emitter.store(Transfer { address, data, coherent: true }, width.bytes)
        }
        Action::Atomic { update, dwords } => {
            let (address, data) = as_one_lane(emitter, instruction, place)?;
            let operands = [Some(data), Some(data.plus(dwords))];
            emitter.atomic(Atomic { address, update, dwords, operands, result: Some(data) });
            let target = Target::of(instruction.dst)?;
            emitter.effect(move |wave, _| {
                let [low, high] = [0, 1].map(|n| u64::from(wave.row(data.plus(n))[0]));
                target.write(wave, high << 32 | low);
            });
            Ok(())
        }
    }
}

/// Where an access goes.
#[derive(Clone, Copy)]
struct Place {
    base: Scalar,
    descriptor: Option<u8>,
    scalar_offset: Scalar,
    immediate: i64,
    bytes: usize,
}

impl Place {
    fn of(memory: &Memory, bytes: usize) -> Lowered<Self> {
        Ok(Place {
            base: Scalar::of(memory.base)?,
            descriptor: memory.base.filter(|base| base.dwords == 4).map(slot_of).transpose()?,
            scalar_offset: Scalar::of(memory.scalar_offset)?,
            immediate: memory.offset.into(),
            bytes,
        })
    }

    #[inline(always)]
    fn offset(&self, wave: &Wave) -> u64 {
        self.scalar_offset.read(wave).wrapping_add_signed(self.immediate)
    }

    /// The address, which is aligned by force, and the bytes that are in range.
    #[inline(always)]
    fn locate(&self, wave: &Wave) -> (u64, usize) {
        let offset = self.offset(wave);
        let (start, room) = match self.descriptor.map(|first| Descriptor::read(wave, first)) {
            Some(buffer) => (buffer.base, buffer.bytes().saturating_sub(offset) as usize),
            None => (self.base.read(wave), self.bytes),
        };
        let whole = !(self.bytes.min(4) - 1);
        (start.wrapping_add(offset) & whole as u64, room.min(self.bytes) & whole)
    }
}

fn load(emitter: &mut Emitter, instruction: &Instruction, place: Place, polls: bool) -> Lowered {
    let first = usize::from(slot_of(instruction.dst.ok_or(Unimplemented)?)?);
    let registers = first..first + place.bytes / 4;
    emitter.observe_scalar_load(move |wave| place.locate(wave));
    if !polls && place.descriptor.is_none() {
        match registers.len() {
            1 => emitter.routine::<Plain<1>, _>((place, first as u8)),
            2 => emitter.routine::<Plain<2>, _>((place, first as u8)),
            4 => emitter.routine::<Plain<4>, _>((place, first as u8)),
            8 => emitter.routine::<Plain<8>, _>((place, first as u8)),
            _ => {}
        }
    }
    emitter.step(move |wave, context| {
        let (address, bytes) = place.locate(wave);
        let (in_range, beyond) = wave.scalars[registers.clone()].split_at_mut(bytes / 4);
        if !beyond.is_empty() {
            beyond.fill(0);
        }
        context.polls += u32::from(polls);
        context.global.read_dwords(address, in_range).map_err(|cause| Stop::fault(cause, None))
    });
    Ok(())
}

/// The short cut for a load from a mapping that was used lately, as that of a kernel's arguments is.
struct Plain<const DWORDS: usize>;

impl<const DWORDS: usize> Routine<(Place, u8)> for Plain<DWORDS> {
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        (place, first): &(Place, u8),
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let address = place.base.read(wave).wrapping_add(place.offset(wave)) & !3;
        if !V::IS_PORTABLE
            && let Some(window) = context.global.recent(address)
            && let Some(host) = window.get(address, 4 * DWORDS)
            && let Some(registers) = wave.scalars[usize::from(*first)..].first_chunk_mut::<DWORDS>()
        {
            // SAFETY: a window's memory is readable for the length of the slice.
            *registers = unsafe { host.cast::<[u32; DWORDS]>().read_unaligned() };
            return Err(Stop::Leave);
        }
        Ok(())
    }
}

/// Loads a byte or two.
fn load_part(
    emitter: &mut Emitter,
    instruction: &Instruction,
    place: Place,
    width: Width,
) -> Lowered {
    let target = Target::of(instruction.dst)?;
    let sign_shift = if width.is_signed { 32 - 8 * width.bytes } else { 0 };
    emitter.observe_scalar_load(move |wave| place.locate(wave));
    emitter.step(move |wave, context| {
        let ((address, bytes), mut dword) = (place.locate(wave), [0; 4]);
        context.global.read(address, &mut dword[..bytes]).map_err(|it| Stop::fault(it, None))?;
        target.write(wave, (i32::from_le_bytes(dword) << sign_shift >> sign_shift) as u64);
        Ok(())
    });
    Ok(())
}

/// Stores and atomics are rare here, so they go the vector unit's way, as its lane 0 whatever EXEC is.
fn as_one_lane(
    emitter: &mut Emitter,
    instruction: &Instruction,
    place: Place,
) -> Lowered<(Address, Register)> {
    let source = instruction.src[0].ok_or(Unimplemented)?;
    let (first, low, data) = (slot_of(source)?, emitter.temporaries(2), emitter.temporaries(4));
    emitter.effect(move |wave, _| {
        let (address, bytes) = place.locate(wave);
        wave.row_mut(low)[0] = address as u32;
        wave.row_mut(low.plus(1))[0] = (address >> 32) as u32;
        let is_in_range = bytes == place.bytes;
        Target::ENABLED.write(wave, is_in_range.into());
        for n in 0..source.dwords {
            // Out of a buffer's range, an atomic gives zero.
            wave.row_mut(data.plus(n.into()))[0] =
                if is_in_range { wave.scalar(first + n) } else { 0 };
        }
    });
    Ok((Address::in_rows(Space::Global, low), data))
}
