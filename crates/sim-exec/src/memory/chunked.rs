//! The quick way to load and store, with AVX2: eight active lanes at a time, within one window.
//!
//! Such a chunk mostly has consecutive addresses or a single one, and is then a few vector moves.
//! Whatever does not fit is left to the caller, so nothing here can fault.

use std::arch::x86_64::*;

use super::address::{Address, Space};
use super::element::{self, Element, dwords};
use super::space::{LDS_APERTURE, Window};
use crate::host::avx2::{CHUNKS, WIDTH, chunks};
use crate::step::Context;
use crate::wave::{LANES, Row, Wave};

/// Lanes whose addresses are `origin + low[lane]`. It exists only on a host with AVX2.
pub struct Chunked<'a> {
    window: Window,
    origin: u64,
    low: &'a Row,
    lanes: u64,
}

enum Pattern {
    Uniform,
    Consecutive,
    Scattered,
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

    /// How the addresses of a chunk lie, if all its lanes are active and the `reach` bytes from
    /// each address are in the window.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn pattern<const BYTES: usize>(&self, chunk: usize, reach: usize) -> Option<Pattern> {
        if (self.lanes >> (chunk * WIDTH)) as u8 != u8::MAX {
            return None;
        }
        let low = &self.low[chunk * WIDTH..][..WIDTH];
        let fits = |low: u32, bytes| {
            self.window.get(self.origin.wrapping_add(low.into()), bytes).is_some()
        };
        let steps = _mm256_sub_epi32(chunks(self.low)[chunk], _mm256_set1_epi32(low[0] as i32));
        let strides = _mm256_mullo_epi32(
            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
            _mm256_set1_epi32(BYTES as i32),
        );
        let strays = _mm256_xor_si256(steps, strides);
        if _mm256_testz_si256(strays, strays) != 0 && low[0] < low[WIDTH - 1] {
            fits(low[0], (WIDTH - 1) * BYTES + reach).then_some(Pattern::Consecutive)
        } else if _mm256_testz_si256(steps, steps) != 0 {
            fits(low[0], reach).then_some(Pattern::Uniform)
        } else {
            let (least, most) =
                low.iter().fold((u32::MAX, 0), |(min, max), &n| (min.min(n), max.max(n)));
            fits(least, (most - least) as usize + reach).then_some(Pattern::Scattered)
        }
    }

    /// The host's pointer for a lane of a chunk that has a [`Pattern`].
    #[inline(always)]
    fn host(&self, lane: usize) -> *mut u8 {
        self.window.unchecked(self.origin).wrapping_add(self.low[lane] as usize)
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
            let first = chunk * WIDTH;
            let head = self.host(first);
            macro_rules! load {
                (|$lane:pat_param| $host:expr) => {
                    for (part, distance) in distances.into_iter().enumerate() {
                        // SAFETY: `pattern` has found these bytes in the window.
                        let read =
                            |$lane| unsafe { element::read::<BYTES>($host.add(distance as usize)) };
                        let elements: [Element; WIDTH] = [
                            read(0),
                            read(1),
                            read(2),
                            read(3),
                            read(4),
                            read(5),
                            read(6),
                            read(7),
                        ];
                        for dword in 0..dwords(BYTES) {
                            let row = &mut rows[part * dwords(BYTES) + dword][first..][..WIDTH];
                            row.iter_mut()
                                .zip(&elements)
                                .for_each(|(lane, element)| *lane = element[dword]);
                        }
                    }
                };
            }
            match self.pattern::<BYTES>(chunk, reach) {
                Some(Pattern::Uniform) => load!(|_| head),
                Some(Pattern::Consecutive) => load!(|lane| head.add(lane * BYTES)),
                Some(Pattern::Scattered) => load!(|lane| self.host(first + lane)),
                None => done &= !(0xff << first),
            }
        }
        done
    }

    #[target_feature(enable = "avx2")]
    fn store_avx2<const BYTES: usize>(&self, rows: [&Row; 4]) -> u64 {
        let mut done = self.lanes;
        for chunk in 0..CHUNKS {
            let first = chunk * WIDTH;
            let head = self.host(first);
            let element = |lane: usize| [0, 1, 2, 3].map(|dword| rows[dword][first + lane]);
            let elements: [Element; WIDTH] = std::array::from_fn(element);
            match self.pattern::<BYTES>(chunk, BYTES) {
                Some(Pattern::Consecutive) => {
                    for (lane, element) in elements.into_iter().enumerate() {
                        // SAFETY: `pattern` has found these bytes in the window.
                        unsafe { element::write::<BYTES>(head.add(lane * BYTES), element) };
                    }
                }
                Some(_) => {
                    for (lane, element) in elements.into_iter().enumerate() {
                        // SAFETY: as above.
                        unsafe { element::write::<BYTES>(self.host(first + lane), element) };
                    }
                }
                None => done &= !(0xff << first),
            }
        }
        done
    }
}
