//! Minima, maxima and medians of floats. The three families differ only in what a NaN does.

use rocspec_isa::{Arch, Opcode};

use super::kernel::{Kernel, kernel};
use super::number::Float;

pub fn kernel_of(opcode: Opcode, arch: Arch) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VMinimumF32 | VMinimumF16 | VPkMinimumF16 => kernel(minimum::<f32>),
        VMaximumF32 | VMaximumF16 | VPkMaximumF16 => kernel(maximum::<f32>),
        VMinimumF64 => kernel(minimum::<f64>),
        VMaximumF64 => kernel(maximum::<f64>),
        VMinimum3F32 | VMinimum3F16 => kernel(|a: f32, b: f32, c: f32| minimum(minimum(a, b), c)),
        VMaximum3F32 | VMaximum3F16 => kernel(|a: f32, b: f32, c: f32| maximum(maximum(a, b), c)),
        VMinimummaximumF32 | VMinimummaximumF16 => {
            kernel(|a: f32, b: f32, c: f32| maximum(minimum(a, b), c))
        }
        VMaximumminimumF32 | VMaximumminimumF16 => {
            kernel(|a: f32, b: f32, c: f32| minimum(maximum(a, b), c))
        }
        _ if arch == Arch::Gfx1201 => return of_numbers::<true>(opcode),
        _ => return of_numbers::<false>(opcode),
    })
}

/// These pass over a quiet NaN. gfx12's `_num` forms, the `LENIENT` ones, pass over any.
fn of_numbers<const LENIENT: bool>(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VMinF32 | VMinF16 | VPkMinF16 => kernel(min::<f32, LENIENT>),
        VMaxF32 | VMaxF16 | VPkMaxF16 => kernel(max::<f32, LENIENT>),
        VMinF64 => kernel(min::<f64, LENIENT>),
        VMaxF64 => kernel(max::<f64, LENIENT>),
        VMin3F32 | VMin3F16 => {
            kernel(|a: f32, b: f32, c: f32| min::<_, LENIENT>(min::<_, LENIENT>(a, b), c))
        }
        VMax3F32 | VMax3F16 => {
            kernel(|a: f32, b: f32, c: f32| max::<_, LENIENT>(max::<_, LENIENT>(a, b), c))
        }
        VMinmaxF32 | VMinmaxF16 => {
            kernel(|a: f32, b: f32, c: f32| max::<_, LENIENT>(min::<_, LENIENT>(a, b), c))
        }
        VMaxminF32 | VMaxminF16 => {
            kernel(|a: f32, b: f32, c: f32| min::<_, LENIENT>(max::<_, LENIENT>(a, b), c))
        }
        VMed3F32 | VMed3F16 => kernel(median::<LENIENT>),
        _ => return None,
    })
}

#[inline(always)]
fn min<T: Float, const LENIENT: bool>(a: T, b: T) -> T {
    if LENIENT { quiet(a).least(quiet(b)) } else { a.least(b) }
}

#[inline(always)]
fn max<T: Float, const LENIENT: bool>(a: T, b: T) -> T {
    if LENIENT { quiet(a).greatest(quiet(b)) } else { a.greatest(b) }
}

#[inline(always)]
pub fn quiet<T: Float>(value: T) -> T {
    if value.is_nan() { value.quieted() } else { value }
}

/// IEEE 754's `minimum`, which passes any NaN on.
#[inline(always)]
pub fn minimum<T: Float>(a: T, b: T) -> T {
    unless_nan(a, b, a.least(b))
}

#[inline(always)]
pub fn maximum<T: Float>(a: T, b: T) -> T {
    unless_nan(a, b, a.greatest(b))
}

/// A signalling NaN comes first, and `number` is that one already.
#[inline(always)]
fn unless_nan<T: Float>(a: T, b: T, number: T) -> T {
    let nan = if a.is_nan() { a } else { b };
    if nan.is_nan() & !a.is_signalling() & !b.is_signalling() { nan } else { number }
}

#[inline(always)]
fn median<const LENIENT: bool>(a: f32, b: f32, c: f32) -> f32 {
    let low = min::<_, LENIENT>(a, b);
    if a.is_nan() | b.is_nan() | c.is_nan() {
        min::<_, LENIENT>(low, c)
    } else {
        low.greatest(a.greatest(b).least(c))
    }
}
