//! Loads and stores of whole waves.
//!
//! Each tries the quick ways first: all lanes at one place in scratch memory, or eight lanes at a
//! time (`chunked`). The lanes that are left go one by one, which is where faults are found.

use std::sync::atomic::{Ordering, fence};

use super::address::{Address, Piecewise, Space};
use super::chunked::Chunked;
use super::element::{self, Element, dwords};
use super::space::Window;
use crate::observe::AccessKind;
use crate::step::{Context, Emitter, Lowered, Stop, Unimplemented};
use crate::wave::{LANES, Register, Row, Wave, lanes_of};

/// A load into, or a store from, the registers from `data` on.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub address: Address,
    pub data: Register,
    /// The access is volatile or atomic: another work-group or the host may be on its other side.
    pub coherent: bool,
}

impl Emitter {
    pub fn load(&mut self, transfer: Transfer, bytes: usize) -> Lowered {
        match bytes {
            1 => self.load_parts::<1, 1>(transfer, [0]),
            2 => self.load_parts::<2, 1>(transfer, [0]),
            4 => self.load_parts::<4, 1>(transfer, [0]),
            8 => self.load_parts::<8, 1>(transfer, [0]),
            12 => self.load_parts::<12, 1>(transfer, [0]),
            16 => self.load_parts::<16, 1>(transfer, [0]),
            _ => return Err(Unimplemented),
        }
        Ok(())
    }

    /// Loads an element at each of `distances` from the address, into consecutive registers.
    pub fn load_parts<const BYTES: usize, const PARTS: usize>(
        &mut self,
        transfer: Transfer,
        distances: [u32; PARTS],
    ) {
        for distance in distances {
            self.observe_access(AccessKind::Read, transfer.address, distance, BYTES);
        }
        let registers: [_; 4] = std::array::from_fn(|index| transfer.data.plus(index));
        self.step(move |wave, context| {
            let lanes = transfer.address.lanes.read(wave);
            if lanes != 0 {
                transfer.load::<BYTES, PARTS>(wave, context, lanes, distances)?;
                context.commit(wave, &registers[..PARTS * dwords(BYTES)], lanes);
            }
            Ok(())
        });
    }

    pub fn store(&mut self, transfer: Transfer, bytes: usize) -> Lowered {
        self.observe_access(AccessKind::Write, transfer.address, 0, bytes);
        match bytes {
            1 => self.step(move |wave, context| transfer.store::<1>(wave, context)),
            2 => self.step(move |wave, context| transfer.store::<2>(wave, context)),
            4 => self.step(move |wave, context| transfer.store::<4>(wave, context)),
            8 => self.step(move |wave, context| transfer.store::<8>(wave, context)),
            12 => self.step(move |wave, context| transfer.store::<12>(wave, context)),
            16 => self.step(move |wave, context| transfer.store::<16>(wave, context)),
            _ => return Err(Unimplemented),
        }
        Ok(())
    }
}

impl Transfer {
    /// The scratch offset of all `lanes`, if they share one and it is that of whole rows.
    #[inline]
    fn shared_offset(
        &self,
        wave: &Wave,
        context: &Context,
        lanes: u64,
        bytes: usize,
    ) -> Option<u32> {
        let first = lanes.trailing_zeros() as usize % LANES;
        let is_uniform = |register: Register| {
            let row = wave.row(register);
            context.simd.lanes_equal(row, row[first]) & lanes == lanes
        };
        let offset = self.address.of_lane(wave, first) as u32;
        let Address { low, high, .. } = self.address;
        (bytes >= 4
            && offset.is_multiple_of(4)
            && low.is_none_or(is_uniform)
            && high.is_none_or(is_uniform))
        .then_some(offset)
    }

    /// Leaves the data in the spare rows.
    #[inline(always)]
    fn load<const BYTES: usize, const PARTS: usize>(
        &self,
        wave: &mut Wave,
        context: &mut Context,
        mut lanes: u64,
        distances: [u32; PARTS],
    ) -> Result<(), Stop> {
        let first = lanes.trailing_zeros() as usize % LANES;
        let address = self.address.of_lane(wave, first);
        match self.address.space.at(address) {
            Space::Scratch => {
                if let Some(offset) = self.shared_offset(wave, context, lanes, BYTES) {
                    let rows = wave
                        .scratch
                        .rows(offset, BYTES)
                        .map_err(|c| Stop::fault(c, Some(first)))?;
                    context
                        .spare
                        .iter_mut()
                        .zip(rows)
                        .for_each(|(spare, row)| **spare = row.clone());
                    return Ok(());
                }
            }
            Space::Global if self.coherent => context.polls += 1,
            _ => {
                if let Some(chunked) = Chunked::new(&self.address, wave, context, lanes, address) {
                    lanes &= !chunked.load::<BYTES, PARTS>(&mut context.spare, distances);
                }
            }
        }
        if lanes != 0 {
            for (part, distance) in distances.into_iter().enumerate() {
                let address =
                    Address { offset: self.address.offset + distance as i32, ..self.address };
                load_lanes::<BYTES>(&address, wave, context, lanes, part * dwords(BYTES))?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn store<const BYTES: usize>(
        &self,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let mut lanes = self.address.lanes.read(wave);
        if lanes == 0 {
            return Ok(());
        }
        let first = lanes.trailing_zeros() as usize % LANES;
        let address = self.address.of_lane(wave, first);
        match self.address.space.at(address) {
            Space::Scratch => {
                if let Some(offset) = self.shared_offset(wave, context, lanes, BYTES) {
                    return self.store_rows(wave, context, lanes, offset, BYTES);
                }
            }
            Space::Global if self.coherent => {
                store_lanes::<BYTES>(self, wave, context, lanes)?;
                // The only order that the host's memory does not keep by itself is store, then load.
                fence(Ordering::SeqCst);
                return Ok(());
            }
            _ => {
                if let Some(chunked) = Chunked::new(&self.address, wave, context, lanes, address) {
                    lanes &= !chunked.store::<BYTES>(data_rows::<BYTES>(wave, self.data));
                }
            }
        }
        if lanes == 0 { Ok(()) } else { store_lanes::<BYTES>(self, wave, context, lanes) }
    }

    fn store_rows(
        &self,
        wave: &mut Wave,
        context: &mut Context,
        lanes: u64,
        offset: u32,
        bytes: usize,
    ) -> Result<(), Stop> {
        let (data, scratch) = wave.rows_and_scratch(self.data);
        let rows = scratch
            .rows(offset, bytes)
            .map_err(|cause| Stop::fault(cause, lanes_of(lanes).next()))?;
        for (row, data) in rows.iter_mut().zip(data) {
            context.simd.keep_inactive(row, data, !lanes);
        }
        Ok(())
    }
}

#[inline(always)]
fn data_rows<const BYTES: usize>(wave: &Wave, first: Register) -> [&Row; 4] {
    std::array::from_fn(|n| if n < dwords(BYTES) { wave.row(first.plus(n)) } else { &Row::ZERO })
}

/// The host's pointer for one lane. `window` is the last lane's, which is nearly always right.
#[inline(always)]
pub fn locate(
    window: &mut Window,
    space: Space,
    context: &mut Context,
    at: u64,
    bytes: usize,
) -> Option<*mut u8> {
    window.get(at, bytes).or_else(|| {
        *window = space.window(context, at);
        window.get(at, bytes)
    })
}

#[inline(never)]
fn load_lanes<const BYTES: usize>(
    address: &Address,
    wave: &mut Wave,
    context: &mut Context,
    lanes: u64,
    first_spare: usize,
) -> Result<(), Stop> {
    let (space, mut window) = (address.space, Window::EMPTY);
    for lane in lanes_of(lanes) {
        let address = address.of_lane(wave, lane);
        let element = match locate(&mut window, space, context, address, BYTES) {
            // SAFETY: a window's memory is readable for the length of the slice.
            Some(host) => unsafe { element::read_whole::<BYTES>(host) },
            None => {
                let mut bytes = [0; 16];
                let mut access =
                    Piecewise { context, scratch: &mut wave.scratch, space, address, lane };
                access.read(&mut bytes[..BYTES]).map_err(|cause| Stop::fault(cause, Some(lane)))?;
                element::from_bytes(bytes)
            }
        };
        for (index, &dword) in element[..dwords(BYTES)].iter().enumerate() {
            context.spare[first_spare + index][lane] = dword;
        }
    }
    Ok(())
}

#[inline(never)]
fn store_lanes<const BYTES: usize>(
    transfer: &Transfer,
    wave: &mut Wave,
    context: &mut Context,
    lanes: u64,
) -> Result<(), Stop> {
    let (space, mut window) = (transfer.address.space, Window::EMPTY);
    for lane in lanes_of(lanes) {
        let address = transfer.address.of_lane(wave, lane);
        let element: Element = data_rows::<BYTES>(wave, transfer.data).map(|row| row[lane]);
        match locate(&mut window, space, context, address, BYTES) {
            // SAFETY: a window's memory is writable for the length of the slice.
            Some(host) => unsafe { element::write_whole::<BYTES>(host, element) },
            None => Piecewise { context, scratch: &mut wave.scratch, space, address, lane }
                .write(&element::to_bytes(element)[..BYTES])
                .map_err(|cause| Stop::fault(cause, Some(lane)))?,
        }
    }
    Ok(())
}
