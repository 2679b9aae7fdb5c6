//! The short cut for the commonest load or store: every lane is active, and each chunk is a run in
//! one window. It does all of the work or none.

// Iterator adapters take closures, which are not inlined across a `target_feature` boundary.
#![allow(clippy::needless_range_loop)]

use super::address::{Address, Space};
use super::element::dwords;
use super::run;
use super::transfer::Transfer;
use crate::host::{CHUNK, CHUNKS, Routine, Vector};
use crate::scalar::Scalar;
use crate::step::{Context, Emitter, Stop};
use crate::wave::{LANES, Register, Row, Wave, slot};

/// A transfer under EXEC, whose registers the block reserves.
pub struct Whole<const PARTS: usize> {
    /// In bytes from the start of the vector file.
    low: usize,
    high: Option<usize>,
    data: usize,
    base: Scalar,
    offset: u64,
    parts: [u32; PARTS],
    /// How many bytes from its address a lane accesses.
    reach: u64,
    /// The high half of a full EXEC, which is zero in a wave of 32.
    exec_hi: u32,
}

impl Emitter {
    pub fn load_whole<const BYTES: usize, const PARTS: usize>(
        &mut self,
        transfer: Transfer,
        parts: [u32; PARTS],
    ) {
        if const { BYTES.is_power_of_two() && BYTES >= 4 } {
            self.whole::<Load<BYTES, true>, Load<BYTES, false>, PARTS>(transfer, BYTES, parts);
        }
    }

    pub fn store_whole<const BYTES: usize>(&mut self, transfer: Transfer) {
        if const { BYTES.is_power_of_two() && BYTES >= 4 } {
            self.whole::<Store<BYTES, true>, Store<BYTES, false>, 1>(transfer, BYTES, [0]);
        }
    }

    fn whole<InLds: Routine<Whole<PARTS>>, InDevice: Routine<Whole<PARTS>>, const PARTS: usize>(
        &mut self,
        Transfer { address, data, coherent }: Transfer,
        bytes: usize,
        parts: [u32; PARTS],
    ) {
        let Address { space, low: Some(low), high, base, offset, lanes } = address else { return };
        let is_plain_lds = high.is_none() && base.dword(0) == Err(0) && offset >= 0;
        if coherent || lanes.dword(0) != Ok(slot::EXEC) {
            return;
        }
        let exec_hi = if self.variant.lanes() == LANES { u32::MAX } else { 0 };
        let mut place = |first: Register, count: usize| {
            self.rows = self.rows.max(usize::from(first.0) + count);
            usize::from(first.0) * size_of::<Row>()
        };
        let whole = Whole {
            low: place(low, 1),
            high: high.map(|high| place(high, 1)),
            data: place(data, PARTS * dwords(bytes)),
            base,
            offset: i64::from(offset) as u64,
            parts,
            reach: u64::from(parts[0].max(parts[PARTS - 1])) + bytes as u64,
            exec_hi,
        };
        match space {
            Space::Lds if is_plain_lds => self.routine::<InLds, _>(whole),
            Space::Global | Space::Flat => self.routine::<InDevice, _>(whole),
            _ => {}
        }
    }
}

impl<const PARTS: usize> Whole<PARTS> {
    #[inline(always)]
    fn is_full(&self, wave: &Wave) -> bool {
        wave.scalar(slot::EXEC) == u32::MAX && wave.scalar(slot::EXEC + 1) == self.exec_hi
    }

    /// Where each chunk starts on the host, if all are runs of this stride in one window.
    #[inline(always)]
    fn runs<V: Vector, const STRIDE: usize, const IN_LDS: bool>(
        &self,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Option<[*mut u8; CHUNKS]> {
        let file = wave.first_row();
        // SAFETY: the block has reserved these rows.
        let low = unsafe { &*file.byte_add(self.low) };
        let mut strays = V::splat(0);
        let (window, origin) = if IN_LDS {
            (context.lds.window(), self.offset)
        } else {
            let mut origin = self.base.read(wave).wrapping_add(self.offset);
            if let Some(high) = self.high {
                // SAFETY: as above.
                let high = unsafe { &*file.byte_add(high) };
                for chunk in 0..CHUNKS {
                    if chunk == CHUNKS / 2 && self.exec_hi == 0 {
                        break;
                    }
                    strays = strays.or_difference(V::of(high, chunk), V::splat(high[0]));
                }
                origin = origin.wrapping_add(u64::from(high[0]) << 32);
            }
            let window = context.global.recent(origin.wrapping_add(low[0].into()))?;
            (window, origin.wrapping_sub(window.base()))
        };
        let last = (CHUNK - 1) * STRIDE;
        let limit = window.len().checked_sub(self.reach + last as u64)?;
        let mut hosts = [window.start(); CHUNKS];
        for chunk in 0..CHUNKS {
            if chunk == CHUNKS / 2 && self.exec_hi == 0 {
                break;
            }
            let head = low[chunk * CHUNK];
            // An address in LDS that wraps around is beyond the limit, and so left to the next step.
            let distance = origin.wrapping_add(head.into());
            if distance > limit || !IN_LDS && head > u32::MAX - last as u32 {
                return None;
            }
            strays = strays.or_difference(run::heads::<V, STRIDE>(low, chunk), V::splat(head));
            hosts[chunk] = window.start().wrapping_add(distance as usize);
        }
        if strays.equal(V::splat(0)) == u16::MAX { Some(hosts) } else { None }
    }

    #[inline(always)]
    fn load<V: Vector, const BYTES: usize, const STRIDE: usize, const IN_LDS: bool>(
        &self,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let Some(hosts) = self.runs::<V, STRIDE, IN_LDS>(wave, context) else { return Ok(()) };
        let (rows, parts) = (wave.first_row().wrapping_byte_add(self.data), self.parts);
        for chunk in 0..CHUNKS {
            if chunk == CHUNKS / 2 && self.exec_hi == 0 {
                break;
            }
            if !IN_LDS && STRIDE != 0 {
                run::look_ahead(hosts[chunk]);
            }
            // SAFETY: the run is in its window, and the block has reserved the rows.
            unsafe {
                let vectors = run::read::<V, BYTES, STRIDE, PARTS>(hosts[chunk], parts);
                for row in 0..PARTS * dwords(BYTES) {
                    *(*rows.add(row)).chunk_mut(chunk) = vectors[row].lanes();
                }
            }
        }
        Err(Stop::Leave)
    }
}

struct Load<const BYTES: usize, const IN_LDS: bool>;

impl<const BYTES: usize, const IN_LDS: bool, const PARTS: usize> Routine<Whole<PARTS>>
    for Load<BYTES, IN_LDS>
{
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        whole: &Whole<PARTS>,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        if V::IS_PORTABLE || !whole.is_full(wave) {
            return Ok(());
        }
        // SAFETY: the block has reserved this row.
        let low = unsafe { &*wave.first_row().byte_add(whole.low) };
        if low[0] == low[1] {
            whole.load::<V, BYTES, 0, IN_LDS>(wave, context)
        } else {
            whole.load::<V, BYTES, BYTES, IN_LDS>(wave, context)
        }
    }
}

struct Store<const BYTES: usize, const IN_LDS: bool>;

impl<const BYTES: usize, const IN_LDS: bool> Routine<Whole<1>> for Store<BYTES, IN_LDS> {
    const IS_SHORT_CUT: bool = true;

    #[inline(always)]
    fn run<V: Vector>(
        whole: &Whole<1>,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        if V::IS_PORTABLE || !whole.is_full(wave) {
            return Ok(());
        }
        let Some(hosts) = whole.runs::<V, BYTES, IN_LDS>(wave, context) else { return Ok(()) };
        // SAFETY: the block has reserved these rows.
        let rows = unsafe {
            std::slice::from_raw_parts(wave.first_row().byte_add(whole.data), dwords(BYTES))
        };
        for chunk in 0..CHUNKS {
            if chunk == CHUNKS / 2 && whole.exec_hi == 0 {
                break;
            }
            if !IN_LDS {
                run::look_ahead(hosts[chunk]);
            }
            // SAFETY: the run is in its window.
            unsafe { run::write::<V, BYTES>(hosts[chunk], rows, chunk) };
        }
        Err(Stop::Leave)
    }
}
