//! The short cut for the commonest load or store: every lane is active, and each chunk is a run in
//! one window. It does all of the work or none.
//!
//! Its routines are made for each element size, and for the `CHUNKS` vectors that a row has in a wave
//! of 32 or of 64.

// Iterator adapters take closures, which are not inlined across a `target_feature` boundary.
#![allow(clippy::needless_range_loop)]

use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

use super::address::{Address, Space};
use super::element::dwords;
use super::run;
use super::survey::Survey;
use super::transfer::Transfer;
use crate::host::{CHUNK, GANG_LANES, Routine, Vector, seldom};
use crate::scalar::Scalar;
use crate::step::{Context, Emitter, Stop};
use crate::wave::{Register, Row, Wave, slot};

/// A transfer under EXEC.
struct Whole<const PARTS: usize> {
    /// The offsets of rows that the block reserves.
    low: u32,
    high: Option<u32>,
    data: u32,
    base: Scalar,
    offset: u64,
    parts: [u32; PARTS],
    /// How many bytes from its address a lane accesses.
    reach: u32,
}

impl Emitter {
    pub fn load_whole<const BYTES: usize, const PARTS: usize>(
        &mut self,
        transfer: Transfer,
        parts: [u32; PARTS],
    ) {
        if const { BYTES.is_power_of_two() && BYTES >= 4 }
            && let Some((whole, low)) = Whole::of(self, transfer, BYTES, parts)
        {
            if transfer.address.space != Space::Lds {
                self.sized::<Load<BYTES, 2>, Load<BYTES, 4>, _>(whole);
            } else if let Some(survey) = self.surveys.of(low) {
                self.sized::<Surveyed<BYTES, 2>, Surveyed<BYTES, 4>, _>((whole, survey));
            } else {
                let survey = self.surveys.start(low);
                self.surveys.forget(transfer.data, PARTS * dwords(BYTES));
                self.sized::<Surveying<BYTES, 2>, Surveying<BYTES, 4>, _>((whole, survey));
            }
        }
    }

    pub fn store_whole<const BYTES: usize>(&mut self, transfer: Transfer) {
        if const { BYTES.is_power_of_two() && BYTES >= 4 }
            && let Some((whole, _)) = Whole::of(self, transfer, BYTES, [0])
        {
            if transfer.address.space == Space::Lds {
                self.sized::<Store<BYTES, true, 2>, Store<BYTES, true, 4>, _>(whole);
            } else {
                self.sized::<Store<BYTES, false, 2>, Store<BYTES, false, 4>, _>(whole);
            }
        }
    }
}

impl<const PARTS: usize> Whole<PARTS> {
    /// Also gives the register that holds the low halves of the addresses.
    fn of(
        emitter: &mut Emitter,
        Transfer { address, data, coherent }: Transfer,
        bytes: usize,
        parts: [u32; PARTS],
    ) -> Option<(Self, Register)> {
        let Address { space, low, high, base, offset, lanes } = address;
        let is_plain = match space {
            Space::Lds => high.is_none() && base.dword(0) == Err(0) && offset >= 0,
            Space::Global | Space::Flat => !coherent,
            Space::Scratch => false,
        };
        let low = low.filter(|_| is_plain && lanes.dword(0) == Ok(slot::EXEC))?;
        let whole = Whole {
            low: emitter.reserve(low, 1),
            high: high.map(|high| emitter.reserve(high, 1)),
            data: emitter.reserve(data, PARTS * dwords(bytes)),
            base,
            offset: i64::from(offset) as u64,
            parts,
            reach: parts[0].max(parts[PARTS - 1]) + bytes as u32,
        };
        Some((whole, low))
    }

    /// If all chunks are runs of this stride in one window: the host's pointer to which the `low` of
    /// a chunk's first lane is added.
    #[inline(always)]
    fn runs<V: Vector, const STRIDE: usize, const IN_LDS: bool, const CHUNKS: usize>(
        &self,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Option<*mut u8> {
        // SAFETY: the block has reserved this row.
        let low = unsafe { &*wave.row_at(self.low) };
        let mut strays = V::splat(0);
        let (window, origin) = if IN_LDS {
            (context.lds.window(), self.offset)
        } else {
            let mut origin = self.base.read(wave).wrapping_add(self.offset);
            if let Some(high) = self.high {
                // SAFETY: and this one.
                let high = unsafe { &*wave.row_at(high) };
                for chunk in 0..CHUNKS {
                    strays = strays.or_difference(V::of(high, chunk), V::splat(high[0]));
                }
                origin = origin.wrapping_add(u64::from(high[0]) << 32);
            }
            let window = context.global.recent(origin.wrapping_add(low[0].into()))?;
            (window, origin.wrapping_sub(window.base()))
        };
        // `origin` is now a distance from the window's start, and less than 2^32 outside the window.
        let (origin, last) = (origin as i64, ((CHUNK - 1) * STRIDE) as i64);
        let mut highest = window.len() as i64 - i64::from(self.reach) - last - origin;
        if !IN_LDS {
            // A `low` that wraps around is no part of a run.
            highest = highest.min(i64::from(u32::MAX) - last);
        }
        for chunk in 0..CHUNKS {
            let head = i64::from(low[chunk * CHUNK]);
            if head > highest || !IN_LDS && head < -origin {
                seldom();
                return None;
            }
            strays =
                strays.or_difference(run::heads::<V, STRIDE>(low, chunk), V::splat(head as u32));
        }
        if !strays.is_zero() {
            seldom();
            return None;
        }
        Some(window.start().wrapping_offset(origin as isize))
    }

    /// # Safety
    /// Every chunk must be a run of `STRIDE` that is readable at `origin` plus its first `low`.
    #[inline(always)]
    unsafe fn fetch<V: Vector, const BYTES: usize, const STRIDE: usize, const CHUNKS: usize>(
        &self,
        wave: &mut Wave,
        origin: *const u8,
    ) -> Result<(), Stop> {
        let (low, rows, parts) = (wave.row_at(self.low), wave.row_at(self.data), self.parts);
        for chunk in 0..CHUNKS {
            // SAFETY: the caller vouches for the run, and the block has reserved the rows. If `low` is
            // among them, only the chunks before this one have been written.
            unsafe {
                let host = origin.wrapping_add((*low).0[chunk * CHUNK] as usize);
                let vectors = run::read::<V, BYTES, STRIDE, PARTS>(host, parts);
                for row in 0..PARTS * dwords(BYTES) {
                    *(*rows.add(row)).chunk_mut(chunk) = vectors[row].lanes();
                }
            }
        }
        Err(Stop::Leave)
    }

    #[inline(always)]
    fn low<'a>(&self, wave: &'a mut Wave) -> &'a Row {
        // SAFETY: the block has reserved this row.
        unsafe { &*wave.row_at(self.low) }
    }

    #[inline(always)]
    fn load<V: Vector, const BYTES: usize, const STRIDE: usize, const CHUNKS: usize>(
        &self,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let Some(origin) = self.runs::<V, STRIDE, false, CHUNKS>(wave, context) else {
            return Ok(());
        };
        look_ahead::<STRIDE, CHUNKS>(origin, self.low(wave));
        // SAFETY: `runs` has just found them.
        unsafe { self.fetch::<V, BYTES, STRIDE, CHUNKS>(wave, origin) }
    }

    #[inline(always)]
    fn survey_and_load<V: Vector, const BYTES: usize, const STRIDE: usize, const CHUNKS: usize>(
        &self,
        survey: Survey,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let Some(origin) = self.runs::<V, STRIDE, true, CHUNKS>(wave, context) else {
            return Ok(());
        };
        let mut highest = 0;
        for chunk in 0..CHUNKS {
            highest = highest.max(self.low(wave)[chunk * CHUNK]);
        }
        survey.set(wave, STRIDE as u32, highest);
        // SAFETY: `runs` has just found them.
        unsafe { self.fetch::<V, BYTES, STRIDE, CHUNKS>(wave, origin) }
    }
}

/// Waves that follow each other mostly carry on each other's pattern, along an array or down the rows
/// of a tile, but the host's processor looks no further than the end of a page. This asks for what a
/// later gang is likely to access.
#[inline(always)]
fn look_ahead<const STRIDE: usize, const CHUNKS: usize>(origin: *const u8, low: &Row) {
    const LEAST_DISTANCE: isize = 2048;
    const LINE: usize = 64;
    let half = CHUNKS / 2 * CHUNK;
    let to_next_gang = (low[half] as isize - low[0] as isize) * (GANG_LANES / half) as isize;
    let ahead = origin.wrapping_offset(to_next_gang.max(LEAST_DISTANCE));
    for chunk in 0..CHUNKS {
        for line in 0..CHUNK * STRIDE / LINE {
            let host = ahead.wrapping_add(low[chunk * CHUNK] as usize + line * LINE);
            // SAFETY: a hint, which reads nothing and never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(host.cast()) };
        }
    }
}

/// Whether every lane is active, on a host that takes short cuts.
#[inline(always)]
fn applies<V: Vector, const CHUNKS: usize>(wave: &Wave) -> bool {
    let high = if CHUNKS > 2 { wave.scalar(slot::EXEC + 1) } else { u32::MAX };
    !V::IS_PORTABLE && wave.scalar(slot::EXEC) & high == u32::MAX
}

/// A load from device memory.
struct Load<const BYTES: usize, const CHUNKS: usize>;

impl<const BYTES: usize, const CHUNKS: usize, const PARTS: usize> Routine<Whole<PARTS>>
    for Load<BYTES, CHUNKS>
{
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        whole: &Whole<PARTS>,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        match (applies::<V, CHUNKS>(wave), &whole.low(wave).0) {
            (false, _) => Ok(()),
            (_, [a, b, ..]) if a == b => whole.load::<V, BYTES, 0, CHUNKS>(wave, context),
            _ => whole.load::<V, BYTES, BYTES, CHUNKS>(wave, context),
        }
    }
}

/// The first load from LDS through a register.
struct Surveying<const BYTES: usize, const CHUNKS: usize>;

impl<const BYTES: usize, const CHUNKS: usize, const PARTS: usize> Routine<(Whole<PARTS>, Survey)>
    for Surveying<BYTES, CHUNKS>
{
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        (whole, survey): &(Whole<PARTS>, Survey),
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        survey.clear(wave);
        match (applies::<V, CHUNKS>(wave), &whole.low(wave).0) {
            (false, _) => Ok(()),
            (_, [a, b, ..]) if a == b => {
                whole.survey_and_load::<V, BYTES, 0, CHUNKS>(*survey, wave, context)
            }
            _ => whole.survey_and_load::<V, BYTES, BYTES, CHUNKS>(*survey, wave, context),
        }
    }
}

/// A later one.
struct Surveyed<const BYTES: usize, const CHUNKS: usize>;

impl<const BYTES: usize, const CHUNKS: usize, const PARTS: usize> Routine<(Whole<PARTS>, Survey)>
    for Surveyed<BYTES, CHUNKS>
{
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        (whole, survey): &(Whole<PARTS>, Survey),
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let ((stride, highest), window) = (survey.get(wave), context.lds.window());
        let last = u64::from(highest) + (CHUNK as u64 - 1) * u64::from(stride);
        if !applies::<V, CHUNKS>(wave)
            || last + whole.offset + u64::from(whole.reach) > window.len()
        {
            seldom();
            return Ok(());
        }
        let origin = window.start().wrapping_add(whole.offset as usize);
        // SAFETY: the register has not changed since its runs were found, and the last one ends in LDS.
        unsafe {
            match stride as usize {
                0 => whole.fetch::<V, BYTES, 0, CHUNKS>(wave, origin),
                stride if stride == BYTES => whole.fetch::<V, BYTES, BYTES, CHUNKS>(wave, origin),
                _ => Ok(()),
            }
        }
    }
}

struct Store<const BYTES: usize, const IN_LDS: bool, const CHUNKS: usize>;

impl<const BYTES: usize, const IN_LDS: bool, const CHUNKS: usize> Routine<Whole<1>>
    for Store<BYTES, IN_LDS, CHUNKS>
{
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        whole: &Whole<1>,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        if !applies::<V, CHUNKS>(wave) {
            seldom();
            return Ok(());
        }
        let Some(origin) = whole.runs::<V, BYTES, IN_LDS, CHUNKS>(wave, context) else {
            return Ok(());
        };
        let (low, rows) = (wave.row_at(whole.low), wave.row_at(whole.data));
        // SAFETY: the block has reserved these rows.
        let (low, rows) = unsafe { (&*low, std::slice::from_raw_parts(rows, dwords(BYTES))) };
        if !IN_LDS {
            look_ahead::<BYTES, CHUNKS>(origin, low);
        }
        for chunk in 0..CHUNKS {
            let host = origin.wrapping_add(low[chunk * CHUNK] as usize);
            // SAFETY: the run is in its window.
            unsafe { run::write::<V, BYTES>(host, rows, chunk) };
        }
        Err(Stop::Leave)
    }
}
