//! Moves between lanes: DPP, `v_permlane`, and single lanes to and from scalar registers.

use rocspec_isa::{Dpp, DppControl, Instruction, Opcode};

use super::dataflow::Value;
use crate::scalar::{Scalar, Target};
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{LANES, Register, Wave, lanes_of};

/// `v_readlane`, and `v_readfirstlane`, which takes lane 0 when none is active.
pub fn read_lane(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let source = emitter.dword(instruction.src[0].ok_or(Unimplemented)?, 0)?;
    let source = emitter.in_register(source);
    let (selector, target) = (Scalar::of(instruction.src[1])?, Target::of(instruction.dst)?);
    let (takes_first, lanes) = (instruction.src[1].is_none(), emitter.variant.lanes());
    emitter.effect(move |wave, _| {
        let lane = match takes_first {
            true => Scalar::EXEC.read(wave).trailing_zeros() as usize,
            false => selector.read(wave) as usize,
        };
        target.write(wave, wave.row(source)[lane & (lanes - 1)].into());
    });
    Ok(())
}

pub fn write_lane(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let (value, selector) = (Scalar::of(instruction.src[0])?, Scalar::of(instruction.src[1])?);
    let (target, lanes) = (emitter.register(instruction.dst)?, emitter.variant.lanes());
    emitter.effect(move |wave, _| {
        let (value, lane) = (value.read(wave) as u32, selector.read(wave) as usize);
        wave.row_mut(target)[lane & (lanes - 1)] = value;
    });
    Ok(())
}

/// `v_permlane16`, `v_permlanex16` and their `_var` forms, and `v_permlane64`.
pub fn permute(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let (source, op_sel) = (emitter.register(instruction.src[0])?, instruction.modifiers.op_sel);
    let missing = Missing { fetch_inactive: op_sel & 1 != 0, reads_zero: op_sel & 2 != 0 };
    let across =
        if matches!(instruction.opcode, VPermlanex16B32 | VPermlanex16VarB32) { 16 } else { 0 };
    let origin = move |lane: usize, pick: u32| Some((lane as u8 & !15 ^ across) | pick as u8 & 15);
    let moved = match instruction.opcode {
        VPermlane64B32 if emitter.variant.lanes() < LANES => return Ok(()),
        VPermlane64B32 => {
            let missing = Missing { fetch_inactive: true, ..missing };
            gather(emitter, source, u64::MAX, missing, |_, lane| Some(lane as u8 ^ 32))
        }
        VPermlane16B32 | VPermlanex16B32 => {
            let picks = [Scalar::of(instruction.src[1])?, Scalar::of(instruction.src[2])?];
            gather(emitter, source, u64::MAX, missing, move |wave, lane| {
                origin(lane, picks[lane / 8 % 2].read(wave) as u32 >> (lane % 8 * 4))
            })
        }
        _ => {
            let picks = emitter.register(instruction.src[1])?;
            gather(emitter, source, u64::MAX, missing, move |wave, lane| {
                origin(lane, wave.row(picks)[lane])
            })
        }
    };
    let target = emitter.register(instruction.dst)?;
    emitter.copy(moved, target, Scalar::ENABLED);
    Ok(())
}

/// Moves `value` between lanes, and leaves the lanes to be written in [`Scalar::ENABLED`].
pub fn dpp(emitter: &mut Emitter, dpp: Dpp, value: Value) -> Value {
    let source = emitter.in_register(value);
    let origins: [_; LANES] = std::array::from_fn(|lane| origin(dpp.control, lane as u8));
    let is_unmasked =
        |lane: &usize| dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 != 0;
    let unmasked: u64 = (0..LANES).filter(is_unmasked).map(|lane| 1 << lane).sum();
    let reads_zero = dpp.bound_ctrl || matches!(dpp.control, DppControl::Dpp8(_));
    let missing = Missing { fetch_inactive: dpp.fetch_inactive, reads_zero };
    gather(emitter, source, unmasked, missing, move |_, lane| origins[lane])
}

/// What a lane does whose origin is inactive, or does not exist. By default it is not written.
#[derive(Clone, Copy)]
struct Missing {
    fetch_inactive: bool,
    reads_zero: bool,
}

fn gather(
    emitter: &mut Emitter,
    source: Register,
    unmasked: u64,
    missing: Missing,
    origin: impl Fn(&Wave, usize) -> Option<u8> + Send + Sync + 'static,
) -> Value {
    let moved = emitter.temporaries(1);
    emitter.effect(move |wave, context| {
        let exec = Scalar::EXEC.read(wave);
        let readable = if missing.fetch_inactive { u64::MAX } else { exec };
        let mut enabled = exec & unmasked;
        let (from, to) = (wave.row(source), &mut context.spare[0]);
        for lane in lanes_of(enabled) {
            match origin(wave, lane).filter(|origin| readable >> origin & 1 != 0) {
                Some(origin) => to[lane] = from[usize::from(origin)],
                None if missing.reads_zero => to[lane] = 0,
                None => enabled &= !(1 << lane),
            }
        }
        wave.row_mut(moved).0 = to.0;
        Target::ENABLED.write(wave, enabled);
    });
    Value::Register(moved)
}

/// The lane that `lane` reads.
fn origin(control: DppControl, lane: u8) -> Option<u8> {
    let (row, column) = (lane & !15, lane & 15);
    match control {
        DppControl::QuadPerm(picks) => Some(lane & !3 | picks[usize::from(lane & 3)]),
        DppControl::RowShl(count) => (column + count < 16).then_some(lane + count),
        DppControl::RowShr(count) => Some(row | column.checked_sub(count)?),
        DppControl::RowRor(count) => Some(row | column.wrapping_sub(count) & 15),
        DppControl::WaveShl => (lane < 63).then_some(lane + 1),
        DppControl::WaveRol => Some((lane + 1) % 64),
        DppControl::WaveShr => lane.checked_sub(1),
        DppControl::WaveRor => Some((lane + 63) % 64),
        DppControl::RowMirror => Some(lane ^ 15),
        DppControl::RowHalfMirror => Some(lane ^ 7),
        DppControl::RowBcast15 => row.checked_sub(1),
        DppControl::RowBcast31 => (lane >= 32).then_some(31),
        DppControl::RowNewBcast(column) => Some(row | column),
        DppControl::RowXmask(mask) => Some(lane ^ mask),
        DppControl::Dpp8(picks) => Some(lane & !7 | picks[usize::from(lane & 7)]),
    }
}
