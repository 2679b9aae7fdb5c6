//! RDNA 4's scalar floating-point arithmetic. As in the vector unit, f16 is computed as f32.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use rocspec_isa::{Instruction, Opcode, Operand, Type};

use super::{Scalar, Target};
use crate::step::{Emitter, Lowered};
use crate::vector::{
    Float, NEAREST, TOWARDS_ZERO, f16_to_f32, f32_to_f16, flushed_f16, fma_for_f16, fma32, maximum,
    minimum, quiet, to_f16, to_f32,
};
use crate::wave::{Variant, Wave};

/// A function of up to three sources. An integer travels as the f32 that has its bits.
pub enum Operation {
    /// Also takes the format of its result.
    Value(fn([f32; 3], Format) -> f32),
    /// Sets SCC by the order of two sources, which a NaN does not have.
    Test(fn(Option<Ordering>) -> bool),
}

pub fn operation(opcode: Opcode) -> Option<Operation> {
    use Opcode::*;
    use Operation::*;
    Some(match opcode {
        SAddF32 | SAddF16 => Value(|[a, b, _], to| to.fused(a, 1.0, b)),
        SSubF32 | SSubF16 => Value(|[a, b, _], to| to.fused(b, -1.0, a)),
        SMulF32 | SMulF16 => Value(|[a, b, _], to| to.fused(a, b, 0f32.copysign(a * b))),
        SFmacF32 | SFmaakF32 | SFmamkF32 | SFmacF16 => Value(|[a, b, c], to| to.fused(a, b, c)),
        SMinNumF32 | SMinNumF16 => Value(|[a, b, _], _| quiet(a).least(quiet(b))),
        SMaxNumF32 | SMaxNumF16 => Value(|[a, b, _], _| quiet(a).greatest(quiet(b))),
        SMinimumF32 | SMinimumF16 => Value(|[a, b, _], _| minimum(a, b)),
        SMaximumF32 | SMaximumF16 => Value(|[a, b, _], _| maximum(a, b)),
        SCeilF32 | SCeilF16 => Value(|[a, ..], _| a.ceil()),
        SFloorF32 | SFloorF16 => Value(|[a, ..], _| a.floor()),
        STruncF32 | STruncF16 => Value(|[a, ..], _| a.trunc()),
        SRndneF32 | SRndneF16 => Value(|[a, ..], _| a.round_ties_even()),

        SCvtF32I32 => Value(|[a, ..], to| to.rounded((a.to_bits() as i32).into())),
        SCvtF32U32 => Value(|[a, ..], to| to.rounded(a.to_bits().into())),
        SCvtI32F32 => Value(|[a, ..], _| f32::from_bits(a as i32 as u32)),
        SCvtU32F32 => Value(|[a, ..], _| f32::from_bits(a as u32)),
        SCvtF16F32 => Value(|[a, ..], _| a),
        SCvtF32F16 => Value(|[a, ..], _| quiet(a)),
        SCvtHiF32F16 => Value(|[a, ..], _| quiet(f16_to_f32((a.to_bits() >> 16) as u16))),
        SCvtPkRtzF16F32 => Value(|[a, b, _], _| {
            let [low, high] = [a, b].map(|value| u32::from(to_f16(value, TOWARDS_ZERO)));
            f32::from_bits(high << 16 | low)
        }),

        SCmpLtF32 | SCmpLtF16 => Test(|order| order == Some(Less)),
        SCmpEqF32 | SCmpEqF16 => Test(|order| order == Some(Equal)),
        SCmpGtF32 | SCmpGtF16 => Test(|order| order == Some(Greater)),
        SCmpLeF32 | SCmpLeF16 => Test(|order| order.is_some_and(Ordering::is_le)),
        SCmpLgF32 | SCmpLgF16 => Test(|order| order.is_some_and(Ordering::is_ne)),
        SCmpGeF32 | SCmpGeF16 => Test(|order| order.is_some_and(Ordering::is_ge)),
        SCmpOF32 | SCmpOF16 => Test(|order| order.is_some()),
        SCmpUF32 | SCmpUF16 => Test(|order| order.is_none()),
        SCmpNltF32 | SCmpNltF16 => Test(|order| order != Some(Less)),
        SCmpNeqF32 | SCmpNeqF16 => Test(|order| order != Some(Equal)),
        SCmpNgtF32 | SCmpNgtF16 => Test(|order| order != Some(Greater)),
        SCmpNleF32 | SCmpNleF16 => Test(|order| order.is_none_or(Ordering::is_gt)),
        SCmpNlgF32 | SCmpNlgF16 => Test(|order| order.is_none_or(Ordering::is_eq)),
        SCmpNgeF32 | SCmpNgeF16 => Test(|order| order.is_none_or(Ordering::is_lt)),
        _ => return None,
    })
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction, operation: Operation) -> Lowered {
    let variant = emitter.variant;
    let source = |index: usize| {
        let operand = instruction.src[index];
        Ok((Scalar::of(operand)?, Format::of(operand, variant, Variant::flushes_inputs)))
    };
    let sources = [source(0)?, source(1)?, source(2)?];
    let read = move |wave: &Wave| sources.map(|(at, format)| format.widen(at.read(wave) as u32));
    match operation {
        Operation::Value(f) => {
            let target = Target::of(instruction.dst)?;
            let to = Format::of(instruction.dst, variant, Variant::flushes_results);
            emitter.effect(move |wave, _| target.write(wave, to.narrow(f(read(wave), to)).into()));
        }
        Operation::Test(holds) => emitter.effect(move |wave, _| {
            let [a, b, _] = read(wave);
            wave.set_scc(holds(a.partial_cmp(&b)));
        }),
    }
    Ok(())
}

/// How an operand lies in its register, and what the wave's mode does to it.
#[derive(Clone, Copy)]
pub struct Format {
    is_half: bool,
    flushes: bool,
    rounding: u32,
}

impl Format {
    fn of(operand: Option<Operand>, variant: Variant, flushes: fn(Variant, Type) -> bool) -> Self {
        let ty = operand.map_or(Type::U32, |operand| operand.ty);
        let flushes = matches!(ty, Type::F16 | Type::F32) && flushes(variant, ty);
        Format { is_half: ty == Type::F16, flushes, rounding: variant.rounding(ty) }
    }

    fn flushed(self, bits: u32) -> u32 {
        match (self.flushes, self.is_half) {
            (false, _) => bits,
            (true, false) => f32::from_bits(bits).flushed().to_bits(),
            (true, true) => flushed_f16(bits as u16).into(),
        }
    }

    fn widen(self, bits: u32) -> f32 {
        let bits = self.flushed(bits);
        if self.is_half { f16_to_f32(bits as u16) } else { f32::from_bits(bits) }
    }

    fn narrow(self, value: f32) -> u32 {
        self.flushed(match (self.is_half, self.rounding) {
            (false, _) => value.to_bits(),
            (true, NEAREST) => f32_to_f16(value).into(),
            (true, direction) => to_f16(value, direction).into(),
        })
    }

    /// `a * b + c`, such that [`Self::narrow`] leaves it rounded once.
    fn fused(self, a: f32, b: f32, c: f32) -> f32 {
        match self.rounding {
            NEAREST if self.is_half => fma_for_f16(a, b, c),
            NEAREST => a.mul_add(b, c),
            direction => fma32(a, b, c, direction),
        }
    }

    fn rounded(self, exact: f64) -> f32 {
        if self.rounding == NEAREST { exact as f32 } else { to_f32(exact, self.rounding) }
    }
}
