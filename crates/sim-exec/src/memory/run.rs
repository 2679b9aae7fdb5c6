//! A run: the sixteen lanes of a chunk, at consecutive elements or all at one.

// Iterator adapters take closures, which are not inlined across a `target_feature` boundary.
#![allow(clippy::needless_range_loop)]

use super::element::{self, dwords};
use crate::host::{CHUNK, Vector};
use crate::wave::Row;

/// The addresses of a run, if each were that of its first lane.
#[inline(always)]
pub fn heads<V: Vector, const STRIDE: usize>(low: &Row, chunk: usize) -> V {
    let steps = const {
        let (mut steps, mut lane) = ([0; CHUNK], 0);
        while lane < CHUNK {
            steps[lane] = (lane * STRIDE) as u32;
            lane += 1;
        }
        steps
    };
    V::of(low, chunk).minus(V::new(steps))
}

/// The elements that are `STRIDE` bytes apart from each of `parts` on, as a vector for each dword.
/// `STRIDE` is `BYTES` or zero.
///
/// # Safety
/// They must be readable.
#[inline(always)]
pub unsafe fn read<V: Vector, const BYTES: usize, const STRIDE: usize, const PARTS: usize>(
    host: *const u8,
    parts: [u32; PARTS],
) -> [V; 4] {
    let mut vectors = [V::splat(0); 4];
    for part in 0..PARTS {
        let host = host.wrapping_add(parts[part] as usize);
        if const { STRIDE == 16 } {
            // SAFETY: the caller vouches for these bytes.
            let [a, b, c, d] = unsafe { host.cast::<[[u32; CHUNK]; 4]>().read_unaligned() };
            let (first, second) = (V::new(a).unzip(V::new(b)), V::new(c).unzip(V::new(d)));
            let ([x, z], [y, w]) = (first[0].unzip(second[0]), first[1].unzip(second[1]));
            return [x, y, z, w];
        }
        let mut lanes = [[0; CHUNK]; 4];
        for n in 0..if STRIDE == 0 { 1 } else { CHUNK } {
            // SAFETY: the caller vouches for these bytes.
            [lanes[0][n], lanes[1][n], lanes[2][n], lanes[3][n]] =
                unsafe { element::read::<BYTES>(host.add(n * STRIDE)) };
        }
        for dword in 0..dwords(BYTES) {
            vectors[part * dwords(BYTES) + dword] =
                if STRIDE == 0 { V::splat(lanes[dword][0]) } else { V::new(lanes[dword]) };
        }
    }
    vectors
}

/// Writes a chunk of the first of `rows` to consecutive elements.
///
/// # Safety
/// `16 * BYTES` bytes at `host` must be writable.
#[inline(always)]
pub unsafe fn write<V: Vector, const BYTES: usize>(host: *mut u8, rows: &[Row], chunk: usize) {
    if const { BYTES == 16 } {
        let even = V::of(&rows[0], chunk).zip(V::of(&rows[2], chunk));
        let odd = V::of(&rows[1], chunk).zip(V::of(&rows[3], chunk));
        let ([a, b], [c, d]) = (even[0].zip(odd[0]), even[1].zip(odd[1]));
        let elements = [a.lanes(), b.lanes(), c.lanes(), d.lanes()];
        // SAFETY: the caller vouches for these bytes.
        return unsafe { host.cast::<[[u32; CHUNK]; 4]>().write_unaligned(elements) };
    }
    // Reading all before writing any lets the compiler use vector moves.
    let mut lanes = [[0; CHUNK]; 4];
    for dword in 0..dwords(BYTES) {
        lanes[dword] = V::of(&rows[dword], chunk).lanes();
    }
    let [a, b, c, d] = lanes;
    for n in 0..CHUNK {
        // SAFETY: the caller vouches for these bytes.
        unsafe { element::write::<BYTES>(host.add(n * BYTES), [a[n], b[n], c[n], d[n]]) };
    }
}
