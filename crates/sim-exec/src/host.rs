//! The host processor: its vector instructions, chosen at run time, and its float controls.

use std::arch::asm;
use std::arch::x86_64::*;

use crate::wave::{LANES, Row};

/// Which of the host's vector instructions the interpreter uses. Results are the same with all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd {
    avx2: bool,
}

impl Simd {
    /// Only what every x86-64 processor has.
    pub const BASELINE: Simd = Simd { avx2: false };

    /// The best that this processor has.
    pub fn detect() -> Self {
        Simd { avx2: is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") }
    }

    /// Whether AVX2 and FMA may be used.
    pub(crate) fn has_avx2(self) -> bool {
        self.avx2
    }
}

/// Defines a method of [`Simd`] from a portable body and an AVX2 function with the same parameters.
macro_rules! row_operation {
    ($(#[$doc:meta])* fn $name:ident($($arg:ident: $ty:ty),*) $(-> $ret:ty)? $portable:block) => {
        impl Simd {
            $(#[$doc])*
            #[inline(always)]
            pub(crate) fn $name(self, $($arg: $ty),*) $(-> $ret)? {
                #[inline(never)]
                fn portable($($arg: $ty),*) $(-> $ret)? $portable

                if self.avx2 {
                    // SAFETY: `avx2` is set only by `detect`, which found the instructions.
                    unsafe { avx2::$name($($arg),*) }
                } else {
                    portable($($arg),*)
                }
            }
        }
    };
}

row_operation! {
    /// Puts `value` in every lane.
    fn fill(row: &mut Row, value: u32) {
        row.0.fill(value);
    }
}

row_operation! {
    /// Gives the lanes of `new` that are outside `mask` their `old` values.
    fn keep_inactive(new: &mut Row, old: &Row, mask: u64) {
        crate::wave::lanes_of(!mask).for_each(|lane| new[lane] = old[lane]);
    }
}

row_operation! {
    /// Sets the lanes in `mask` to all ones and the others to zero.
    fn expand(row: &mut Row, mask: u64) {
        (0..LANES).for_each(|lane| row[lane] = ((mask >> lane & 1) as u32).wrapping_neg());
    }
}

row_operation! {
    /// The lanes that hold `value`.
    fn lanes_equal(row: &Row, value: u32) -> u64 {
        (0..LANES).map(|lane| u64::from(row[lane] == value) << lane).sum()
    }
}

pub(crate) mod avx2 {
    use super::*;

    /// The lanes of one host vector.
    pub const WIDTH: usize = 8;
    /// The host vectors in a row.
    pub const CHUNKS: usize = LANES / WIDTH;

    #[inline(always)]
    pub fn chunks(row: &Row) -> &[__m256i; CHUNKS] {
        // SAFETY: the sizes are equal, a row is more strictly aligned, and all bits are valid.
        unsafe { &*std::ptr::from_ref(row).cast() }
    }

    #[inline(always)]
    pub fn chunks_mut(row: &mut Row) -> &mut [__m256i; CHUNKS] {
        // SAFETY: as in `chunks`.
        unsafe { &mut *std::ptr::from_mut(row).cast() }
    }

    /// All ones in the lanes of a chunk that `mask` holds.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn selector(mask: u64, chunk: usize) -> __m256i {
        let half = _mm256_set1_epi32((mask >> (chunk / 4 * 32)) as i32);
        let bit = |lane: usize| 1 << (chunk % 4 * WIDTH + lane);
        let bits =
            _mm256_setr_epi32(bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6), bit(7));
        _mm256_cmpeq_epi32(_mm256_and_si256(half, bits), bits)
    }

    #[target_feature(enable = "avx2")]
    pub fn fill(row: &mut Row, value: u32) {
        *chunks_mut(row) = [_mm256_set1_epi32(value as i32); CHUNKS];
    }

    #[target_feature(enable = "avx2")]
    pub fn keep_inactive(new: &mut Row, old: &Row, mask: u64) {
        for (chunk, (new, &old)) in chunks_mut(new).iter_mut().zip(chunks(old)).enumerate() {
            *new = _mm256_blendv_epi8(old, *new, selector(mask, chunk));
        }
    }

    #[target_feature(enable = "avx2")]
    pub fn expand(row: &mut Row, mask: u64) {
        for (chunk, lanes) in chunks_mut(row).iter_mut().enumerate() {
            *lanes = selector(mask, chunk);
        }
    }

    #[target_feature(enable = "avx2")]
    pub fn lanes_equal(row: &Row, value: u32) -> u64 {
        let equal =
            |at: usize| _mm256_cmpeq_epi32(chunks(row)[at], _mm256_set1_epi32(value as i32));
        let half = |at: usize| {
            let bytes = _mm256_packs_epi16(
                _mm256_packs_epi32(equal(at), equal(at + 1)),
                _mm256_packs_epi32(equal(at + 2), equal(at + 3)),
            );
            // Packing works within each 128 bits, which interleaves groups of four lanes.
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            u64::from(_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order)) as u32)
        };
        half(0) | half(4) << 32
    }
}

/// Gives this thread IEEE arithmetic while it lives. A workload linked with `-ffast-math` flushes
/// denormals on the host, and its threads inherit that.
pub(crate) struct IeeeArithmetic {
    saved: u32,
}

impl IeeeArithmetic {
    /// Round to nearest, keep denormals, mask every exception.
    const DEFAULT_MXCSR: u32 = 0x1f80;

    pub fn enter() -> Self {
        let mut saved = 0;
        // SAFETY: writes four bytes to `saved`, and sets the controls that Rust code assumes.
        unsafe {
            asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut saved, in(reg) &Self::DEFAULT_MXCSR)
        };
        IeeeArithmetic { saved }
    }
}

impl Drop for IeeeArithmetic {
    fn drop(&mut self) {
        // SAFETY: puts back the controls that the caller ran with.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &self.saved) };
    }
}
