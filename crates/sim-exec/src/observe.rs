//! Shows a dispatch, as it runs, to observers: the counters and the checks.
//!
//! Observed waves run a [`Variant`](crate::wave::Variant) of their own, whose blocks have a step
//! before each instruction and before each access. Other waves never meet those steps.

use std::sync::Arc;

use rocspec_isa::Instruction;

use crate::Cause;
use crate::launch::Grid;
use crate::memory::{Address, Space};
use crate::scalar::Scalar;
use crate::step::{Emitter, Stop};
use crate::wave::{LANES, Status, Wave, lanes_of};

/// Watches one dispatch. It is called from several threads at once.
pub trait Observer: Send + Sync {
    /// What watches a work-group that is about to start.
    fn start_group(self: Arc<Self>, group: &WorkGroup) -> Box<dyn GroupObserver>;
}

/// Watches one work-group, whose waves take turns on one thread at a time. An observer that gives an
/// error ends the dispatch with that fault, at the instruction that it was shown.
pub trait GroupObserver: Send {
    /// A wave is about to run an instruction, perhaps with no active lane.
    fn instruction(&mut self, _at: &Moment) -> Result<(), Cause> {
        Ok(())
    }

    /// The instruction shown last is about to access memory, with at least one lane. `ds_read2`,
    /// `ds_write2` and each dword of a buffer instruction make an access each. The error names a lane.
    fn access(&mut self, _at: &Moment, _access: &Access) -> Result<(), (Cause, usize)> {
        Ok(())
    }

    /// Every wave that has not ended is at a barrier, which now opens. Bit `n` of `waiting` is wave `n`.
    fn barrier(&mut self, _waiting: u64) {}

    /// Every wave has ended. A group of a dispatch that faults or is abandoned may never get here.
    fn end(&mut self) {}
}

/// A work-group's place and shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WorkGroup {
    /// Its id in x, y and z.
    pub id: [u32; 3],
    /// Its work-items in x, y and z, which are fewer at the edge of some grids.
    pub size: [u32; 3],
    /// How many waves it has.
    pub waves: usize,
    /// The lanes of a wave.
    pub lanes: usize,
    /// The bytes of its LDS.
    pub lds_bytes: u32,
}

impl WorkGroup {
    /// The x, y and z, within the group, of a lane's work-item.
    pub fn work_item(&self, wave: usize, lane: usize) -> [u32; 3] {
        let (index, [width, height, _]) = ((wave * self.lanes + lane) as u32, self.size);
        [index % width, index / width % height, index / width / height]
    }
}

/// A wave, just before an instruction takes effect.
pub struct Moment<'a> {
    /// The instruction, with its register operands.
    pub instruction: &'a Instruction,
    /// Its GPU address.
    pub pc: u64,
    /// The work-group.
    pub group: &'a WorkGroup,
    /// The wave's number within the group.
    pub wave: usize,
    pub(crate) registers: &'a Wave,
}

impl Moment<'_> {
    /// The active lanes.
    pub fn exec(&self) -> u64 {
        Scalar::EXEC.read(self.registers) & u64::MAX >> (LANES - self.group.lanes)
    }
}

/// What an access does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants say it")]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
}

/// Where one lane's access starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A GPU address.
    Global(u64),
    /// An offset in the work-group's LDS.
    Lds(u32),
    /// An offset in the work-item's scratch memory.
    Scratch(u32),
}

/// One access of a wave.
pub struct Access<'a> {
    /// What it does.
    pub kind: AccessKind,
    /// The bytes of each lane.
    pub bytes: usize,
    /// The wave makes it once, through the scalar unit. It shows as lane 0's.
    pub is_scalar: bool,
    /// The lanes that take part.
    pub mask: u64,
    places: &'a [Place],
}

impl Access<'_> {
    /// Each lane that takes part, lowest first, and its place.
    pub fn lanes(&self) -> impl Iterator<Item = (usize, Place)> + Clone {
        let takes_part = |&(lane, _): &(usize, Place)| self.mask >> lane & 1 != 0;
        self.places.iter().copied().enumerate().filter(takes_part)
    }
}

/// The observers of one work-group.
#[derive(Default)]
pub struct Watch {
    group: WorkGroup,
    observers: Vec<Box<dyn GroupObserver>>,
}

impl Watch {
    /// None where nobody observes the dispatch.
    #[inline]
    pub fn start(grid: &Grid, id: [u32; 3], waves: &mut [Wave]) -> Option<Box<Self>> {
        let is_observed = !grid.observers.is_empty();
        (0..).zip(&mut *waves).for_each(|(n, wave)| wave.observed_as = is_observed.then_some(n));
        is_observed.then(|| {
            let (size, lds_bytes) = (grid.group_size(id), grid.lds_bytes());
            let lanes = waves[0].all_lanes().count_ones() as usize;
            let group = WorkGroup { id, size, waves: waves.len(), lanes, lds_bytes };
            let start = |observer: &Arc<dyn Observer>| Arc::clone(observer).start_group(&group);
            Box::new(Watch { observers: grid.observers.iter().map(start).collect(), group })
        })
    }

    pub fn barrier(&mut self, waves: &[Wave]) {
        let bit = |mask, wave: &Wave| mask << 1 | u64::from(wave.status == Status::AtBarrier);
        let waiting = waves.iter().rfold(0, bit);
        self.observers.iter_mut().for_each(|observer| observer.barrier(waiting));
    }

    pub fn end(&mut self) {
        self.observers.iter_mut().for_each(|observer| observer.end());
    }

    fn show<E>(
        &mut self,
        (instruction, pc): &(Instruction, u64),
        registers: &Wave,
        show: impl Fn(&mut dyn GroupObserver, &Moment) -> Result<(), E>,
    ) -> Result<(), E> {
        let wave = registers.observed_as.unwrap_or_default().into();
        let at = Moment { instruction, pc: *pc, group: &self.group, wave, registers };
        self.observers.iter_mut().try_for_each(|observer| show(&mut **observer, &at))
    }

    fn access(
        &mut self,
        site: &(Instruction, u64),
        wave: &Wave,
        access: &Access,
    ) -> Result<(), Stop> {
        self.show(site, wave, |observer, at| observer.access(at, access))
            .map_err(|(cause, lane)| Stop::fault(cause, (!access.is_scalar).then_some(lane)))
    }
}

/// Each of these emits nothing unless the block is for observed waves.
impl Emitter {
    /// Comes before the steps of each instruction.
    pub fn observe_instruction(&mut self, instruction: &Instruction) {
        self.observed = self.variant.is_observed.then_some((*instruction, self.pc));
        let Some(site) = self.observed else { return };
        self.step(move |wave, context| {
            let Some(watch) = &mut context.watch else { return Ok(()) };
            watch
                .show(&site, wave, |observer, at| observer.instruction(at))
                .map_err(|cause| Stop::fault(cause, None))
        });
    }

    /// Comes right before a step that accesses `bytes` bytes at `distance` from each lane's address.
    pub fn observe_access(
        &mut self,
        kind: AccessKind,
        address: Address,
        distance: u32,
        bytes: usize,
    ) {
        let Some(site) = self.observed else { return };
        let address = Address { offset: address.offset + distance as i32, ..address };
        self.step(move |wave, context| {
            let Some(watch) = &mut context.watch else { return Ok(()) };
            let mask = address.lanes.read(wave) & u64::MAX >> (LANES - watch.group.lanes);
            if mask == 0 {
                return Ok(());
            }
            let mut places = [Place::Global(0); LANES];
            for lane in lanes_of(mask) {
                let flat = address.of_lane(wave, lane);
                places[lane] = match address.space.at(flat) {
                    Space::Lds => Place::Lds(flat as u32),
                    Space::Scratch => Place::Scratch(flat as u32),
                    _ => Place::Global(flat),
                };
            }
            watch.access(
                &site,
                wave,
                &Access { kind, bytes, is_scalar: false, mask, places: &places },
            )
        });
    }

    /// The same for a scalar load, whose address and bytes `locate` gives.
    pub fn observe_scalar_load(
        &mut self,
        locate: impl Fn(&Wave) -> (u64, usize) + Send + Sync + 'static,
    ) {
        let Some(site) = self.observed else { return };
        self.step(move |wave, context| {
            let (address, bytes) = locate(wave);
            let Some(watch) = context.watch.as_mut().filter(|_| bytes > 0) else { return Ok(()) };
            let (kind, places) = (AccessKind::Read, &[Place::Global(address)]);
            watch.access(&site, wave, &Access { kind, bytes, is_scalar: true, mask: 1, places })
        });
    }
}
