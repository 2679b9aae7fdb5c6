//! Floating-point formats: what f32 and f64 have in common, and the 16-bit ones as bits.
//!
//! The functions here are inlined into kernels, and are written so that those vectorise.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::kernel::Lane;

pub trait Float:
    Lane
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const FRACTION_BITS: i32;
    const BIAS: i32;
    const ZERO: Self;
    const ONE: Self;
    const INFINITY: Self;
    const NAN: Self;
    const MIN_NORMAL: Self;

    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn fma(self, b: Self, c: Self) -> Self;
    fn is_nan(self) -> bool;
    fn is_negative(self) -> bool;

    /// The biased exponent: 0 for zeros and denormals.
    #[inline(always)]
    fn exponent(self) -> i32 {
        (self.abs().to_raw() >> Self::FRACTION_BITS) as i32
    }

    /// 2^`n`, for an `n` in the normal range.
    #[inline(always)]
    fn power_of_two(n: i32) -> Self {
        Self::from_raw(((n + Self::BIAS) as u64) << Self::FRACTION_BITS)
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }

    #[inline(always)]
    fn quieted(self) -> Self {
        Self::from_raw(self.to_raw() | 1 << (Self::FRACTION_BITS - 1))
    }

    #[inline(always)]
    fn is_signalling(self) -> bool {
        self.is_nan() & (self.to_raw() >> (Self::FRACTION_BITS - 1) & 1 == 0)
    }

    /// A denormal becomes a zero of its sign.
    #[inline(always)]
    fn flushed(self) -> Self {
        if self.abs() < Self::MIN_NORMAL { Self::ZERO.copysign(self) } else { self }
    }

    /// Limited to 0..=1, with 0 for a NaN.
    #[inline(always)]
    fn saturated(self) -> Self {
        let positive = if self > Self::ZERO { self } else { Self::ZERO };
        if positive < Self::ONE { positive } else { Self::ONE }
    }

    /// IEEE 754's `minNum`, with -0 below +0.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        let is_first = (self < other) | (self == other) & self.is_negative();
        number_unless_signalling(self, other, is_first)
    }

    /// IEEE 754's `maxNum`, with +0 above -0.
    #[inline(always)]
    fn greatest(self, other: Self) -> Self {
        let is_first = (self > other) | (self == other) & other.is_negative();
        number_unless_signalling(self, other, is_first)
    }
}

#[inline(always)]
fn number_unless_signalling<T: Float>(a: T, b: T, is_first: bool) -> T {
    let number = if is_first | b.is_nan() { a } else { b };
    let number = if b.is_signalling() { b.quieted() } else { number };
    if a.is_signalling() { a.quieted() } else { number }
}

macro_rules! float {
    ($($ty:ident)*) => {$(
        impl Float for $ty {
            const FRACTION_BITS: i32 = $ty::MANTISSA_DIGITS as i32 - 1;
            const BIAS: i32 = $ty::MAX_EXP - 1;
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = $ty::INFINITY;
            const NAN: Self = $ty::NAN;
            const MIN_NORMAL: Self = $ty::MIN_POSITIVE;

            #[inline(always)]
            fn abs(self) -> Self {
                $ty::abs(self)
            }

            #[inline(always)]
            fn floor(self) -> Self {
                $ty::floor(self)
            }

            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                $ty::copysign(self, sign)
            }

            #[inline(always)]
            fn fma(self, b: Self, c: Self) -> Self {
                self.mul_add(b, c)
            }

            #[inline(always)]
            fn is_nan(self) -> bool {
                $ty::is_nan(self)
            }

            #[inline(always)]
            fn is_negative(self) -> bool {
                self.is_sign_negative()
            }
        }
    )*};
}

float!(f32 f64);

/// How many more fraction bits an f32 has than an f16.
const EXTRA_BITS: u32 = 13;
/// The difference of the two biases, in the place of an f32's exponent.
const REBIAS: u32 = (127 - 15) << 23;
const F16_INFINITY: u32 = 0x7c00;
pub const F16_MIN_NORMAL: f32 = 1.0 / 16384.0;

#[inline(always)]
pub fn f16_to_f32(half: u16) -> f32 {
    let magnitude = u32::from(half & 0x7fff);
    let bits = match magnitude {
        0..0x400 => (magnitude as i32 as f32 * f32::power_of_two(-24)).to_bits(),
        F16_INFINITY.. => magnitude << EXTRA_BITS | f32::INFINITY.to_bits(),
        _ => (magnitude << EXTRA_BITS) + REBIAS,
    };
    f32::from_bits(u32::from(half & 0x8000) << 16 | bits)
}

/// Rounds to nearest, ties to even.
#[inline(always)]
pub fn f32_to_f16(value: f32) -> u16 {
    let magnitude = value.abs().to_bits();
    let half = if value.is_nan() {
        F16_INFINITY | 0x200 | magnitude >> EXTRA_BITS & 0x3ff
    } else if value.abs() < F16_MIN_NORMAL {
        // Next to 0.5, an f32 has the spacing of the f16 denormals, so the addition rounds.
        (value.abs() + 0.5).to_bits() - 0.5f32.to_bits()
    } else {
        round_off(magnitude - REBIAS, EXTRA_BITS).min(F16_INFINITY)
    };
    (value.to_bits() >> 16 & 0x8000 | half) as u16
}

/// A denormal becomes a zero of its sign.
#[inline(always)]
pub fn flushed_f16(half: u16) -> u16 {
    if u32::from(half) & F16_INFINITY == 0 { half & 0x8000 } else { half }
}

/// An inexact result gets an odd last bit, so that narrowing it further rounds only once.
pub fn to_odd_f32(value: f64) -> f32 {
    let nearest = value as f32;
    let (found, exact) = (f64::from(nearest).abs(), value.abs());
    let is_inexact = found != exact && !value.is_nan();
    f32::from_bits((nearest.to_bits() - u32::from(found > exact)) | u32::from(is_inexact))
}

#[inline(always)]
pub fn bf16_to_f32(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

/// Rounds to nearest, ties to even.
pub fn f32_to_bf16(value: f32) -> u16 {
    (if value.is_nan() { value.quieted().to_bits() >> 16 } else { round_off(value.to_bits(), 16) })
        as u16
}

#[inline(always)]
fn round_off(bits: u32, count: u32) -> u32 {
    (bits + (1 << (count - 1)) - 1 + (bits >> count & 1)) >> count
}

#[cfg(test)]
mod tests {
    use half::{bf16, f16};

    use super::*;

    #[test]
    fn every_half_converts_as_the_half_crate_does() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
            let wide = f16_to_f32(bits).to_bits();
            assert_eq!(wide, f16::from_bits(bits).to_f32().to_bits());
            // The value itself, and both sides of the ties of f16 and of bf16.
            for above in [0, 0xfff, 0x1000, 0x1001, 0x7fff, 0x8000, 0x8001] {
                let value = f32::from_bits(wide + above);
                assert_eq!(f32_to_f16(value), f16::from_f32(value).to_bits(), "{value:e}");
                assert_eq!(f32_to_bf16(value), bf16::from_f32(value).to_bits(), "{value:e}");
            }
        }
    }
}
