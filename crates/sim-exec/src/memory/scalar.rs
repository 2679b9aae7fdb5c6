//! Scalar loads, and the clocks, which are read through the same unit.

use rocspec_isa::{Instruction, Opcode};

use super::buffer::Descriptor;
use crate::scalar::{Scalar, Target, slot_of};
use crate::step::{Emitter, Lowered, Stop, Unimplemented};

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
    emitter.step(move |wave, context| {
        let offset = scalar_offset.read(wave).wrapping_add_signed(immediate);
        let buffer = descriptor.map(|first| Descriptor::read(wave, first));
        let address =
            buffer.as_ref().map_or(base.read(wave), |buffer| buffer.base).wrapping_add(offset);
        let mut dwords = &mut wave.scalars[registers.clone()];
        if let Some(buffer) = buffer {
            dwords.fill(0);
            let in_range = dwords.len().min((buffer.bytes().saturating_sub(offset) / 4) as usize);
            dwords = &mut dwords[..in_range];
        }
        context.polls += polls;
        context.global.read_dwords(address & !3, dwords).map_err(|cause| Stop::fault(cause, None))
    });
    Ok(())
}
