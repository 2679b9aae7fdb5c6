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

/// Puts `value` in every lane.
#[inline(always)]
pub fn fill<V: Vector>(row: &mut Row, value: u32) {
    for chunk in 0..CHUNKS {
        *row.chunk_mut(chunk) = V::splat(value).lanes();
    }
}

/// Copies the lanes in `mask`.
#[inline(always)]
pub fn merge<V: Vector>(to: &mut Row, from: &Row, mask: u64) {
    for chunk in 0..CHUNKS {
        V::of(from, chunk).put(to.chunk_mut(chunk), chunk_mask(mask, chunk));
    }
}

/// Sets the lanes in `mask` to all ones and the others to zero.
#[inline(always)]
pub fn expand<V: Vector>(row: &mut Row, mask: u64) {
    for chunk in 0..CHUNKS {
        *row.chunk_mut(chunk) =
            V::splat(u32::MAX).or_else(chunk_mask(mask, chunk), V::splat(0)).lanes();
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
