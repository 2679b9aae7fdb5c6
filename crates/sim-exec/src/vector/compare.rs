//! Comparisons. Their two hundred opcodes are named by one rule, `v_cmp[x]_RELATION_TYPE`, and are
//! all made from a few tests by swapping the operands or negating the answer.

use rocspec_isa::{Instruction, Type};

use super::kernel::{Kernel, Lane, kernel};
use super::number::{F16_MIN_NORMAL, Float, f16_to_f32};
use super::{Operation, arguments};
use crate::scalar::Target;
use crate::step::{Emitter, Lowered, Unimplemented};

#[derive(Clone, Copy)]
enum Test {
    Never,
    Less,
    Equal,
    LessOrEqual,
    LessOrGreater,
    Ordered,
    Class,
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let mut name = instruction.opcode.mnemonic().split('_').skip(1);
    let (Some(kind @ ("cmp" | "cmpx")), Some(relation), Some(first)) =
        (name.next(), name.next(), instruction.src[0])
    else {
        return Err(Unimplemented);
    };
    let (test, swapped, answer) = plan(relation, first.ty.is_float())?;
    let kernel = kernel_of(test, first.ty)?;
    let (mut arguments, enabled) = arguments(emitter, instruction, Operation::of(kernel))?;
    if swapped {
        arguments.swap(0, 1);
    }
    let result = emitter.pending(kernel, &arguments.concat());
    let flags = emitter.evaluate(result);
    let exec = if kind == "cmpx" { Target::EXEC } else { Target::NOWHERE };
    emitter.compress(flags, answer, enabled, [Target::of(instruction.sdst)?, exec]);
    Ok(())
}

/// The test, whether its operands are swapped, and the answer that sets a lane's bit.
fn plan(relation: &str, is_float: bool) -> Lowered<(Test, bool, bool)> {
    Ok(match relation {
        "f" => (Test::Never, false, true),
        "t" | "tru" => (Test::Never, false, false),
        "eq" => (Test::Equal, false, true),
        "ne" | "neq" => (Test::Equal, false, false),
        "lt" => (Test::Less, false, true),
        "gt" => (Test::Less, true, true),
        "le" if is_float => (Test::LessOrEqual, false, true),
        "ge" if is_float => (Test::LessOrEqual, true, true),
        "ge" | "nlt" => (Test::Less, false, false),
        "le" | "ngt" => (Test::Less, true, false),
        "nle" => (Test::LessOrEqual, false, false),
        "nge" => (Test::LessOrEqual, true, false),
        "lg" => (Test::LessOrGreater, false, true),
        "nlg" => (Test::LessOrGreater, false, false),
        "o" => (Test::Ordered, false, true),
        "u" => (Test::Ordered, false, false),
        "class" => (Test::Class, false, true),
        _ => return Err(Unimplemented),
    })
}

fn kernel_of(test: Test, ty: Type) -> Lowered<&'static Kernel> {
    Ok(match (test, ty) {
        (Test::Never, _) => kernel(|_: u32, _: u32| false),
        // These take bits, because a class is that of the operand before flushing or widening.
        (Test::Class, Type::F16) => {
            kernel(|a: u16, classes: u32| is_in(f16_to_f32(a), F16_MIN_NORMAL, classes))
        }
        (Test::Class, Type::F32) => {
            kernel(|a: u32, classes: u32| is_in(f32::from_bits(a), f32::MIN_NORMAL, classes))
        }
        (Test::Class, _) => {
            kernel(|a: u64, classes: u32| is_in(f64::from_bits(a), f64::MIN_NORMAL, classes))
        }
        (_, Type::F16 | Type::F32) => float_test::<f32>(test),
        (_, Type::F64) => float_test::<f64>(test),
        (Test::Equal, Type::U16 | Type::I16) => kernel(equal::<u16>),
        (Test::Equal, Type::U32 | Type::I32) => kernel(equal::<u32>),
        (Test::Equal, Type::U64 | Type::I64) => kernel(equal::<u64>),
        (Test::Less, Type::U16) => kernel(less::<u16>),
        (Test::Less, Type::I16) => kernel(less::<i16>),
        (Test::Less, Type::U32) => kernel(less::<u32>),
        (Test::Less, Type::I32) => kernel(less::<i32>),
        (Test::Less, Type::U64) => kernel(less::<u64>),
        (Test::Less, Type::I64) => kernel(less::<i64>),
        _ => return Err(Unimplemented),
    })
}

fn float_test<T: Float>(test: Test) -> &'static Kernel {
    match test {
        Test::Less => kernel(less::<T>),
        Test::Equal => kernel(equal::<T>),
        Test::LessOrEqual => kernel(|a: T, b: T| a <= b),
        Test::LessOrGreater => kernel(|a: T, b: T| less(a, b) | less(b, a)),
        _ => kernel(|a: T, b: T| !(a.is_nan() | b.is_nan())),
    }
}

#[inline(always)]
fn less<T: Lane + PartialOrd>(a: T, b: T) -> bool {
    a < b
}

#[inline(always)]
fn equal<T: Lane + PartialEq>(a: T, b: T) -> bool {
    a == b
}

/// Bits 0 and 1 of `classes` are the NaNs. Bits 2 to 9 run from negative to positive infinity.
#[inline(always)]
fn is_in<T: Float>(value: T, min_normal: T, classes: u32) -> bool {
    let magnitude = value.abs();
    let rank = u32::from(magnitude > T::ZERO)
        + u32::from(magnitude >= min_normal)
        + u32::from(magnitude == T::INFINITY);
    let number = if value.is_negative() { 5 - rank } else { 6 + rank };
    let class = if value.is_nan() { u32::from(!value.is_signalling()) } else { number };
    classes >> class & 1 != 0
}
