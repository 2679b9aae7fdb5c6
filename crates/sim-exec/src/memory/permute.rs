//! Moves between lanes that the memory units make: the DS instructions that touch no memory, and
//! gfx12's transposing load. What comes from an inactive lane, or from none, is zero.

use rocspec_isa::{Arch, Instruction, Memory, Opcode};

use super::address_of;
use super::transfer::Transfer;
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{LANES, Row, lanes_of};

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let (memory, opcode) = (instruction.memory().ok_or(Unimplemented)?, instruction.opcode);
    let (selectors, dst) = (emitter.register(memory.address)?, emitter.register(instruction.dst)?);
    // A swizzle has its data where the others have their addresses.
    let data = emitter.register(instruction.src[0]).unwrap_or(selectors);
    let offset = memory.offset as u32;
    let swizzle = (opcode == Opcode::DsSwizzleB32).then(|| swizzle(offset)).transpose()?;
    // In a wave of 64, gfx1100 keeps each half to itself.
    let reach = if instruction.arch == Arch::Gfx1100 { 32 } else { emitter.variant.lanes() };
    emitter.effect(move |wave, context| {
        let exec = Scalar::EXEC.read(wave);
        let (selectors, data, result) =
            (wave.row(selectors), wave.row(data), &mut *context.spare[0]);
        *result = Row::ZERO;
        for lane in lanes_of(exec) {
            let addressed = lane & !(reach - 1)
                | (selectors[lane].wrapping_add(offset) / 4) as usize & (reach - 1);
            let other = swizzle.as_ref().map_or(addressed, |origins| origins[lane].into()) % LANES;
            if opcode == Opcode::DsPermuteB32 {
                result[other] = data[lane];
            } else if exec >> other & 1 != 0 {
                result[lane] = data[other];
            }
        }
        context.commit(wave, &[dst], exec);
    });
    Ok(())
}

/// Each group of 8 lanes loads 8 x 8 halves, a row for each lane, and each lane gets a column.
pub fn load_transposed(
    emitter: &mut Emitter,
    instruction: &Instruction,
    memory: &Memory,
) -> Lowered {
    if emitter.variant.lanes() == LANES {
        return Err(Unimplemented);
    }
    let address = address_of(emitter, instruction.encoding, memory)?;
    let (data, dst) = (emitter.temporaries(4), emitter.register(instruction.dst)?);
    let coherent = memory.cache.sc0 || memory.cache.sc1;
    emitter.load(Transfer { address, data, coherent }, 16)?;
    emitter.effect(move |wave, _| {
        let exec = Scalar::EXEC.read(wave);
        for lane in lanes_of(exec) {
            for dword in 0..4 {
                let loaded = wave.row(data.plus(lane % 8 / 2));
                let half = |from: usize| match exec >> from & 1 {
                    0 => 0,
                    _ => loaded[from] >> (lane % 2 * 16) & 0xffff,
                };
                let first = lane / 8 * 8 + 2 * dword;
                let pair = half(first + 1) << 16 | half(first);
                wave.row_mut(dst.plus(dword))[lane] = pair;
            }
        }
    });
    Ok(())
}

/// The lane that each lane reads.
fn swizzle(pattern: u32) -> Lowered<[u8; LANES]> {
    let field = |at: u32| pattern >> at & 31;
    let origin = |lane: u32| match pattern {
        0..0x8000 => lane & 32 | ((lane & field(0) | field(5)) ^ field(10)),
        0x8000..0xc000 => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => {
            let (fixed, count) = (field(0) | 32, field(5));
            let moved = if pattern & 0x400 == 0 { lane + count } else { lane.wrapping_sub(count) };
            lane & fixed | moved & 31 & !fixed
        }
    };
    // From here on are the patterns for FFTs.
    if pattern >= 0xe000 {
        return Err(Unimplemented);
    }
    Ok(std::array::from_fn(|lane| origin(lane as u32) as u8))
}
