//! What happens to a source before its kernel, and to the result after it.

use rocspec_isa::{
    Detail, Dpp, Encoding, Instruction, Location, Opcode, Operand, OutputScale, Select, Type,
    Unused,
};

use super::cross_lane;
use super::dataflow::{Pending, Value};
use super::kernel::{Kernel, Shape, kernel};
use super::number::{Float, f16_to_f32, f32_to_f16, flushed_f16};
use super::rounding::{NEAREST, to_f16};
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered};
use crate::wave::Register;

/// One argument of a kernel, as its instruction describes it.
pub struct Source {
    operand: Operand,
    /// What the selected bits are.
    ty: Type,
    first_dword: usize,
    dpp: Option<Dpp>,
    part: Select,
    /// For the low and the high half of a pair: whether it is read from the high one.
    halves: [bool; 2],
    sign_extend: bool,
    /// The sign bits that `abs` clears, and those that `neg` then flips.
    clear: u32,
    flip: u32,
    may_flush: bool,
}

pub fn element_of(packed: Type) -> Type {
    match packed {
        Type::PackedF16 => Type::F16,
        Type::PackedF32 => Type::F32,
        Type::PackedInt16 => Type::U16,
        other => other,
    }
}

impl Source {
    fn plain(operand: Operand) -> Self {
        Source {
            operand,
            ty: operand.ty,
            first_dword: 0,
            dpp: None,
            part: Select::Dword,
            halves: [false, true],
            sign_extend: false,
            clear: 0,
            flip: 0,
            may_flush: true,
        }
    }

    pub fn of(instruction: &Instruction, index: usize, mut operand: Operand) -> Self {
        use Opcode::*;
        let modifiers = instruction.modifiers;
        let has = |mask: u8| mask >> index & 1 != 0;
        let is_mixed = matches!(instruction.opcode, VFmaMixF32 | VFmaMixloF16 | VFmaMixhiF16);
        if is_mixed && !has(modifiers.op_sel_hi) {
            operand.ty = Type::F32;
        }
        let mut source = Self::plain(operand);
        match instruction.detail {
            Detail::Dpp(dpp) if index == 0 => source.dpp = Some(dpp),
            Detail::Sdwa(sdwa) if index < 2 => {
                (source.part, source.sign_extend) = (sdwa.src_sel[index], sdwa.sign_extend[index]);
            }
            _ => {}
        }
        let is_vop3p = instruction.encoding == Encoding::Vop3p;
        let repeats_constant = instruction.arch.is_rdna()
            && matches!(
                instruction.opcode,
                VDot2cF32F16 | VDot2F16F16 | VDot2Bf16Bf16 | VDot2F32Bf16
            )
            && matches!(operand.location, Location::InlineInt(_) | Location::InlineFloat(_));
        match operand.ty {
            Type::PackedF16 | Type::PackedBf16 if repeats_constant => source.halves = [false; 2],
            ty if ty.is_half() && has(modifiers.op_sel) => source.part = Select::Word(1),
            Type::PackedF16 | Type::PackedBf16 | Type::PackedInt16 if is_vop3p => {
                source.halves = [has(modifiers.op_sel), has(modifiers.op_sel_hi)];
            }
            _ => {}
        }
        let sign = match operand.ty {
            Type::PackedF16 | Type::PackedBf16 if !is_vop3p => 1 << 31 | 1 << 15,
            Type::F16 | Type::Bf16 | Type::PackedF16 | Type::PackedBf16 => 1 << 15,
            Type::F32 | Type::F64 => 1 << 31,
            _ if instruction.opcode == VCndmaskB32 => 1 << 31,
            _ if instruction.opcode == VCndmaskB16 => 1 << 15,
            _ => 0,
        };
        source.clear = if has(modifiers.abs) { sign } else { 0 };
        source.flip = if has(modifiers.neg) { sign } else { 0 };
        match operand.ty {
            Type::PackedF16 | Type::PackedBf16 if has(modifiers.neg_hi) => source.flip |= 1 << 31,
            Type::F32 if has(modifiers.neg_hi) => source.clear = sign,
            _ => {}
        }
        // The last step of a division gets a remainder that may be denormal.
        source.may_flush =
            !matches!(instruction.opcode, VDivFmasF32 | VDivFmasF64 | VCmpClassF64 | VCmpxClassF64);
        source
    }

    /// The input of a packed instruction's low or high result.
    pub fn half(instruction: &Instruction, index: usize, operand: Operand, is_high: bool) -> Self {
        let modifiers = instruction.modifiers;
        let (select, neg) = match is_high {
            false => (modifiers.op_sel, modifiers.neg),
            true if instruction.opcode == Opcode::VPkFmacF16 => (u8::MAX, 0),
            true => (modifiers.op_sel_hi, modifiers.neg_hi),
        };
        let (select, neg) = (select >> index & 1, u32::from(neg >> index & 1));
        let dpp = match instruction.detail {
            Detail::Dpp(dpp) if index == 0 => Some(dpp),
            _ => None,
        };
        let source = Source { ty: element_of(operand.ty), dpp, ..Self::plain(operand) };
        match source.ty {
            Type::F32 => Source { first_dword: select.into(), flip: neg << 31, ..source },
            _ if select == 0 => Source { flip: neg << 15, ..source },
            _ => Source { part: Select::Word(1), flip: neg << 15, ..source },
        }
    }

    /// The rows of the argument.
    pub fn fetch(self, emitter: &mut Emitter, parameter: Shape) -> Lowered<Vec<Value>> {
        if self.ty == Type::Mask {
            return Ok(vec![emitter.expand(Scalar::of(Some(self.operand))?)]);
        }
        let mut rows = Vec::new();
        for dword in self.first_dword..self.first_dword + parameter.rows {
            let row = emitter.dword(self.operand, dword)?;
            rows.push(self.dpp.map_or(row, |dpp| cross_lane::dpp(emitter, dpp, row)));
        }
        let top = &mut rows[parameter.rows - 1];
        *top = extract(emitter, *top, self.part, self.sign_extend);
        if self.halves != [false, true] {
            let pick = kernel(|bits: u32, low: u32, high: u32| {
                bits.wrapping_shr(high) << 16 | bits.wrapping_shr(low) & 0xffff
            });
            let [low, high] = self.halves.map(|is_high| Value::Constant(16 * u32::from(is_high)));
            *top = emitter.refine(pick, &[*top, low, high]);
        }
        if self.clear | self.flip != 0 {
            let signs = kernel(|bits: u32, clear: u32, flip: u32| bits & !clear ^ flip);
            *top = emitter
                .refine(signs, &[*top, Value::Constant(self.clear), Value::Constant(self.flip)]);
        }
        let is_number = parameter.is_f32 || self.ty == Type::F64;
        if is_number && self.may_flush && emitter.variant.flushes_inputs(self.ty) {
            rows = if self.ty == Type::F64 {
                let flushed = emitter.pending(flush(self.ty), &rows);
                let first = emitter.evaluate(flushed);
                vec![Value::Register(first), Value::Register(first.plus(1))]
            } else {
                vec![emitter.refine(flush(self.ty), &rows)]
            };
        }
        if self.ty == Type::F16 && parameter.is_f32 {
            rows[0] = emitter.refine(kernel(f16_to_f32), &rows);
        }
        Ok(rows)
    }
}

fn flush(ty: Type) -> &'static Kernel {
    match ty {
        Type::F16 => kernel(flushed_f16),
        Type::F64 => kernel(f64::flushed),
        _ => kernel(f32::flushed),
    }
}

/// The bits below and above a part of a dword.
fn margins(part: Select) -> (u32, u32) {
    match part {
        Select::Byte(n) => (8 * u32::from(n), 24 - 8 * u32::from(n)),
        Select::Word(n) => (16 * u32::from(n), 16 - 16 * u32::from(n)),
        Select::Dword => (0, 0),
    }
}

/// A byte or a half of `value`, as a whole dword.
pub fn extract(emitter: &mut Emitter, value: Value, part: Select, sign_extend: bool) -> Value {
    if part == Select::Dword {
        return value;
    }
    let shifts = match sign_extend {
        true => {
            kernel(|bits: i32, left: u32, right: u32| bits.wrapping_shl(left).wrapping_shr(right))
        }
        false => {
            kernel(|bits: u32, left: u32, right: u32| bits.wrapping_shl(left).wrapping_shr(right))
        }
    };
    let (below, above) = margins(part);
    emitter.refine(shifts, &[value, Value::Constant(above), Value::Constant(above + below)])
}

/// `around`, with the low bits of `result` in one part of it.
pub fn insert(emitter: &mut Emitter, result: Pending, part: Select, around: Value) -> Pending {
    let (below, above) = margins(part);
    let mask = u32::MAX >> (below + above) << below;
    let merge = kernel(|new: u32, old: u32, shift: u32, mask: u32| {
        new.wrapping_shl(shift) & mask | old & !mask
    });
    emitter.then(result, merge, &[around, Value::Constant(below), Value::Constant(mask)])
}

/// Scales, clamps, flushes and narrows a float result of type `ty`.
pub fn finish_float(
    emitter: &mut Emitter,
    instruction: &Instruction,
    ty: Type,
    shape: Shape,
    mut result: Pending,
) -> Pending {
    if !shape.is_f32 && ty != Type::F64 {
        return result;
    }
    let factor = match instruction.modifiers.omod {
        OutputScale::None => None,
        OutputScale::Times2 => Some(2f32),
        OutputScale::Times4 => Some(4.0),
        OutputScale::Half => Some(0.5),
    };
    if let Some(factor) = factor {
        let scale = match shape.is_f32 {
            true => kernel(|value: f32, factor: f32| value * factor),
            false => kernel(|value: f64, factor: f32| value * f64::from(factor)),
        };
        result = emitter.then(result, scale, &[Value::Constant(factor.to_bits())]);
    }
    if instruction.modifiers.clamp {
        let clamp = if shape.is_f32 { kernel(f32::saturated) } else { kernel(f64::saturated) };
        result = emitter.then(result, clamp, &[]);
    }
    match ty {
        Type::F16 => match emitter.variant.rounding(ty) {
            NEAREST => result = emitter.then(result, kernel(f32_to_f16), &[]),
            other => result = emitter.then(result, kernel(to_f16), &[Value::Constant(other)]),
        },
        Type::F32 | Type::F64 => {}
        _ => return result,
    }
    if emitter.variant.flushes_results(ty) { emitter.then(result, flush(ty), &[]) } else { result }
}

/// Puts a narrow result in its part of the destination `dst`.
pub fn place(
    emitter: &mut Emitter,
    instruction: &Instruction,
    dst: Register,
    result: Pending,
) -> Pending {
    let old = Value::Register(dst);
    match instruction.detail {
        Detail::Sdwa(sdwa) if sdwa.dst_sel != Select::Dword => match sdwa.dst_unused {
            Unused::Pad => insert(emitter, result, sdwa.dst_sel, Value::Constant(0)),
            Unused::Preserve => insert(emitter, result, sdwa.dst_sel, old),
            Unused::SignExtend => {
                let (below, above) = margins(sdwa.dst_sel);
                let shifts = kernel(|bits: i32, left: u32, right: u32| {
                    bits.wrapping_shl(left).wrapping_shr(right)
                });
                emitter.then(
                    result,
                    shifts,
                    &[Value::Constant(below + above), Value::Constant(above)],
                )
            }
        },
        _ if instruction.keeps_other_half() => {
            let is_high =
                instruction.opcode == Opcode::VFmaMixhiF16 || instruction.modifiers.op_sel & 8 != 0;
            insert(emitter, result, Select::Word(is_high.into()), old)
        }
        _ => result,
    }
}
