//! The quick way to load and store: sixteen lanes at a time, within one window.
//!
//! Such a chunk mostly has consecutive addresses or a single one, and is then a few vector moves.
//! Whatever does not fit is left to the caller, so nothing here can fault.

// Iterator adapters take closures, which are not inlined across a `target_feature` boundary.
#![allow(clippy::needless_range_loop)]

use super::element::{self, dwords};
use super::run;
use super::space::Window;
use crate::host::{CHUNK, CHUNKS, Vector, chunk_mask};
use crate::wave::{Register, Row, Wave, lanes_of};

/// The lanes whose `low` register lies in `bias..=bias + limit`. Each can access the bytes that were
/// asked for, at `host` plus its distance from `bias`.
pub struct Chunked {
    host: *mut u8,
    low: Register,
    bias: u32,
    limit: u32,
}

impl Chunked {
    /// For addresses of `low + offset` in LDS, which wrap around at 32 bits.
    #[inline(always)]
    pub fn in_lds(window: Window, low: Register, offset: u32, reach: usize) -> Option<Self> {
        let limit = window.len().checked_sub(reach as u64)? as u32;
        let (host, bias) = (window.start(), offset.wrapping_neg());
        Some(Chunked { host, low, bias, limit })
    }

    /// For addresses of `origin + low`, around a lane whose `low` is `first`.
    #[inline(always)]
    pub fn around(
        window: Window,
        origin: u64,
        low: Register,
        first: u32,
        reach: usize,
    ) -> Option<Self> {
        /// Keeps `limit` below what a gather can address.
        const RADIUS: u64 = (1 << 30) - 1;
        let address = origin.wrapping_add(first.into());
        let host = window.get(address, reach)?;
        let offset = host.addr().wrapping_sub(window.start().addr()) as u64;
        let below = offset.min(RADIUS).min(first.into()) as u32;
        let above = (window.len() - reach as u64 - offset).min(RADIUS).min((!first).into()) as u32;
        let host = host.wrapping_sub(below as usize);
        Some(Chunked { host, low, bias: first - below, limit: below + above })
    }

    /// Where a chunk starts, if its `active` lanes are `STRIDE` bytes apart and all sixteen would fit.
    #[inline(always)]
    fn run_of<V: Vector, const STRIDE: usize>(
        &self,
        low: &Row,
        chunk: usize,
        active: u16,
    ) -> Option<*mut u8> {
        let head = low[chunk * CHUNK];
        let in_step = run::heads::<V, STRIDE>(low, chunk).equal(V::splat(head));
        let distance = head.wrapping_sub(self.bias) as usize;
        if active & !in_step == 0 && distance + (CHUNK - 1) * STRIDE <= self.limit as usize {
            return Some(self.host.wrapping_add(distance));
        }
        None
    }

    /// The distance of each lane of a chunk from `host`, and the lanes that fit.
    #[inline(always)]
    fn scattered<V: Vector>(&self, low: &Row, chunk: usize) -> (V, u16) {
        let distances = V::of(low, chunk).minus(V::splat(self.bias));
        (distances, distances.at_most(V::splat(self.limit)))
    }

    /// Loads an element at each of `parts` from a lane's address, into the registers from `data` on,
    /// and returns the lanes that are left. Theirs still hold their addresses.
    ///
    /// # Safety
    /// The `reach` that `self` was made with must cover every part.
    #[inline(always)]
    pub unsafe fn load<V: Vector, const BYTES: usize, const PARTS: usize>(
        &self,
        wave: &mut Wave,
        data: Register,
        lanes: u64,
        parts: [u32; PARTS],
    ) -> u64 {
        assert!(wave.rows(data).len() >= PARTS * dwords(BYTES) && !wave.rows(self.low).is_empty());
        let file = wave.first_row();
        let (low, rows) = (file.wrapping_add(self.low.0.into()), file.wrapping_add(data.0.into()));
        let mut left = 0;
        for chunk in 0..CHUNKS {
            let active = chunk_mask(lanes, chunk);
            if active == 0 {
                continue;
            }
            let mut vectors = [V::splat(0); 4];
            let mut loaded = active;
            // SAFETY: `low` and `rows` are the wave's, which may be the same, so the one is read before
            // the others are written. Only lanes that fit are read from memory.
            unsafe {
                if let Some(host) = self.run_of::<V, BYTES>(&*low, chunk, active) {
                    vectors = run::read::<V, BYTES, BYTES, PARTS>(host, parts);
                } else if let Some(host) = self.run_of::<V, 0>(&*low, chunk, active) {
                    vectors = run::read::<V, BYTES, 0, PARTS>(host, parts);
                } else {
                    let (distances, fitting) = self.scattered::<V>(&*low, chunk);
                    loaded &= fitting;
                    left |= u64::from(active & !fitting) << (chunk * CHUNK);
                    for part in 0..PARTS {
                        for dword in 0..dwords(BYTES) {
                            let base = self.host.wrapping_add(parts[part] as usize + 4 * dword);
                            vectors[part * dwords(BYTES) + dword] =
                                gather::<V, BYTES>(base, distances, loaded);
                        }
                    }
                }
                if loaded != u16::MAX {
                    for row in 0..PARTS * dwords(BYTES) {
                        vectors[row] = vectors[row].or_else(loaded, V::of(&*rows.add(row), chunk));
                    }
                }
                for row in 0..PARTS * dwords(BYTES) {
                    *(*rows.add(row)).chunk_mut(chunk) = vectors[row].lanes();
                }
            }
        }
        left
    }

    /// Stores the registers from `data` on, and returns the lanes that are left.
    ///
    /// # Safety
    /// `self` must have been made with a `reach` of `BYTES` or more.
    #[inline(always)]
    pub unsafe fn store<V: Vector, const BYTES: usize>(
        &self,
        wave: &Wave,
        data: Register,
        lanes: u64,
    ) -> u64 {
        let (low, mut rows) = (wave.row(self.low), [&Row::ZERO; 4]);
        for dword in 0..dwords(BYTES) {
            rows[dword] = wave.row(data.plus(dword));
        }
        let mut left = 0;
        for chunk in 0..CHUNKS {
            let active = chunk_mask(lanes, chunk);
            if active == 0 {
                continue;
            }
            if active == u16::MAX
                && let Some(host) = self.run_of::<V, BYTES>(low, chunk, active)
            {
                // SAFETY: all sixteen lanes fit.
                unsafe { run::write::<V, BYTES>(host, wave.rows(data), chunk) };
                continue;
            }
            let (_, fitting) = self.scattered::<V>(low, chunk);
            left |= u64::from(active & !fitting) << (chunk * CHUNK);
            for lane in lanes_of(u64::from(active & fitting) << (chunk * CHUNK)) {
                let element = [rows[0][lane], rows[1][lane], rows[2][lane], rows[3][lane]];
                let distance = low[lane].wrapping_sub(self.bias) as usize;
                // SAFETY: this lane fits.
                unsafe { element::write::<BYTES>(self.host.add(distance), element) };
            }
        }
        left
    }
}

/// A dword, or `BYTES` bytes if those are fewer, for each of `lanes`.
///
/// # Safety
/// They must be readable, and less than 2 GiB after `base`.
#[inline(always)]
unsafe fn gather<V: Vector, const BYTES: usize>(base: *const u8, distances: V, lanes: u16) -> V {
    if BYTES >= 4 {
        // SAFETY: the caller's promise is passed on.
        return unsafe { distances.gather(base, lanes, V::splat(0)) };
    }
    let mut values = distances.lanes();
    for lane in lanes_of(lanes.into()) {
        let value = &mut values[lane % CHUNK];
        // SAFETY: the caller vouches for this lane.
        *value = unsafe { element::read::<BYTES>(base.add(*value as usize))[0] };
    }
    V::new(values)
}
