//! The quick way to load and store, with AVX2: eight lanes at a time, within one window.
//!
//! Such a chunk mostly has consecutive addresses or a single one, and is then a few vector moves.
//! Whatever does not fit is left to the caller, so nothing here can fault.

// Iterator adapters take closures, which are not inlined across a `target_feature` boundary.
#![allow(clippy::needless_range_loop)]

use std::arch::x86_64::*;

use super::address::{Address, Space};
use super::element::{self, dwords};
use super::space::{LDS_APERTURE, Window};
use crate::host::avx2::{CHUNKS, WIDTH, chunks, chunks_mut};
use crate::step::Context;
use crate::wave::{LANES, Row, Wave, lanes_of};

/// Lanes whose addresses are `origin + low[lane]`. It exists only on a host with AVX2.
pub struct Chunked<'a> {
    window: Window,
    origin: u64,
    low: &'a Row,
    lanes: u64,
}

impl<'a> Chunked<'a> {
    /// `first_address` is that of the first of `lanes`.
    #[inline(always)]
    pub fn new(
        address: &Address,
        wave: &'a Wave,
        context: &mut Context,
        mut lanes: u64,
        first_address: u64,
    ) -> Option<Self> {
        if !context.simd.has_avx2() {
            return None;
        }
        let first = lanes.trailing_zeros() as usize % LANES;
        if let Some(high) = address.high.map(|high| wave.row(high)) {
            lanes &= context.simd.lanes_equal(high, high[first]);
        }
        // A lane whose LDS offset wraps around misses the window, and so is left to the caller.
        let aperture = if address.space == Space::Lds { LDS_APERTURE } else { 0 };
        Some(Chunked {
            window: address.space.window(context, first_address),
            origin: address.origin(wave, first).wrapping_add(aperture),
            low: address.low_row(wave),
            lanes,
        })
    }

    /// Returns the lanes that it has loaded.
    #[inline(always)]
    pub fn load<const BYTES: usize, const PARTS: usize>(
        &self,
        rows: &mut [Box<Row>; 4],
        distances: [u32; PARTS],
    ) -> u64 {
        let [a, b, c, d] = rows;
        // SAFETY: `new` has checked for AVX2.
        unsafe { self.load_avx2::<BYTES, PARTS>(a, b, c, d, distances) }
    }

    /// Returns the lanes that it has stored.
    #[inline(always)]
    pub fn store<const BYTES: usize>(&self, rows: [&Row; 4]) -> u64 {
        // SAFETY: `new` has checked for AVX2.
        unsafe { self.store_avx2::<BYTES>(rows) }
    }

    /// The host's pointer to where the lane at `low` starts, if `reach` bytes are there.
    #[inline(always)]
    fn host(&self, low: u32, reach: usize) -> Option<*mut u8> {
        self.window.get(self.origin.wrapping_add(low.into()), reach)
    }

    #[target_feature(enable = "avx2")]
    fn load_avx2<const BYTES: usize, const PARTS: usize>(
        &self,
        a: &mut Row,
        b: &mut Row,
        c: &mut Row,
        d: &mut Row,
        distances: [u32; PARTS],
    ) -> u64 {
        let rows = [a, b, c, d];
        let reach = distances[0].max(distances[PARTS - 1]) as usize + BYTES;
        let mut done = self.lanes;
        for chunk in 0..CHUNKS {
            let (first, head) = (chunk * WIDTH, self.low[chunk * WIDTH]);
            let is_whole = (self.lanes >> first) as u8 == u8::MAX;
            if is_whole
                && has_stride(self.low, chunk, 0)
                && let Some(host) = self.host(head, reach)
            {
                for part in 0..PARTS {
                    // SAFETY: `reach` covers every part.
                    let element =
                        unsafe { element::read::<BYTES>(host.add(distances[part] as usize)) };
                    for dword in 0..dwords(BYTES) {
                        chunks_mut(rows[part * dwords(BYTES) + dword])[chunk] =
                            _mm256_set1_epi32(element[dword] as i32);
                    }
                }
            } else if is_whole
                && has_stride(self.low, chunk, BYTES)
                && let Some(host) = self.host(head, (WIDTH - 1) * BYTES + reach)
            {
                for part in 0..PARTS {
                    // SAFETY: the window reaches to the end of the last lane's last part.
                    let vectors =
                        unsafe { read_consecutive::<BYTES>(host.add(distances[part] as usize)) };
                    for dword in 0..dwords(BYTES) {
                        chunks_mut(rows[part * dwords(BYTES) + dword])[chunk] = vectors[dword];
                    }
                }
            } else {
                for lane in lanes_of(self.lanes & 0xff << first) {
                    let Some(host) = self.host(self.low[lane], reach) else {
                        done &= !(1 << lane);
                        continue;
                    };
                    for part in 0..PARTS {
                        // SAFETY: `reach` covers every part.
                        let element =
                            unsafe { element::read::<BYTES>(host.add(distances[part] as usize)) };
                        for dword in 0..dwords(BYTES) {
                            rows[part * dwords(BYTES) + dword][lane] = element[dword];
                        }
                    }
                }
            }
        }
        done
    }

    #[target_feature(enable = "avx2")]
    fn store_avx2<const BYTES: usize>(&self, [a, b, c, d]: [&Row; 4]) -> u64 {
        let mut done = self.lanes;
        for chunk in 0..CHUNKS {
            let first = chunk * WIDTH;
            if (self.lanes >> first) as u8 == u8::MAX
                && has_stride(self.low, chunk, BYTES)
                && let Some(host) = self.host(self.low[first], WIDTH * BYTES)
            {
                // Reading all before writing any lets the compiler use vector moves.
                let [a, b, c, d] = [
                    chunk_of(a, chunk),
                    chunk_of(b, chunk),
                    chunk_of(c, chunk),
                    chunk_of(d, chunk),
                ];
                for n in 0..WIDTH {
                    // SAFETY: the window reaches to the end of the last lane.
                    unsafe {
                        element::write::<BYTES>(host.add(n * BYTES), [a[n], b[n], c[n], d[n]])
                    };
                }
                continue;
            }
            for lane in lanes_of(self.lanes & 0xff << first) {
                match self.host(self.low[lane], BYTES) {
                    // SAFETY: the window holds these bytes.
                    Some(host) => unsafe {
                        element::write::<BYTES>(host, [a[lane], b[lane], c[lane], d[lane]])
                    },
                    None => done &= !(1 << lane),
                }
            }
        }
        done
    }
}

#[inline(always)]
fn chunk_of(row: &Row, chunk: usize) -> [u32; WIDTH] {
    row.as_chunks().0[chunk]
}

/// Whether each lane of a chunk holds `stride` more than the one before, without wrapping around.
#[inline]
#[target_feature(enable = "avx2")]
fn has_stride(row: &Row, chunk: usize, stride: usize) -> bool {
    let (head, stride) = (row[chunk * WIDTH], stride as i32);
    let steps =
        _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32(stride));
    let strays = _mm256_xor_si256(
        chunks(row)[chunk],
        _mm256_add_epi32(_mm256_set1_epi32(head as i32), steps),
    );
    _mm256_testz_si256(strays, strays) != 0 && head.checked_add(7 * stride as u32).is_some()
}

/// Eight consecutive elements, as one vector for each of their dwords.
///
/// # Safety
/// `8 * BYTES` bytes at `host` must be readable.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn read_consecutive<const BYTES: usize>(host: *const u8) -> [__m256i; 4] {
    let mut lanes = [[0; WIDTH]; 4];
    for n in 0..WIDTH {
        // SAFETY: the caller vouches for these bytes.
        [lanes[0][n], lanes[1][n], lanes[2][n], lanes[3][n]] =
            unsafe { element::read::<BYTES>(host.add(n * BYTES)) };
    }
    // SAFETY: the sizes are equal, and all bits are valid.
    unsafe { std::mem::transmute(lanes) }
}
