//! Rounding up, down and towards zero. The host stays at nearest: a result is moved by one step if
//! the exact one lies on its other side.
//!
//! Rounding twice in one direction equals rounding once, so every format goes through an f64.

use rocspec_isa::Opcode;

use super::float::{decompose, scale_f64};
use super::kernel::{Kernel, kernel};
use super::number::{Float, f16_to_f32, f32_to_f16};
use crate::step::{Lowered, Unimplemented};

/// MODE's numbers for the directions. The fourth is towards zero.
pub const NEAREST: u32 = 0;
const UP: u32 = 1;
const DOWN: u32 = 2;
pub const TOWARDS_ZERO: u32 = 3;

/// A kernel that takes the direction last, or `None` for an operation that is the same in all.
pub fn kernel_of(opcode: Opcode) -> Lowered<Option<&'static Kernel>> {
    use Opcode::*;
    Ok(Some(match opcode {
        VAddF32 | VAddF16 | VPkAddF32 | VPkAddF16 => {
            kernel(|a: f32, b: f32, to: u32| fma32(a, 1.0, b, to))
        }
        VSubF32 | VSubF16 => kernel(|a: f32, b: f32, to: u32| fma32(b, -1.0, a, to)),
        VSubrevF32 | VSubrevF16 => kernel(|a: f32, b: f32, to: u32| fma32(a, -1.0, b, to)),
        VMulF32 | VMulF16 | VPkMulF32 | VPkMulF16 => {
            kernel(|a: f32, b: f32, to: u32| to_f32(f64::from(a) * f64::from(b), to))
        }
        VFmaF32 | VFmacF32 | VFmamkF32 | VFmaakF32 | VPkFmaF32 | VFmaMixF32 | VFmaMixloF16
        | VFmaMixhiF16 | VFmaF16 | VFmacF16 | VFmamkF16 | VFmaakF16 | VFmaLegacyF16 | VPkFmaF16
        | VPkFmacF16 => kernel(fma32),
        VAddF64 => kernel(|a: f64, b: f64, to: u32| fma64(a, 1.0, b, to)),
        VMulF64 => kernel(|a: f64, b: f64, to: u32| fma64(a, b, 0f64.copysign(a * b), to)),
        VFmaF64 | VFmacF64 => kernel(fma64),
        VLdexpF32 => kernel(|a: f32, n: i32, to: u32| {
            to_f32(f64::from(a) * f64::power_of_two(n.clamp(-400, 400)), to)
        }),
        VCvtF32F64 => kernel(to_f32),
        VCvtF32I32 => kernel(|a: i32, to: u32| to_f32(a.into(), to)),
        VCvtF32U32 => kernel(|a: u32, to: u32| to_f32(a.into(), to)),
        // Refusing is better than a result that is nearly right.
        _ if ["v_div_", "v_mad", "v_mac", "v_fma", "v_mul", "v_ldexp_f64"]
            .iter()
            .any(|family| opcode.mnemonic().starts_with(family)) =>
        {
            return Err(Unimplemented);
        }
        _ => return Ok(None),
    }))
}

/// What to add to the bits of `nearest`. `error` has the sign of the exact result less `nearest`.
fn correction(nearest: f64, error: f64, direction: u32) -> i8 {
    let outwards = if nearest.is_sign_negative() { DOWN } else { UP };
    match error * 1f64.copysign(nearest) {
        beyond if beyond > 0.0 && direction == outwards => 1,
        beyond if beyond < 0.0 && direction != outwards => -1,
        _ => 0,
    }
}

#[inline(never)]
pub fn to_f16(value: f32, direction: u32) -> u16 {
    let bits = f32_to_f16(value);
    let nearest = f64::from(f16_to_f32(bits));
    bits.wrapping_add_signed(correction(nearest, f64::from(value) - nearest, direction).into())
}

#[inline(never)]
pub fn to_f32(value: f64, direction: u32) -> f32 {
    let nearest = value as f32;
    let step = correction(nearest.into(), value - f64::from(nearest), direction);
    f32::from_bits(nearest.to_bits().wrapping_add_signed(step.into()))
}

#[inline(never)]
pub fn fma32(a: f32, b: f32, c: f32, direction: u32) -> f32 {
    to_f32(fma64(a.into(), b.into(), c.into(), direction), direction)
}

#[inline(never)]
fn fma64(a: f64, b: f64, c: f64, direction: u32) -> f64 {
    if direction == DOWN {
        // This also gives the -0 that a sum which cancels has in this direction alone.
        return -fma64(-a, b, -c, UP);
    }
    let nearest = a.mul_add(b, c);
    if a == 0.0 || b == 0.0 || !(a.is_finite() && b.is_finite() && c.is_finite()) {
        return nearest;
    }
    let error = if nearest.is_finite() { fma_error(a, b, c, nearest) } else { -nearest };
    f64::from_bits(
        nearest.to_bits().wrapping_add_signed(correction(nearest, error, direction).into()),
    )
}

/// A number with the sign of `a * b + c - nearest`.
fn fma_error(a: f64, b: f64, c: f64, nearest: f64) -> f64 {
    /// A term this many bits below another matters only by its sign.
    const FAR: i32 = 200;
    // With the product scaled to about 1, no term below can overflow or underflow.
    let ((a, of_a), (b, of_b), (c, of_c)) = (decompose(a), decompose(b), decompose(c));
    let (product, lead) = (a * b, of_c - of_a - of_b);
    if c != 0.0 && lead > FAR {
        return product;
    }
    let mut terms = [
        a.mul_add(b, -product),
        product,
        scale_f64(c, lead.max(-FAR)),
        scale_f64(-nearest, -of_a - of_b),
    ];
    // Exact additions leave terms that do not overlap, from the smallest to the largest.
    for new in 2..terms.len() {
        for old in 0..new {
            let (x, y) = (terms[new], terms[old]);
            let (sum, part_of_y) = (x + y, x + y - x);
            (terms[new], terms[old]) = (sum, (x - (sum - part_of_y)) + (y - part_of_y));
        }
    }
    terms.into_iter().rfind(|&term| term != 0.0).unwrap_or(0.0)
}

#[cfg(test)]
mod tests {
    use std::arch::asm;

    use super::*;

    /// The host's own instruction, with its rounding control set for just that long.
    fn on_host(a: f64, b: f64, mut c: f64, direction: u32) -> f64 {
        let controls = [0x1f80u32 | [0, 2, 1, 3][direction as usize] << 13, 0x1f80];
        // SAFETY: the caller has found FMA, and the default controls are back when the block ends.
        unsafe {
            asm!("ldmxcsr [{0}]", "vfmadd231sd {1}, {2}, {3}", "ldmxcsr [{0} + 4]",
                in(reg) &controls, inout(xmm_reg) c, in(xmm_reg) a, in(xmm_reg) b);
        }
        c
    }

    #[test]
    fn fused_sums_round_as_the_hosts_do() {
        assert!(is_x86_feature_detected!("fma"), "this test needs a host with FMA");
        let sizes = [
            0.0,
            5e-324,
            3e-310,
            1e-160,
            1e-17,
            0.1,
            1.0,
            3.0,
            10.0,
            1e160,
            f64::MAX,
            f64::INFINITY,
        ];
        let values = || sizes.into_iter().flat_map(|size| [size, -size]);
        for (a, b) in values().flat_map(|a| values().map(move |b| (a, b))) {
            for (c, to) in values().chain([-a * b]).flat_map(|c| (1..4).map(move |to| (c, to))) {
                let (found, expected) = (fma64(a, b, c, to), on_host(a, b, c, to));
                let agree =
                    found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
                assert!(agree, "{a:e} * {b:e} + {c:e} in mode {to}: {found:e}, not {expected:e}");
            }
        }
    }
}
