//! Loads and stores of whole waves.
//!
//! Each tries the quick ways first: the whole wave at once (`whole`), all lanes at one place in
//! scratch memory, or sixteen lanes at a time (`chunked`). The lanes that are left go one by one,
//! which is where faults are found.

use std::sync::atomic::{Ordering, fence};

use super::address::{Address, Piecewise, Space};
use super::chunked::Chunked;
use super::element::{self, Element, dwords};
use super::space::{Scratch, Window};
use crate::host::{self, Routine, Vector};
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
        self.load_whole::<BYTES, PARTS>(transfer, distances);
        self.routine::<Load<BYTES>, _>((transfer, distances));
    }

    pub fn store(&mut self, transfer: Transfer, bytes: usize) -> Lowered {
        self.observe_access(AccessKind::Write, transfer.address, 0, bytes);
        match bytes {
            1 => self.store_elements::<1>(transfer),
            2 => self.store_elements::<2>(transfer),
            4 => self.store_elements::<4>(transfer),
            8 => self.store_elements::<8>(transfer),
            12 => self.store_elements::<12>(transfer),
            16 => self.store_elements::<16>(transfer),
            _ => return Err(Unimplemented),
        }
        Ok(())
    }

    fn store_elements<const BYTES: usize>(&mut self, transfer: Transfer) {
        self.store_whole::<BYTES>(transfer);
        self.routine::<Store<BYTES>, _>(transfer);
    }
}

/// Where the lanes of a transfer are, as far as the quick ways care.
enum Route {
    /// All at this offset in scratch memory, which is that of whole rows.
    Rows(u32),
    /// These lanes may be in one window.
    Chunks(Chunked, u64),
    /// In device memory, where another work-group or the host may be on the other side.
    Coherent,
    Lanes,
}

impl Transfer {
    /// `reach` is how many bytes from its address a lane accesses.
    #[inline(always)]
    fn route<V: Vector>(
        &self,
        wave: &Wave,
        context: &mut Context,
        lanes: u64,
        reach: usize,
    ) -> Route {
        let Address { space, low, high, .. } = self.address;
        let first = lanes.trailing_zeros() as usize % LANES;
        if !V::IS_PORTABLE
            && space == Space::Lds
            && let Some(low) = low
        {
            let offset = self.address.origin(wave, first) as u32;
            return match Chunked::in_lds(context.lds.window(), low, offset, reach) {
                Some(chunked) => Route::Chunks(chunked, lanes),
                None => Route::Lanes,
            };
        }
        let address = self.address.of_lane(wave, first);
        let near = like_first::<V>(wave, high, first) & lanes;
        match (space.at(address), low) {
            (Space::Scratch, _) => {
                let is_shared = near & like_first::<V>(wave, low, first) == lanes;
                let is_rows = is_shared && reach >= 4 && address.is_multiple_of(4);
                if is_rows { Route::Rows(address as u32) } else { Route::Lanes }
            }
            (Space::Global, _) if self.coherent => Route::Coherent,
            (_, Some(low)) if !V::IS_PORTABLE => {
                let (window, first) = (space.window(context, address), wave.row(low)[first]);
                match Chunked::around(window, address.wrapping_sub(first.into()), low, first, reach)
                {
                    Some(chunked) => Route::Chunks(chunked, near),
                    None => Route::Lanes,
                }
            }
            _ => Route::Lanes,
        }
    }
}

/// The lanes that hold the same as lane `first`, which is all of them if there is no register.
#[inline(always)]
fn like_first<V: Vector>(wave: &Wave, register: Option<Register>, first: usize) -> u64 {
    let Some(register) = register else { return u64::MAX };
    host::lanes_equal::<V>(wave.row(register), wave.row(register)[first])
}

struct Load<const BYTES: usize>;

impl<const BYTES: usize, const PARTS: usize> Routine<(Transfer, [u32; PARTS])> for Load<BYTES> {
    #[inline(always)]
    fn run<V: Vector>(
        (transfer, distances): &(Transfer, [u32; PARTS]),
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let mut lanes = transfer.address.lanes.read(wave);
        if lanes == 0 {
            return Ok(());
        }
        let reach = distances[0].max(distances[PARTS - 1]) as usize + BYTES;
        match transfer.route::<V>(wave, context, lanes, reach) {
            Route::Rows(offset) => {
                let (registers, scratch) = wave.rows_and_scratch(transfer.data);
                let rows = scratch_rows(scratch, offset, BYTES, lanes)?;
                for dword in 0..dwords(BYTES) {
                    host::merge::<V>(&mut registers[dword], &rows[dword], lanes);
                }
                return Ok(());
            }
            Route::Chunks(chunked, near) => {
                // SAFETY: `reach` covers both parts.
                let left = unsafe {
                    chunked.load::<V, BYTES, PARTS>(wave, transfer.data, near, *distances)
                };
                lanes = lanes & !near | left;
            }
            Route::Coherent => context.polls += 1,
            Route::Lanes => {}
        }
        if lanes == 0 {
            Ok(())
        } else {
            load_lanes::<BYTES>(transfer, distances, wave, context, lanes)
        }
    }
}

struct Store<const BYTES: usize>;

impl<const BYTES: usize> Routine<Transfer> for Store<BYTES> {
    #[inline(always)]
    fn run<V: Vector>(
        transfer: &Transfer,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop> {
        let mut lanes = transfer.address.lanes.read(wave);
        if lanes == 0 {
            return Ok(());
        }
        match transfer.route::<V>(wave, context, lanes, BYTES) {
            Route::Rows(offset) => {
                let (registers, scratch) = wave.rows_and_scratch(transfer.data);
                let rows = scratch_rows(scratch, offset, BYTES, lanes)?;
                for dword in 0..dwords(BYTES) {
                    host::merge::<V>(&mut rows[dword], &registers[dword], lanes);
                }
                return Ok(());
            }
            Route::Chunks(chunked, near) => {
                // SAFETY: the route was found for `BYTES` bytes.
                lanes =
                    lanes & !near | unsafe { chunked.store::<V, BYTES>(wave, transfer.data, near) };
            }
            Route::Coherent => {
                store_lanes::<BYTES>(transfer, wave, context, lanes)?;
                // The only order that the host's memory does not keep by itself is store, then load.
                fence(Ordering::SeqCst);
                return Ok(());
            }
            Route::Lanes => {}
        }
        if lanes == 0 { Ok(()) } else { store_lanes::<BYTES>(transfer, wave, context, lanes) }
    }
}

#[inline(always)]
fn scratch_rows(
    scratch: &mut Scratch,
    offset: u32,
    bytes: usize,
    lanes: u64,
) -> Result<&mut [Row], Stop> {
    scratch.rows(offset, bytes).map_err(|cause| Stop::fault(cause, lanes_of(lanes).next()))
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
    transfer: &Transfer,
    distances: &[u32],
    wave: &mut Wave,
    context: &mut Context,
    lanes: u64,
) -> Result<(), Stop> {
    for (part, &distance) in distances.iter().enumerate() {
        let address =
            Address { offset: transfer.address.offset + distance as i32, ..transfer.address };
        load_part::<BYTES>(&address, wave, context, lanes, part * dwords(BYTES))?;
    }
    let registers = [0, 1, 2, 3].map(|index| transfer.data.plus(index));
    context.commit(wave, &registers[..distances.len() * dwords(BYTES)], lanes);
    Ok(())
}

/// Leaves the data in the spare rows.
fn load_part<const BYTES: usize>(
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
