//! The three instructions around the Newton-Raphson steps of an IEEE division.
//!
//! `v_div_scale` moves the operands away from the ends of the range, `v_div_fmas` takes the last
//! step and undoes that, and `v_div_fixup` handles special operands. The manual's description of
//! them does not give IEEE quotients; these rules do, and the tests hold them to it. The
//! thresholds are those that AMD's simulator, rocjitsu, reports from gfx1100 and gfx1201 cards.

use rocspec_isa::Opcode;

use super::kernel::{Kernel, kernel};
use super::number::Float;

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VDivScaleF32 => kernel(scale::<f32>),
        VDivScaleF64 => kernel(scale::<f64>),
        VDivFmasF32 => kernel(last_step::<f32>),
        VDivFmasF64 => kernel(last_step::<f64>),
        VDivFixupF32 | VDivFixupF16 | VDivFixupLegacyF16 => kernel(fix_up::<f32>),
        VDivFixupF64 => kernel(fix_up::<f64>),
        _ => return None,
    })
}

trait Divisible: Float {
    /// The power of two that operands are scaled by.
    const SCALE: i32;
    /// The difference of exponents from which a quotient counts as huge, or as tiny.
    const HUGE: i32;
}

impl Divisible for f32 {
    const SCALE: i32 = 64;
    const HUGE: i32 = 96;
}

impl Divisible for f64 {
    const SCALE: i32 = 128;
    const HUGE: i32 = 768;
}

/// `value` is one of the other two. The flag says that only one of them is scaled, and so the
/// quotient too.
#[inline(always)]
fn scale<T: Divisible>(value: T, denominator: T, numerator: T) -> (T, bool) {
    let (up, down) = (T::power_of_two(T::SCALE), T::power_of_two(-T::SCALE));
    let only = |operand: T, factor: T| (if value == operand { factor } else { T::ONE }, true);
    let distance = numerator.exponent() - denominator.exponent();
    let tiny_reciprocal = denominator.exponent() >= 2 * T::BIAS - 1;
    let tiny_quotient = distance <= -T::HUGE;
    let (factor, flag) = if distance >= T::HUGE {
        only(denominator, up)
    } else if denominator.exponent() == 0 {
        (up, false)
    } else if tiny_reciprocal {
        if tiny_quotient { only(denominator, down) } else { (down, false) }
    } else if tiny_quotient {
        only(numerator, up)
    } else {
        (if numerator.exponent() <= T::FRACTION_BITS + 1 { up } else { T::ONE }, false)
    };
    (if numerator == T::ZERO || denominator == T::ZERO { -T::NAN } else { value * factor }, flag)
}

/// `remainder * reciprocal + quotient`, scaled back if need be, and rounded once.
#[inline(always)]
fn last_step<T: Divisible>(remainder: T, reciprocal: T, quotient: T, is_scaled: bool) -> T {
    let (up, down) = (T::power_of_two(T::SCALE), T::power_of_two(-T::SCALE));
    let sum = remainder.fma(reciprocal, quotient);
    if !is_scaled {
        return sum;
    }
    if quotient.exponent() > T::BIAS {
        return sum * up;
    }
    // A denormal result is rounded a second time. That goes wrong only where the first rounding
    // landed on a tie, and then the first one's error tells which side is right.
    let lost = sum - sum * down * up;
    let error = remainder.fma(reciprocal, quotient - sum);
    let is_tie = lost.abs() == T::power_of_two(T::SCALE - T::BIAS - T::FRACTION_BITS);
    let is_beyond = error != T::ZERO && error.is_negative() == lost.is_negative();
    (if is_tie && is_beyond { sum + lost } else { sum }) * down
}

#[inline(always)]
fn fix_up<T: Float>(quotient: T, denominator: T, numerator: T) -> T {
    let (top, bottom) = (numerator.abs(), denominator.abs());
    let underflows = top.exponent() - bottom.exponent() < -(T::BIAS + T::FRACTION_BITS);
    let magnitude = if numerator.is_nan() {
        return numerator.quieted();
    } else if denominator.is_nan() {
        return denominator.quieted();
    } else if top == bottom && (top == T::ZERO || top == T::INFINITY) {
        return -T::NAN;
    } else if bottom == T::ZERO || top == T::INFINITY {
        T::INFINITY
    } else if bottom == T::INFINITY || top == T::ZERO || underflows {
        T::ZERO
    } else if quotient.is_finite() {
        quotient.abs()
    } else {
        T::INFINITY
    };
    if numerator.is_negative() == denominator.is_negative() { magnitude } else { -magnitude }
}
