//! Integer arithmetic, logic and moves. A packed opcode has the kernel of one element.

use rocspec_isa::Opcode;

use super::dataflow::identity;
use super::kernel::{Kernel, kernel};

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VMovB32 | VMovB16 | VAccvgprMovB32 | VAccvgprReadB32 | VAccvgprWriteB32 => identity(),
        VMovB64 => kernel(|a: u64| a),
        VCndmaskB32 | VCndmaskB16 => {
            kernel(|a: u32, b: u32, second: bool| if second { b } else { a })
        }

        VAddU32 | VAddI32 => kernel(u32::wrapping_add),
        VSubU32 | VSubI32 => kernel(u32::wrapping_sub),
        VSubrevU32 => kernel(|a: u32, b: u32| b.wrapping_sub(a)),
        VAddCoU32 => kernel(|a: u32, b: u32| add_with_carry(a, b, false)),
        VSubCoU32 => kernel(|a: u32, b: u32| subtract_with_borrow(a, b, false)),
        VSubrevCoU32 => kernel(|a: u32, b: u32| subtract_with_borrow(b, a, false)),
        VAddcCoU32 => kernel(add_with_carry),
        VSubbCoU32 => kernel(subtract_with_borrow),
        VSubbrevCoU32 => kernel(|a: u32, b: u32, borrow: bool| subtract_with_borrow(b, a, borrow)),
        VAdd3U32 => kernel(|a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c)),
        VXadU32 => kernel(|a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c)),
        VLshlAddU32 => kernel(|a: u32, shift: u32, c: u32| a.wrapping_shl(shift).wrapping_add(c)),
        VAddLshlU32 => kernel(|a: u32, b: u32, shift: u32| a.wrapping_add(b).wrapping_shl(shift)),
        VLshlAddU64 => kernel(shift_and_add),

        VMulLoU32 => kernel(u32::wrapping_mul),
        VMulHiU32 => kernel(|a: u32, b: u32| (product(a, b) >> 32) as u32),
        VMulHiI32 => kernel(|a: i32, b: i32| (signed_product(a, b) >> 32) as i32),
        VMulU32U24 => kernel(|a: u32, b: u32| u24(a).wrapping_mul(u24(b))),
        VMulI32I24 => kernel(|a: i32, b: i32| i24(a).wrapping_mul(i24(b))),
        VMulHiU32U24 => kernel(|a: u32, b: u32| (product(u24(a), u24(b)) >> 32) as u32),
        VMulHiI32I24 => kernel(|a: i32, b: i32| (signed_product(i24(a), i24(b)) >> 32) as i32),
        VMadU32U24 => kernel(|a: u32, b: u32, c: u32| u24(a).wrapping_mul(u24(b)).wrapping_add(c)),
        VMadI32I24 => kernel(|a: i32, b: i32, c: i32| i24(a).wrapping_mul(i24(b)).wrapping_add(c)),
        VMadU32U16 => kernel(|a: u16, b: u16, c: u32| c.wrapping_add(u32::from(a) * u32::from(b))),
        VMadI32I16 => kernel(|a: i16, b: i16, c: i32| c.wrapping_add(i32::from(a) * i32::from(b))),
        VMadU64U32 => kernel(|a: u32, b: u32, c: u64| {
            let sum = product(a, b).wrapping_add(c);
            (sum, sum < c)
        }),
        VMadI64I32 => kernel(|a: i32, b: i32, c: i64| {
            // The flag is bit 64 of the exact sum.
            let exact = i128::from(signed_product(a, b)) + i128::from(c);
            (exact as i64, exact < 0)
        }),

        VMinI32 => kernel(i32::min),
        VMinU32 => kernel(u32::min),
        VMaxI32 => kernel(i32::max),
        VMaxU32 => kernel(u32::max),
        VMin3I32 => kernel(min3::<i32>),
        VMin3U32 => kernel(min3::<u32>),
        VMax3I32 => kernel(max3::<i32>),
        VMax3U32 => kernel(max3::<u32>),
        VMinmaxI32 => kernel(|a: i32, b: i32, c: i32| a.min(b).max(c)),
        VMinmaxU32 => kernel(|a: u32, b: u32, c: u32| a.min(b).max(c)),
        VMaxminI32 => kernel(|a: i32, b: i32, c: i32| a.max(b).min(c)),
        VMaxminU32 => kernel(|a: u32, b: u32, c: u32| a.max(b).min(c)),
        VMed3I32 => kernel(median::<i32>),
        VMed3U32 => kernel(median::<u32>),

        VNotB32 | VNotB16 => kernel(|a: u32| !a),
        VAndB32 | VAndB16 => kernel(|a: u32, b: u32| a & b),
        VOrB32 | VOrB16 => kernel(|a: u32, b: u32| a | b),
        VXorB32 | VXorB16 => kernel(|a: u32, b: u32| a ^ b),
        VXnorB32 => kernel(|a: u32, b: u32| !(a ^ b)),
        VOr3B32 => kernel(|a: u32, b: u32, c: u32| a | b | c),
        VXor3B32 => kernel(|a: u32, b: u32, c: u32| a ^ b ^ c),
        VAndOrB32 => kernel(|a: u32, b: u32, c: u32| a & b | c),
        VBfiB32 => kernel(|mask: u32, b: u32, c: u32| mask & b | !mask & c),
        VLshlOrB32 => kernel(|a: u32, shift: u32, c: u32| a.wrapping_shl(shift) | c),
        VLshlrevB32 => kernel(|shift: u32, a: u32| a.wrapping_shl(shift)),
        VLshrrevB32 => kernel(|shift: u32, a: u32| a.wrapping_shr(shift)),
        VAshrrevI32 => kernel(|shift: u32, a: i32| a.wrapping_shr(shift)),
        VLshlrevB64 => kernel(shift_left),
        VLshrrevB64 => kernel(|shift: u32, a: u64| a.wrapping_shr(shift)),
        VAshrrevI64 => kernel(|shift: u32, a: i64| a.wrapping_shr(shift)),
        VAlignbitB32 => kernel(funnel_shift),
        VAlignbyteB32 => {
            kernel(|high: u32, low: u32, bytes: u32| funnel_shift(high, low, bytes << 3))
        }
        VBfmB32 => kernel(|width: u32, at: u32| ones(width).wrapping_shl(at)),
        VBfeU32 => kernel(|a: u32, at: u32, width: u32| a.wrapping_shr(at) & ones(width)),
        VBfeI32 => kernel(|a: i32, at: u32, width: u32| {
            let (field, sign) = (a.wrapping_shr(at) as u32 & ones(width), (ones(width) + 1) >> 1);
            (field ^ sign).wrapping_sub(sign)
        }),
        VPermB32 => kernel(permute_bytes),
        VPackB32F16 => kernel(|low: u16, high: u16| u32::from(high) << 16 | u32::from(low)),
        VBfrevB32 => kernel(u32::reverse_bits),
        VBcntU32B32 => kernel(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        VFfbhU32 => kernel(zeros_above),
        VFfbhI32 => kernel(|a: i32| zeros_above((a ^ a >> 31) as u32)),
        VFfblB32 => kernel(|a: u32| if a == 0 { u32::MAX } else { a.trailing_zeros() }),
        VMbcntLoU32B32 => kernel(|mask: u32, b: u32, lane: u32| {
            (mask & if lane < 32 { ones(lane) } else { u32::MAX }).count_ones().wrapping_add(b)
        }),
        VMbcntHiU32B32 => kernel(|mask: u32, b: u32, lane: u32| {
            (mask & if lane < 32 { 0 } else { ones(lane) }).count_ones().wrapping_add(b)
        }),

        VAddU16 | VAddI16 | VPkAddU16 | VPkAddI16 => kernel(u16::wrapping_add),
        VSubU16 | VSubI16 | VPkSubU16 | VPkSubI16 => kernel(u16::wrapping_sub),
        VSubrevU16 => kernel(|a: u16, b: u16| b.wrapping_sub(a)),
        VMulLoU16 | VPkMulLoU16 => kernel(u16::wrapping_mul),
        VMadU16 | VMadI16 | VMadLegacyU16 | VMadLegacyI16 | VPkMadU16 | VPkMadI16 => {
            kernel(|a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c))
        }
        VLshlrevB16 | VPkLshlrevB16 => kernel(|shift: u32, a: u16| a.wrapping_shl(shift)),
        VLshrrevB16 | VPkLshrrevB16 => kernel(|shift: u32, a: u16| a.wrapping_shr(shift)),
        VAshrrevI16 | VPkAshrrevI16 => kernel(|shift: u32, a: i16| a.wrapping_shr(shift)),
        VMinI16 | VPkMinI16 => kernel(i16::min),
        VMinU16 | VPkMinU16 => kernel(u16::min),
        VMaxI16 | VPkMaxI16 => kernel(i16::max),
        VMaxU16 | VPkMaxU16 => kernel(u16::max),
        VMin3I16 => kernel(min3::<i16>),
        VMin3U16 => kernel(min3::<u16>),
        VMax3I16 => kernel(max3::<i16>),
        VMax3U16 => kernel(max3::<u16>),
        VMed3I16 => kernel(median::<i16>),
        VMed3U16 => kernel(median::<u16>),
        _ => return None,
    })
}

/// The kernels for `clamp`.
pub fn saturating(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        VAddU32 => kernel(u32::saturating_add),
        VSubU32 => kernel(u32::saturating_sub),
        VSubrevU32 => kernel(|a: u32, b: u32| b.saturating_sub(a)),
        VAddI32 => kernel(i32::saturating_add),
        VSubI32 => kernel(i32::saturating_sub),
        VAddCoU32 => kernel(|a: u32, b: u32| (a.saturating_add(b), a > !b)),
        VSubCoU32 => kernel(|a: u32, b: u32| (a.saturating_sub(b), a < b)),
        VSubrevCoU32 => kernel(|a: u32, b: u32| (b.saturating_sub(a), b < a)),
        VMulU32U24 => kernel(|a: u32, b: u32| u24(a).saturating_mul(u24(b))),
        VMulI32I24 => kernel(|a: i32, b: i32| i24(a).saturating_mul(i24(b))),
        VMadU32U24 => {
            kernel(|a: u32, b: u32, c: u32| u24(a).saturating_mul(u24(b)).saturating_add(c))
        }
        VMadI32I24 => kernel(|a: i32, b: i32, c: i32| {
            (signed_product(i24(a), i24(b)) + i64::from(c)).clamp(i32::MIN.into(), i32::MAX.into())
                as i32
        }),
        VAddU16 | VPkAddU16 => kernel(u16::saturating_add),
        VSubU16 | VPkSubU16 => kernel(u16::saturating_sub),
        VSubrevU16 => kernel(|a: u16, b: u16| b.saturating_sub(a)),
        VAddI16 | VPkAddI16 => kernel(i16::saturating_add),
        VSubI16 | VPkSubI16 => kernel(i16::saturating_sub),
        VMadU16 | VMadLegacyU16 | VPkMadU16 => {
            kernel(|a: u16, b: u16, c: u16| a.saturating_mul(b).saturating_add(c))
        }
        VMadI16 | VMadLegacyI16 | VPkMadI16 => kernel(|a: i16, b: i16, c: i16| {
            (i32::from(a) * i32::from(b) + i32::from(c)).clamp(i16::MIN.into(), i16::MAX.into())
                as i16
        }),
        _ => return None,
    })
}

#[inline(always)]
fn add_with_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (sum < a) | carry & (sum == a))
}

#[inline(always)]
fn subtract_with_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | borrow & (a == b))
}

/// Scales most indices, on the halves as [`shift_and_add`] does.
#[inline(always)]
fn shift_left(shift: u32, a: u64) -> u64 {
    let (shift, low, high) = (shift & 63, a as u32, (a >> 32) as u32);
    let risen =
        low.unbounded_shr(32u32.wrapping_sub(shift)) | low.unbounded_shl(shift.wrapping_sub(32));
    u64::from(high.unbounded_shl(shift) | risen) << 32 | u64::from(low.unbounded_shl(shift))
}

/// Computes most addresses. It works on the halves, as the registers hold them, which spares the
/// shuffles of 64-bit lanes.
#[inline(always)]
fn shift_and_add(a: u64, shift: u32, c: u64) -> u64 {
    let (shift, a_low, a_high) = (shift & 7, a as u32, (a >> 32) as u32);
    let (low, carry) = add_with_carry(a_low << shift, c as u32, false);
    let high = (a_high << shift | a_low >> 1 >> (31 - shift)).wrapping_add((c >> 32) as u32);
    u64::from(high.wrapping_add(carry.into())) << 32 | u64::from(low)
}

#[inline(always)]
fn product(a: u32, b: u32) -> u64 {
    u64::from(a) * u64::from(b)
}

#[inline(always)]
fn signed_product(a: i32, b: i32) -> i64 {
    i64::from(a) * i64::from(b)
}

#[inline(always)]
fn u24(a: u32) -> u32 {
    a & 0xff_ffff
}

#[inline(always)]
fn i24(a: i32) -> i32 {
    a << 8 >> 8
}

/// As many ones as the low five bits of `width` say.
#[inline(always)]
fn ones(width: u32) -> u32 {
    !u32::MAX.wrapping_shl(width)
}

#[inline(always)]
fn zeros_above(a: u32) -> u32 {
    if a == 0 { u32::MAX } else { a.leading_zeros() }
}

#[inline(always)]
fn funnel_shift(high: u32, low: u32, shift: u32) -> u32 {
    low.wrapping_shr(shift) | (high << 1).wrapping_shl(!shift)
}

#[inline(always)]
fn min3<T: Ord>(a: T, b: T, c: T) -> T {
    a.min(b).min(c)
}

#[inline(always)]
fn max3<T: Ord>(a: T, b: T, c: T) -> T {
    a.max(b).max(c)
}

#[inline(always)]
fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let byte = |n: u32| (if n & 4 == 0 { low } else { high }) >> (8 * (n & 3)) & 0xff;
    let selected = |at: u32| match selectors >> at & 0xff {
        n @ 0..8 => byte(n),
        n @ 8..12 => (byte(2 * n + 1) >> 7) * 0xff,
        12 => 0,
        _ => 0xff,
    } << at;
    selected(0) | selected(8) | selected(16) | selected(24)
}
