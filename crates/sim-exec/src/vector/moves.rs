//! Moves that are more than one kernel's result: swaps, pairs, and registers numbered by M0.

use rocspec_isa::{Detail, Instruction, Opcode};

use super::dataflow::{Value, identity};
use super::kernel::kernel;
use super::{Operation, arguments, cross_lane};
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{Register, Wave, slot};

pub fn packed(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let mut inputs = Vec::new();
    for (index, operand) in instruction.sources().enumerate() {
        inputs.push(emitter.dword(operand, (instruction.modifiers.op_sel >> index & 1).into())?);
    }
    let pair = emitter
        .pending(kernel(|low: u32, high: u32| u64::from(high) << 32 | u64::from(low)), &inputs);
    let first = emitter.register(instruction.dst)?;
    emitter.write(pair, first, Scalar::EXEC);
    Ok(())
}

pub fn swap(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let (a, b) = (emitter.register(instruction.dst)?, emitter.register(instruction.src[0])?);
    let old_a = emitter.compute(identity(), &[Value::Register(a)]);
    emitter.copy(Value::Register(b), a, Scalar::EXEC);
    emitter.copy(old_a, b, Scalar::EXEC);
    Ok(())
}

/// A VGPR whose number has some bits of M0 added.
#[derive(Clone, Copy)]
struct Relative {
    base: Register,
    shift: u32,
    mask: u32,
}

impl Relative {
    /// `None` past the last VGPR.
    fn find(self, wave: &mut Wave) -> Option<Register> {
        let row =
            usize::from(self.base.0) + (wave.scalar(slot::M0) >> self.shift & self.mask) as usize;
        (row < Register::A0.0.into()).then(|| {
            wave.reserve_rows(row + 1);
            Register(row as u16)
        })
    }

    /// What is out of range reads as `v0`.
    fn load(self, emitter: &mut Emitter) -> Value {
        let copy = emitter.temporaries(1);
        emitter.effect(move |wave, _| {
            let register = self.find(wave).unwrap_or(Register::V0);
            *wave.row_mut(copy) = wave.row(register).clone();
        });
        Value::Register(copy)
    }

    /// A write that is out of range is lost.
    fn store(self, emitter: &mut Emitter, value: Value, enabled: Scalar) {
        let from = emitter.in_register(value);
        emitter.effect(move |wave, context| {
            if let Some(register) = self.find(wave) {
                *context.spare[0] = wave.row(from).clone();
                context.commit(wave, &[register], enabled.read(wave));
            }
        });
    }
}

/// `v_movrel*` and `v_swaprel`.
pub fn relative(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let (source_mask, shift, mask) = match instruction.opcode {
        VMovrelsB32 => (u32::MAX, 0, 0),
        VMovreldB32 => (0, 0, u32::MAX),
        VMovrelsdB32 => (u32::MAX, 0, u32::MAX),
        _ => (0x3ff, 16, 0x3ff),
    };
    let to = Relative { base: emitter.register(instruction.dst)?, shift, mask };
    emitter.surveys.forget(Register::V0, 256);
    if instruction.opcode == VMovreldB32 {
        let ([source, ..], enabled) = arguments(emitter, instruction, Operation::of(identity()))?;
        to.store(emitter, *source.first().ok_or(Unimplemented)?, enabled);
        return Ok(());
    }
    let from =
        Relative { base: emitter.register(instruction.src[0])?, shift: 0, mask: source_mask };
    let value = from.load(emitter);
    if instruction.opcode == VSwaprelB32 {
        let old = to.load(emitter);
        from.store(emitter, old, Scalar::EXEC);
    }
    let (value, enabled) = match instruction.detail {
        Detail::Dpp(dpp) => (cross_lane::dpp(emitter, dpp, value), Scalar::ENABLED),
        _ => (value, Scalar::EXEC),
    };
    to.store(emitter, value, enabled);
    Ok(())
}
