//! Races between waves in LDS, and reads of LDS that was never written.

use rocspec_isa::Location;
use rustc_hash::FxHashMap;

use super::cell::{Cell, Mark, Use};
use super::finding::{Actor, Bug, Reporter, describe};
use super::order::Order;
use super::suspects::{Suspect, Suspects};
use super::trail::Site;
use crate::wave::Register;
use crate::{Access, AccessKind, Moment, Place, WorkGroup};

/// What is known of a work-group's LDS.
pub struct Shadow {
    cells: Vec<Cell>,
    /// 4, until the first access that is not to whole dwords; then 1.
    cell_bytes: usize,
    order: Order,
    accesses: u32,
    /// For each site, its first read since the last barrier of what nobody had written yet.
    early_reads: FxHashMap<Site, (AccessKind, Suspect)>,
}

impl Shadow {
    pub fn new(group: &WorkGroup) -> Self {
        Self {
            cells: vec![Cell::default(); group.lds_bytes.div_ceil(4) as usize],
            cell_bytes: 4,
            order: Order::new(group.waves),
            accesses: 0,
            early_reads: FxHashMap::default(),
        }
    }

    /// `index` counts the accesses of one instruction.
    pub fn access(
        &mut self,
        at: &Moment,
        site: Site,
        access: &Access,
        index: usize,
        suspects: &mut Suspects,
        reporter: &mut Reporter,
    ) {
        if self.cells.is_empty() {
            return;
        }
        self.accesses = self.accesses.wrapping_add(1);
        let (kind, bytes, serial, time) =
            (access.kind, access.bytes, self.accesses, self.order.now);
        let name = if kind == AccessKind::Read { "" } else { at.instruction.opcode.mnemonic() };
        let is_exchange = name.contains("xchg") || name.contains("_swap");
        let is_swap = is_exchange || name.contains("cmps");
        let needs_value = kind != AccessKind::Write && !is_exchange;
        let data = data_register(at, index).filter(|_| kind == AccessKind::Write);
        let first_byte = if name.ends_with("d16_hi") { 2 } else { 0 };
        for (lane, place) in access.lanes() {
            let Place::Lds(start) = place else { continue };
            let start = start as usize;
            if !(start | bytes).is_multiple_of(self.cell_bytes) {
                self.split_cells();
            }
            let (size, actor) = (self.cell_bytes, Actor::new(site, at.wave, lane));
            let range = start / size..((start + bytes) / size).min(self.cells.len());
            let Some(cells) = self.cells.get_mut(range) else { continue };
            // Bytes that were not written beside some that were are a structure's padding.
            let is_unwritten = |dword: &[Cell]| dword.iter().all(|cell| !cell.is_written);
            let dwords = cells.chunks(4 / size).enumerate();
            for (dword, _) in dwords.filter(|(_, dword)| needs_value && is_unwritten(dword)) {
                let may_be_padding = !is_unwritten(cells);
                let read = Suspect { actor, place, bytes, dword, time, may_be_padding };
                if kind == AccessKind::Atomic || !suspects.add(at, index, read) {
                    self.early_reads.entry(site).or_insert((kind, read));
                }
            }
            let mark = Mark { actor, time };
            for (byte, cell) in (first_byte..).step_by(size).zip(cells) {
                let value = data.map_or(0, |first| {
                    let dword = at.registers.row(first.plus(byte / 4))[lane];
                    dword >> (byte % 4 * 8) & u32::MAX >> (32 - 8 * size)
                });
                if let Some((other, verb)) =
                    cell.record(Use { mark, serial, kind, is_swap, value }, &self.order)
                {
                    reporter.report(Bug::LdsRace, [actor, other], || {
                        let deed = match other.wave == actor.wave {
                            true => "writes another value there at once".to_owned(),
                            false => {
                                format!("of another wave {verb} there, with no barrier between")
                            }
                        };
                        [describe(kind, bytes, place), deed]
                    });
                }
            }
        }
        self.order.access(at, access);
    }

    /// An instruction uses what `read` found in unwritten LDS.
    pub fn used(&mut self, read: Suspect, reporter: &mut Reporter) {
        if self.order.is_before_barrier(read.time) {
            report_unwritten(AccessKind::Read, read, reporter);
        } else {
            self.early_reads.entry(read.actor.site).or_insert((AccessKind::Read, read));
        }
    }

    /// Ends the time between two barriers. A read whose write merely came late was a race.
    pub fn synchronize(&mut self, reporter: &mut Reporter) {
        for (_, (kind, read)) in self.early_reads.drain() {
            let write = self.cells[unwritten_offset(read) / self.cell_bytes].write;
            if write.time == 0 || write.actor.wave == read.actor.wave {
                report_unwritten(kind, read, reporter);
            }
        }
        self.order.barrier();
    }

    #[cold]
    fn split_cells(&mut self) {
        self.cells = self.cells.iter().flat_map(Cell::split).collect();
        self.cell_bytes = 1;
    }
}

fn unwritten_offset(read: Suspect) -> usize {
    let start = if let Place::Lds(start) = read.place { start as usize } else { 0 };
    start + 4 * read.dword
}

fn report_unwritten(kind: AccessKind, read: Suspect, reporter: &mut Reporter) {
    reporter.report(Bug::UnwrittenLds, [read.actor], || {
        let deed = describe(kind, read.bytes, read.place);
        [format!("{deed}, but nothing has written LDS address {:#x}", unwritten_offset(read))]
    });
}

/// The first register of what a store's `index`th access writes.
fn data_register(at: &Moment, index: usize) -> Option<Register> {
    match at.instruction.src.get(index).copied()??.location {
        Location::Vgpr(number) => Some(Register::V0.plus(number.into())),
        Location::Agpr(number) => Some(Register::A0.plus(number.into())),
        _ => None,
    }
}
