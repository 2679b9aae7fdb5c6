//! Floating-point arithmetic, and the pieces that the device's math library is built from.
//!
//! f16 operands are widened for an f32 kernel, and its result is rounded once more. For the basic
//! operations that equals rounding once. A packed opcode has the kernel of one element.

use std::f64::consts::TAU;

use rocspec_isa::Opcode;

use super::kernel::{Kernel, kernel};
use super::number::{Float, f16_to_f32, f32_to_f16, flushed_f16};

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VAddF32 | VAddF16 | VPkAddF32 | VPkAddF16 => kernel(|a: f32, b: f32| a + b),
        VSubF32 | VSubF16 => kernel(|a: f32, b: f32| a - b),
        VSubrevF32 | VSubrevF16 => kernel(|a: f32, b: f32| b - a),
        VMulF32 | VMulF16 | VPkMulF32 | VPkMulF16 => kernel(|a: f32, b: f32| a * b),
        VMulLegacyF32 => kernel(|a: f32, b: f32| if a == 0.0 || b == 0.0 { 0.0 } else { a * b }),
        VFmaF32 | VFmacF32 | VFmamkF32 | VFmaakF32 | VPkFmaF32 | VFmaMixF32 | VFmaMixloF16
        | VFmaMixhiF16 => kernel(f32::fma),
        VFmaF16 | VFmacF16 | VFmamkF16 | VFmaakF16 | VFmaLegacyF16 | VPkFmaF16 | VPkFmacF16 => {
            kernel(fma_for_f16)
        }
        VFmaDx9ZeroF32 | VFmacDx9ZeroF32 => {
            kernel(|a: f32, b: f32, c: f32| if a == 0.0 || b == 0.0 { c } else { a.fma(b, c) })
        }
        VMullitF32 => kernel(|a: f32, b: f32, c: f32| match b > f32::MIN && c > 0.0 {
            true if a == 0.0 || b == 0.0 => 0.0,
            true => a * b,
            false => f32::MIN,
        }),
        VMadF32 | VMacF32 | VMadmkF32 | VMadakF32 => kernel(|a: f32, b: f32, c: f32| {
            ((a.flushed() * b.flushed()).flushed() + c.flushed()).flushed()
        }),
        VMadLegacyF32 => kernel(|a: f32, b: f32, c: f32| {
            let (a, b) = (a.flushed(), b.flushed());
            let product = if a == 0.0 || b == 0.0 { 0.0 } else { (a * b).flushed() };
            (product + c.flushed()).flushed()
        }),
        VMadF16 | VMadLegacyF16 | VMacF16 | VMadmkF16 | VMadakF16 => {
            kernel(|a: f32, b: f32, c: f32| {
                as_flushed_f16(
                    as_flushed_f16(as_flushed_f16(a) * as_flushed_f16(b)) + as_flushed_f16(c),
                )
            })
        }
        VAddF64 => kernel(|a: f64, b: f64| a + b),
        VMulF64 => kernel(|a: f64, b: f64| a * b),
        VFmaF64 | VFmacF64 => kernel(f64::fma),

        VTruncF32 | VTruncF16 => kernel(f32::trunc),
        VCeilF32 | VCeilF16 => kernel(f32::ceil),
        VFloorF32 | VFloorF16 => kernel(f32::floor),
        VRndneF32 | VRndneF16 => kernel(f32::round_ties_even),
        VTruncF64 => kernel(f64::trunc),
        VCeilF64 => kernel(f64::ceil),
        VFloorF64 => kernel(f64::floor),
        VRndneF64 => kernel(f64::round_ties_even),
        VFractF16 => kernel(|a: f32| fraction(a, f16_to_f32(0x3bff))),
        VFractF32 => kernel(|a: f32| fraction(a, 1f32.next_down())),
        VFractF64 => kernel(|a: f64| fraction(a, 1f64.next_down())),

        VFrexpMantF32 | VFrexpMantF16 => kernel(|a: f32| decompose(a).0),
        VFrexpMantF64 => kernel(|a: f64| decompose(a).0),
        VFrexpExpI16F16 => kernel(|a: f32| decompose(a).1 as i16),
        VFrexpExpI32F32 => kernel(|a: f32| decompose(a).1),
        VFrexpExpI32F64 => kernel(|a: f64| decompose(a).1),
        VLdexpF16 => kernel(|a: f32, n: i16| scale_f32(a, n.into())),
        VLdexpF32 => kernel(scale_f32),
        VLdexpF64 => kernel(scale_f64),

        // The chip's f32 approximations know no denormals, whatever the mode. They are good to one
        // unit in the last place, so the host's exact results can differ from a card's by that.
        VRcpF32 | VRcpIflagF32 | VRcpF16 | VSRcpF32 | VSRcpF16 => {
            kernel(|a: f32| a.flushed().recip().flushed())
        }
        VRsqF32 | VRsqF16 | VSRsqF32 | VSRsqF16 => {
            kernel(|a: f32| f64::from(a.flushed()).sqrt().recip() as f32)
        }
        VSqrtF32 | VSqrtF16 | VSSqrtF32 | VSSqrtF16 => kernel(|a: f32| a.flushed().sqrt()),
        VExpF32 | VExpF16 | VExpLegacyF32 | VSExpF32 | VSExpF16 => {
            kernel(|a: f32| a.exp2().flushed())
        }
        VLogF32 | VLogF16 | VLogLegacyF32 | VSLogF32 | VSLogF16 => {
            kernel(|a: f32| a.flushed().log2())
        }
        VSinF32 | VSinF16 => kernel(|turns: f32| sine(within_half_a_turn(turns))),
        VCosF32 | VCosF16 => kernel(|turns: f32| sine(0.25 - within_half_a_turn(turns).abs())),
        VRcpF64 => kernel(f64::recip),
        VRsqF64 => kernel(|a: f64| a.sqrt().recip()),
        VSqrtF64 => kernel(f64::sqrt),
        VTrigPreopF64 => kernel(two_over_pi_segment),
        _ => return None,
    })
}

/// An inexact sum gets an odd last bit, so that narrowing it to f16 rounds as the exact one would.
#[inline(always)]
pub fn fma_for_f16(a: f32, b: f32, c: f32) -> f32 {
    // The product of two f16 is exact in an f32, and so is the error of a sum.
    let product = a * b;
    let sum = product + c;
    let part_of_c = sum - product;
    let error = (product - (sum - part_of_c)) + (c - part_of_c);
    let towards_zero = u32::from(error.is_negative() != sum.is_negative());
    if error.abs() > 0.0 {
        f32::from_bits(sum.to_bits().wrapping_sub(towards_zero) | 1)
    } else {
        sum
    }
}

fn as_flushed_f16(value: f32) -> f32 {
    f16_to_f32(flushed_f16(f32_to_f16(value)))
}

#[inline(always)]
fn fraction<T: Float>(value: T, below_one: T) -> T {
    let fraction = value - value.floor();
    if fraction > below_one { below_one } else { fraction }
}

/// A mantissa of magnitude 0.5 to 1 and its exponent. Zeros, infinities and NaNs have exponent 0.
#[inline(always)]
pub fn decompose<T: Float>(value: T) -> (T, i32) {
    if value == T::ZERO || !value.is_finite() {
        return (value, 0);
    }
    let shift = if value.exponent() == 0 { T::FRACTION_BITS } else { 0 };
    let normal = value * T::power_of_two(shift);
    let fraction = normal.to_raw() & ((1 << T::FRACTION_BITS) - 1);
    let mantissa = T::from_raw(T::power_of_two(-1).to_raw() | fraction);
    (mantissa.copysign(value), normal.exponent() - T::BIAS + 1 - shift)
}

#[inline(always)]
fn scale_f32(value: f32, n: i32) -> f32 {
    (f64::from(value) * f64::power_of_two(n.clamp(-400, 400))) as f32
}

#[inline(always)]
pub fn scale_f64(value: f64, n: i32) -> f64 {
    // The first product is exact, so a denormal result is rounded only once.
    let (mantissa, exponent) = decompose(value);
    let exponent = exponent.saturating_add(n).clamp(-1100, 1100);
    mantissa * f64::power_of_two(exponent / 2) * f64::power_of_two(exponent - exponent / 2)
}

fn within_half_a_turn(turns: f32) -> f64 {
    let turns = f64::from(turns);
    if turns.abs() <= 0.5 { turns } else { turns - turns.round_ties_even() }
}

/// Mirrors the angle into a quarter turn first, so that half a turn gives exactly zero.
fn sine(turns: f64) -> f32 {
    let mirrored = if turns.abs() > 0.25 { 0.5f64.copysign(turns) - turns } else { turns };
    (mirrored * TAU).sin() as f32
}

/// The 1,201 bits of 2/pi after the point that the chip holds.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];

/// 53 bits of 2/pi for reducing `angle`, without those whose product with it is whole turns.
fn two_over_pi_segment(angle: f64, segment: u32) -> f64 {
    let skipped = 53 * (segment & 31) as i32 + (angle.exponent() - 1077).max(0);
    let word = |index: i32| u128::from(TWO_OVER_PI.get(index as usize).copied().unwrap_or(0));
    let window = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64);
    // The library scales the largest angles down by as much, which keeps these bits normal.
    let lift = if angle.exponent() >= 1968 { 128 } else { 0 };
    scale_f64((window >> (128 - 53)) as u64 as f64, lift - 53 - skipped)
}
