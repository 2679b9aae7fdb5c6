//! Scalar loads, and the clocks, which are read through the same unit.

use rocspec_isa::{Instruction, Opcode};

use super::buffer::Descriptor;
use crate::scalar::{Scalar, Target, slot_of};
use crate::step::{Emitter, Lowered, Stop, Unimplemented};
use crate::wave::Wave;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let is_buffer = match instruction.opcode {
        SMemtime | SMemrealtime => {
            let target = Target::of(instruction.dst)?;
            emitter
                .effect(move |wave, context| target.write(wave, context.global.device().clock()));
            return Ok(());
        }
        SLoadDword | SLoadDwordx2 | SLoadDwordx4 | SLoadDwordx8 | SLoadDwordx16 => false,
        SBufferLoadDword | SBufferLoadDwordx2 | SBufferLoadDwordx4 | SBufferLoadDwordx8
        | SBufferLoadDwordx16 => true,
        _ => return Err(Unimplemented),
    };
    let (Some(dst), Some(memory)) = (instruction.dst, instruction.memory()) else {
        return Err(Unimplemented);
    };
    let first = usize::from(slot_of(dst)?);
    let registers = first..first + usize::from(dst.dwords);
    let (base, scalar_offset) = (Scalar::of(memory.base)?, Scalar::of(memory.scalar_offset)?);
    let descriptor = is_buffer.then(|| slot_of(memory.base.ok_or(Unimplemented)?)).transpose()?;
    let (immediate, polls) = (i64::from(memory.offset), u32::from(memory.cache.sc0));
    let size = 4 * registers.len();
    // The address, and the bytes that are in range.
    let locate = move |wave: &Wave| {
        let offset = scalar_offset.read(wave).wrapping_add_signed(immediate);
        let (start, bytes) = match descriptor.map(|first| Descriptor::read(wave, first)) {
            Some(buffer) => (buffer.base, size.min(buffer.bytes().saturating_sub(offset) as usize)),
            None => (base.read(wave), size),
        };
        (start.wrapping_add(offset) & !3, bytes & !3)
    };
    emitter.observe_scalar_load(locate);
    emitter.step(move |wave, context| {
        let (address, bytes) = locate(wave);
        let (in_range, beyond) = wave.scalars[registers.clone()].split_at_mut(bytes / 4);
        if !beyond.is_empty() {
            beyond.fill(0);
        }
        context.polls += polls;
        context.global.read_dwords(address, in_range).map_err(|cause| Stop::fault(cause, None))
    });
    Ok(())
}
