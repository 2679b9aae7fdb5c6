//! Sixteen lanes in the host's vector registers, and the operations on rows that are made of them.

use std::arch::x86_64::*;
use std::array::from_fn;
use std::mem::transmute;

use crate::wave::{LANES, Row};

/// The lanes of a [`Vector`].
pub const CHUNK: usize = 16;
/// The vectors in a row.
pub const CHUNKS: usize = LANES / CHUNK;

/// A dword for each of sixteen lanes. Only `chain` names the types that implement this, in functions
/// that run where the processor has their instructions.
pub trait Vector: Copy {
    /// The baseline, which takes no short cuts and so is what the others are tested against.
    const IS_PORTABLE: bool = false;

    fn new(lanes: [u32; CHUNK]) -> Self;
    fn lanes(self) -> [u32; CHUNK];
    fn splat(value: u32) -> Self;
    fn minus(self, other: Self) -> Self;
    /// `self`, and the bits in which `a` and `b` differ.
    fn or_difference(self, a: Self, b: Self) -> Self;
    /// The even lanes and the odd lanes of `self` followed by `next`.
    fn unzip(self, next: Self) -> [Self; 2];
    /// The reverse of [`Self::unzip`].
    fn zip(self, odd: Self) -> [Self; 2];
    fn is_zero(self) -> bool;
    fn equal(self, other: Self) -> u16;
    fn at_most(self, other: Self) -> u16;
    /// The lanes of `self` that are in `mask`, and the others of `other`.
    fn or_else(self, mask: u16, other: Self) -> Self;

    /// The dwords that start `self` bytes after `base` for the lanes in `mask`, and else `other`.
    ///
    /// # Safety
    /// Those dwords must be readable, and less than 2 GiB after `base`.
    #[inline(always)]
    unsafe fn gather(self, base: *const u8, mask: u16, other: Self) -> Self {
        let (offsets, mut lanes) = (self.lanes(), other.lanes());
        for lane in crate::wave::lanes_of(mask.into()) {
            let (lane, offset) = (lane % CHUNK, offsets[lane % CHUNK] as usize);
            // SAFETY: the caller vouches for this lane.
            lanes[lane] = unsafe { base.wrapping_add(offset).cast::<u32>().read_unaligned() };
        }
        Self::new(lanes)
    }

    #[inline(always)]
    fn of(row: &Row, chunk: usize) -> Self {
        Self::new(row.as_chunks().0[chunk])
    }

    /// Writes the lanes in `mask` to `to`.
    #[inline(always)]
    fn put(self, to: &mut [u32; CHUNK], mask: u16) {
        *to = if mask == u16::MAX { self } else { self.or_else(mask, Self::new(*to)) }.lanes();
    }
}

#[derive(Clone, Copy)]
pub(super) struct Portable([u32; CHUNK]);

impl Vector for Portable {
    const IS_PORTABLE: bool = true;

    fn new(lanes: [u32; CHUNK]) -> Self {
        Portable(lanes)
    }

    fn lanes(self) -> [u32; CHUNK] {
        self.0
    }

    fn splat(value: u32) -> Self {
        Portable([value; CHUNK])
    }

    fn minus(self, other: Self) -> Self {
        Portable(from_fn(|n| self.0[n].wrapping_sub(other.0[n])))
    }

    fn or_difference(self, a: Self, b: Self) -> Self {
        Portable(from_fn(|n| self.0[n] | a.0[n] ^ b.0[n]))
    }

    fn unzip(self, next: Self) -> [Self; 2] {
        from_fn(|odd| Portable(from_fn(|n| [self.0, next.0].as_flattened()[2 * n + odd])))
    }

    fn zip(self, odd: Self) -> [Self; 2] {
        from_fn(|half| Portable(from_fn(|n| [self.0, odd.0][n % 2][(half * CHUNK + n) / 2])))
    }

    fn is_zero(self) -> bool {
        self.0 == [0; CHUNK]
    }

    fn equal(self, other: Self) -> u16 {
        (0..CHUNK).map(|n| u16::from(self.0[n] == other.0[n]) << n).sum()
    }

    fn at_most(self, other: Self) -> u16 {
        (0..CHUNK).map(|n| u16::from(self.0[n] <= other.0[n]) << n).sum()
    }

    fn or_else(self, mask: u16, other: Self) -> Self {
        Portable(from_fn(|n| if mask >> n & 1 != 0 { self.0[n] } else { other.0[n] }))
    }
}

/// Implements [`Vector`] with methods that are made of the type's intrinsics.
macro_rules! intrinsics {
    ($ty:ident { $(fn $name:ident($($parameters:tt)*) -> $result:ty $body:block)* } $($rest:tt)*) => {
        impl Vector for $ty {
            #[inline(always)]
            fn new(lanes: [u32; CHUNK]) -> Self {
                // SAFETY: the sizes are equal, and all bits are valid.
                unsafe { transmute(lanes) }
            }

            #[inline(always)]
            fn lanes(self) -> [u32; CHUNK] {
                // SAFETY: as in `new`.
                unsafe { transmute(self) }
            }

            $(
                #[inline(always)]
                fn $name($($parameters)*) -> $result {
                    // SAFETY: the processor has the instructions wherever this type is used.
                    unsafe { $body }
                }
            )*

            $($rest)*
        }
    };
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Avx2(__m256i, __m256i);

intrinsics! {
    Avx2 {
        fn splat(value: u32) -> Self {
            Avx2(_mm256_set1_epi32(value as i32), _mm256_set1_epi32(value as i32))
        }
        fn minus(self, other: Self) -> Self {
            Avx2(_mm256_sub_epi32(self.0, other.0), _mm256_sub_epi32(self.1, other.1))
        }
        fn or_difference(self, a: Self, b: Self) -> Self {
            let (low, high) = (_mm256_xor_si256(a.0, b.0), _mm256_xor_si256(a.1, b.1));
            Avx2(_mm256_or_si256(self.0, low), _mm256_or_si256(self.1, high))
        }
        fn unzip(self, next: Self) -> [Self; 2] {
            // A shuffle works within each 128 bits, which leaves the middle quarters exchanged.
            macro_rules! pick {
                ($from:ident, $lanes:literal) => {{
                    let (low, high) = (_mm256_castsi256_ps($from.0), _mm256_castsi256_ps($from.1));
                    let picked = _mm256_castps_si256(_mm256_shuffle_ps::<$lanes>(low, high));
                    _mm256_permute4x64_epi64::<0b11_01_10_00>(picked)
                }};
            }
            [Avx2(pick!(self, 0x88), pick!(next, 0x88)), Avx2(pick!(self, 0xdd), pick!(next, 0xdd))]
        }
        fn zip(self, odd: Self) -> [Self; 2] {
            macro_rules! weave {
                ($even:expr, $odd:expr) => {{
                    let (a, b) = (_mm256_unpacklo_epi32($even, $odd), _mm256_unpackhi_epi32($even, $odd));
                    Avx2(_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b))
                }};
            }
            [weave!(self.0, odd.0), weave!(self.1, odd.1)]
        }
        fn is_zero(self) -> bool {
            let both = _mm256_or_si256(self.0, self.1);
            _mm256_testz_si256(both, both) != 0
        }
        fn equal(self, other: Self) -> u16 {
            let low = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, other.0)));
            let high = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(self.1, other.1)));
            (high << 8 | low) as u16
        }
        fn at_most(self, other: Self) -> u16 {
            Avx2(_mm256_min_epu32(self.0, other.0), _mm256_min_epu32(self.1, other.1)).equal(self)
        }
        fn or_else(self, mask: u16, other: Self) -> Self {
            // A blend looks at the top bit of each lane.
            let mask = _mm256_set1_epi32(mask.into());
            let low = _mm256_sllv_epi32(mask, _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24));
            let high = _mm256_sllv_epi32(mask, _mm256_setr_epi32(23, 22, 21, 20, 19, 18, 17, 16));
            let [a, b, c, d, low, high] =
                transmute::<[__m256i; 6], [__m256; 6]>([other.0, self.0, other.1, self.1, low, high]);
            transmute([_mm256_blendv_ps(a, b, low), _mm256_blendv_ps(c, d, high)])
        }
    }
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Avx512(__m512i);

intrinsics! {
    Avx512 {
        fn splat(value: u32) -> Self {
            Avx512(_mm512_set1_epi32(value as i32))
        }
        fn minus(self, other: Self) -> Self {
            Avx512(_mm512_sub_epi32(self.0, other.0))
        }
        fn or_difference(self, a: Self, b: Self) -> Self {
            Avx512(_mm512_ternarylogic_epi32::<0xf6>(self.0, a.0, b.0))
        }
        fn unzip(self, next: Self) -> [Self; 2] {
            let even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
            let odd = _mm512_add_epi32(even, _mm512_set1_epi32(1));
            let even = _mm512_permutex2var_epi32(self.0, even, next.0);
            [Avx512(even), Avx512(_mm512_permutex2var_epi32(self.0, odd, next.0))]
        }
        fn zip(self, odd: Self) -> [Self; 2] {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            let low = _mm512_permutex2var_epi32(self.0, low, odd.0);
            [Avx512(low), Avx512(_mm512_permutex2var_epi32(self.0, high, odd.0))]
        }
        fn is_zero(self) -> bool {
            _mm512_test_epi32_mask(self.0, self.0) == 0
        }
        fn equal(self, other: Self) -> u16 {
            _mm512_cmpeq_epi32_mask(self.0, other.0)
        }
        fn at_most(self, other: Self) -> u16 {
            _mm512_cmple_epu32_mask(self.0, other.0)
        }
        fn or_else(self, mask: u16, other: Self) -> Self {
            Avx512(_mm512_mask_blend_epi32(mask, other.0, self.0))
        }
    }

    #[inline(always)]
    unsafe fn gather(self, base: *const u8, mask: u16, other: Self) -> Self {
        // SAFETY: the processor has the instruction, and the caller vouches for the lanes.
        Avx512(unsafe { _mm512_mask_i32gather_epi32::<1>(other.0, mask, self.0, base.cast()) })
    }
}

/// The part of a wave's mask that belongs to a chunk.
#[inline(always)]
pub fn chunk_mask(mask: u64, chunk: usize) -> u16 {
    (mask >> (chunk * CHUNK)) as u16
}

/// Copies the lanes in `mask`.
#[inline(always)]
pub fn merge<V: Vector>(to: &mut Row, from: &Row, mask: u64) {
    for chunk in 0..CHUNKS {
        V::of(from, chunk).put(to.chunk_mut(chunk), chunk_mask(mask, chunk));
    }
}

/// The lanes that hold `value`.
#[inline(always)]
pub fn lanes_equal<V: Vector>(row: &Row, value: u32) -> u64 {
    let mut lanes = 0;
    for chunk in 0..CHUNKS {
        lanes |= u64::from(V::of(row, chunk).equal(V::splat(value))) << (chunk * CHUNK);
    }
    lanes
}
