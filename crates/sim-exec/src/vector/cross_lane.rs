//! Moves between lanes: DPP, and single lanes to and from scalar registers.

use rocspec_isa::{Dpp, DppControl, Instruction};

use super::dataflow::Value;
use crate::scalar::{Scalar, Target};
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{LANES, lanes_of};

/// `v_readlane`, and `v_readfirstlane`, which takes lane 0 when none is active.
pub fn read_lane(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let source = emitter.dword(instruction.src[0].ok_or(Unimplemented)?, 0)?;
    let source = emitter.in_register(source);
    let (selector, target) = (Scalar::of(instruction.src[1])?, Target::of(instruction.dst)?);
    let takes_first = instruction.src[1].is_none();
    emitter.effect(move |wave, _| {
        let lane = match takes_first {
            true => Scalar::EXEC.read(wave).trailing_zeros() as usize,
            false => selector.read(wave) as usize,
        };
        target.write(wave, wave.row(source)[lane % LANES].into());
    });
    Ok(())
}

pub fn write_lane(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let (value, selector) = (Scalar::of(instruction.src[0])?, Scalar::of(instruction.src[1])?);
    let target = emitter.register(instruction.dst)?;
    emitter.effect(move |wave, _| {
        let (value, lane) = (value.read(wave) as u32, selector.read(wave) as usize);
        wave.row_mut(target)[lane % LANES] = value;
    });
    Ok(())
}

/// Moves `value` between lanes, and leaves the lanes to be written in [`Scalar::ENABLED`].
pub fn dpp(emitter: &mut Emitter, dpp: Dpp, value: Value) -> Value {
    let (source, moved) = (emitter.in_register(value), emitter.temporaries(1));
    let origins: [_; LANES] = std::array::from_fn(|lane| origin(dpp.control, lane as u8));
    let is_unmasked =
        |lane: &usize| dpp.row_mask >> (lane / 16) & dpp.bank_mask >> (lane / 4 % 4) & 1 != 0;
    let unmasked: u64 = (0..LANES).filter(is_unmasked).map(|lane| 1 << lane).sum();
    emitter.effect(move |wave, context| {
        let exec = Scalar::EXEC.read(wave);
        let mut enabled = exec & unmasked;
        let (from, to) = (wave.row(source), &mut context.spare[0]);
        for lane in lanes_of(enabled) {
            match origins[lane].filter(|origin| exec >> origin & 1 != 0) {
                Some(origin) => to[lane] = from[usize::from(origin)],
                None if dpp.bound_ctrl => to[lane] = 0,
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
