//! Sums over the parts of a dword: dot products, absolute differences and averages.

use rocspec_isa::Opcode;

use super::kernel::{Kernel, kernel};
use super::number::f16_to_f32;

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VDot2F32F16 | VDot2cF32F16 => kernel(|a: u32, b: u32, c: f32| {
            let term =
                |at: u32| f64::from(f16_to_f32((a >> at) as u16) * f16_to_f32((b >> at) as u16));
            (term(0) + term(16) + f64::from(c)) as f32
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
        VMsadU8 => kernel(|a: u32, b: u32, c: u32| {
            let counted =
                u32::from_le_bytes(b.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff }));
            distance::<8>(a & counted, b).wrapping_add(c)
        }),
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
        _ => return None,
    })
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
