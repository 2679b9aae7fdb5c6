//! Sums over the parts of a dword: dot products, absolute differences and averages.

use rocspec_isa::{Arch, Instruction, Opcode};

use super::Operation;
use super::dataflow::Value;
use super::fp8::Format;
use super::kernel::{Kernel, kernel};
use super::number::{
    Float, bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16, flushed_f16, to_odd_f32,
};
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered, Unimplemented};

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VDot2F32Bf16 => kernel(|a: u32, b: u32, c: f32| of_halves(a, b, c, bf16_to_f32) as f32),
        VDot2F16F16 => kernel(|a: u32, b: u32, c: u16| {
            f32_to_f16(to_odd_f32(of_halves(a, b, f16_to_f32(c), f16_to_f32)))
        }),
        VDot2Bf16Bf16 => kernel(|a: u32, b: u32, c: u16| {
            let widen = |half: u16| bf16_to_f32(half).flushed();
            f32_to_bf16(to_odd_f32(of_halves(a, b, widen(c), widen)).flushed())
        }),
        VDot2I32I16 | VDot2cI32I16 => kernel(wrapping::<16, true>),
        VDot2U32U16 => kernel(wrapping::<16, false>),
        VDot4I32I8 | VDot4cI32I8 => kernel(wrapping::<8, true>),
        VDot4U32U8 => kernel(wrapping::<8, false>),
        VDot8I32I4 | VDot8cI32I4 => kernel(wrapping::<4, true>),
        VDot8U32U4 => kernel(wrapping::<4, false>),

        VSadU8 => kernel(|a: u32, b: u32, c: u32| distance::<8>(a, b).wrapping_add(c)),
        VSadHiU8 => kernel(|a: u32, b: u32, c: u32| (distance::<8>(a, b) << 16).wrapping_add(c)),
        VSadU16 => kernel(|a: u32, b: u32, c: u32| distance::<16>(a, b).wrapping_add(c)),
        VSadU32 => kernel(|a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c)),
        VMsadU8 => kernel(|a: u32, b: u32, c: u32| masked_distance(a, b).wrapping_add(c)),
        VQsadPkU16U8 => kernel(|a: u64, b: u32, c: u64| sliding(a, b, c, distance::<8>)),
        VMqsadPkU16U8 => kernel(|a: u64, b: u32, c: u64| sliding(a, b, c, masked_distance)),
        VLerpU8 => kernel(|a: u32, b: u32, round_up: u32| {
            (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f) + ((a ^ b) & round_up & 0x0101_0101)
        }),
        _ => return None,
    })
}

/// The kernels for `clamp`.
pub fn saturating(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VDot2I32I16 | VDot2cI32I16 => kernel(clamped::<16, true>),
        VDot2U32U16 => kernel(clamped::<16, false>),
        VDot4I32I8 | VDot4cI32I8 => kernel(clamped::<8, true>),
        VDot4U32U8 => kernel(clamped::<8, false>),
        VDot8I32I4 | VDot8cI32I4 => kernel(clamped::<4, true>),
        VDot8U32U4 => kernel(clamped::<4, false>),
        VSadU8 => kernel(|a: u32, b: u32, c: u32| distance::<8>(a, b).saturating_add(c)),
        VSadHiU8 => kernel(|a: u32, b: u32, c: u32| (distance::<8>(a, b) << 16).saturating_add(c)),
        VSadU16 => kernel(|a: u32, b: u32, c: u32| distance::<16>(a, b).saturating_add(c)),
        VSadU32 => kernel(|a: u32, b: u32, c: u32| a.abs_diff(b).saturating_add(c)),
        VMsadU8 => kernel(|a: u32, b: u32, c: u32| masked_distance(a, b).saturating_add(c)),
        _ => return None,
    })
}

/// Dot products of floats ignore `clamp`. AMD's library relies on that, and always sets it.
pub fn ignores_clamp(instruction: &Instruction) -> bool {
    instruction.opcode.mnemonic().starts_with("v_dot")
        && instruction.dst.is_some_and(|dst| dst.ty.is_float())
}

/// The products that the opcode alone does not settle.
pub fn operation_of(instruction: &Instruction) -> Option<Operation> {
    use Opcode::*;
    let modifiers = instruction.modifiers;
    let setting = u32::from(modifiers.neg & 3) | u32::from(modifiers.clamp) << 2;
    Some(match instruction.opcode {
        // Like its matrix products, gfx90a's know no denormals.
        VDot2F32F16 | VDot2cF32F16 if instruction.arch == Arch::Gfx90a => {
            Operation::of(kernel(|a: u32, b: u32, c: f32| {
                of_halves(a, b, c.flushed(), |half| f16_to_f32(flushed_f16(half))) as f32
            }))
        }
        VDot2F32F16 | VDot2cF32F16 => {
            Operation::of(kernel(|a: u32, b: u32, c: f32| of_halves(a, b, c, f16_to_f32) as f32))
        }
        VDot4I32Iu8 => Operation::with(kernel(of_either_sign::<8>), setting),
        VDot8I32Iu4 => Operation::with(kernel(of_either_sign::<4>), setting),
        VDot4F32Fp8Fp8 | VDot4F32Fp8Bf8 | VDot4F32Bf8Fp8 | VDot4F32Bf8Bf8 => {
            let formats = Format::all_of(instruction).fold(0, |both, format| both << 8 | format.0);
            let sum = kernel(|a: u32, b: u32, c: f32, formats: u32| {
                let term =
                    |at: u32| Format(formats >> 8).widen(a >> at) * Format(formats).widen(b >> at);
                [0, 8, 16, 24].into_iter().fold(f64::from(c), |sum, at| sum + f64::from(term(at)))
                    as f32
            });
            Operation::with(sum, formats)
        }
        _ => return None,
    })
}

/// `v_mqsad_u32_u8`, whose four sums have a register each.
pub fn four_masked_distances(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let ([Some(a), Some(b), Some(c), _], false) = (instruction.src, instruction.modifiers.clamp)
    else {
        return Err(Unimplemented);
    };
    let (low, high, b) = (emitter.dword(a, 0)?, emitter.dword(a, 1)?, emitter.dword(b, 0)?);
    let one = kernel(|a: u64, b: u32, c: u32, at: u32| {
        masked_distance(a.wrapping_shr(at) as u32, b).wrapping_add(c)
    });
    let mut sums = Vec::new();
    for n in 0..4 {
        let c = emitter.dword(c, n)?;
        sums.push(emitter.compute(one, &[low, high, b, c, Value::Constant(8 * n as u32)]));
    }
    let first = emitter.register(instruction.dst)?;
    sums.into_iter()
        .enumerate()
        .for_each(|(n, sum)| emitter.copy(sum, first.plus(n), Scalar::EXEC));
    Ok(())
}

#[inline(always)]
fn of_halves(a: u32, b: u32, c: f32, widen: impl Fn(u16) -> f32) -> f64 {
    let term = |at: u32| f64::from(widen((a >> at) as u16)) * f64::from(widen((b >> at) as u16));
    term(0) + term(16) + f64::from(c)
}

/// Bits 0 and 1 of `setting` make a source signed, and bit 2 saturates.
#[inline(always)]
fn of_either_sign<const BITS: u32>(a: u32, b: u32, c: i32, setting: u32) -> i32 {
    let [of_a, of_b] =
        [setting & 1, setting >> 1 & 1].map(|is_signed| (is_signed << (BITS - 1)) as i32);
    let part = |dword, index, sign: i32| (part::<BITS, false>(dword, index) as i32 ^ sign) - sign;
    let sum = (0..32 / BITS).map(|n| part(a, n, of_a) * part(b, n, of_b)).sum();
    if setting & 4 != 0 { c.saturating_add(sum) } else { c.wrapping_add(sum) }
}

#[inline(always)]
fn part<const BITS: u32, const SIGNED: bool>(dword: u32, index: u32) -> i64 {
    let at_top = dword << (32 - BITS * (index + 1));
    if SIGNED { (at_top as i32 >> (32 - BITS)).into() } else { (at_top >> (32 - BITS)).into() }
}

#[inline(always)]
fn dot<const BITS: u32, const SIGNED: bool>(a: u32, b: u32, c: u32) -> i64 {
    let mut sum = part::<32, SIGNED>(c, 0);
    for index in 0..32 / BITS {
        sum += part::<BITS, SIGNED>(a, index) * part::<BITS, SIGNED>(b, index);
    }
    sum
}

#[inline(always)]
fn wrapping<const BITS: u32, const SIGNED: bool>(a: u32, b: u32, c: u32) -> u32 {
    dot::<BITS, SIGNED>(a, b, c) as u32
}

#[inline(never)]
fn clamped<const BITS: u32, const SIGNED: bool>(a: u32, b: u32, c: u32) -> u32 {
    let (min, max) = if SIGNED { (i32::MIN.into(), i32::MAX.into()) } else { (0, u32::MAX.into()) };
    dot::<BITS, SIGNED>(a, b, c).clamp(min, max) as u32
}

fn distance<const BITS: u32>(a: u32, b: u32) -> u32 {
    (0..32 / BITS)
        .map(|n| part::<BITS, false>(a, n).abs_diff(part::<BITS, false>(b, n)) as u32)
        .sum()
}

/// Leaves out the bytes that are zero in `b`.
fn masked_distance(a: u32, b: u32) -> u32 {
    let counted = u32::from_le_bytes(b.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff }));
    distance::<8>(a & counted, b)
}

/// Four 16-bit sums, with `a` moved along by a byte for each.
#[inline(never)]
fn sliding(a: u64, b: u32, c: u64, distance: fn(u32, u32) -> u32) -> u64 {
    let sum =
        |n: u32| (distance((a >> (8 * n)) as u32, b) as u16).wrapping_add((c >> (16 * n)) as u16);
    (0..4).map(|n| u64::from(sum(n)) << (16 * n)).sum()
}
