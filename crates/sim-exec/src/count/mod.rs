//! Exact counts of what a dispatch does. Each work-group keeps sums of its own and adds them to the
//! dispatch's as it ends, so they do not depend on how groups are spread over threads.

mod instructions;
mod patterns;

use std::sync::{Arc, Mutex, PoisonError};

use rocspec_counts::banks::{self, Banks};
use rocspec_counts::{Count, Counts, LINE_BYTES, LdsPattern};
use rocspec_isa::{Arch, Encoding};

use self::patterns::Patterns;
use crate::wave::LANES;
use crate::{Access, AccessKind, Cause, GroupObserver, Moment, Observer, Place, WorkGroup};

/// Counts one dispatch.
pub struct Tally {
    wants_patterns: bool,
    sums: Mutex<(Counts, Patterns)>,
}

impl Tally {
    /// `wants_patterns` also keeps the addresses of LDS instructions.
    pub fn new(wants_patterns: bool) -> Self {
        Tally { wants_patterns, sums: Mutex::default() }
    }

    /// The counts of the work-groups that have ended, and a pattern for each of their LDS instructions.
    pub fn results(&self) -> (Counts, Vec<LdsPattern>) {
        let (counts, patterns) = &*self.sums.lock().unwrap_or_else(PoisonError::into_inner);
        (*counts, patterns.medians())
    }
}

impl Observer for Tally {
    fn start_group(self: Arc<Self>, group: &WorkGroup) -> Box<dyn GroupObserver> {
        let mut counts = Counts::default();
        counts[Count::Waves] = group.waves as u64;
        let (patterns, lines) = Default::default();
        Box::new(GroupTally { dispatch: self, counts, patterns, entry: None, lines })
    }
}

struct GroupTally {
    dispatch: Arc<Tally>,
    counts: Counts,
    patterns: Patterns,
    /// The address of the kernel's first instruction.
    entry: Option<u64>,
    /// The cache lines that the current instruction has touched, in all of its accesses.
    lines: Vec<u64>,
}

impl GroupTally {
    /// An atomic both reads and writes.
    fn add(&mut self, kind: AccessKind, [read, written]: [Count; 2], amount: usize) {
        self.counts[read] += if kind == AccessKind::Write { 0 } else { amount as u64 };
        self.counts[written] += if kind == AccessKind::Read { 0 } else { amount as u64 };
    }

    fn touch_lines(&mut self, address: u64, bytes: usize) {
        for line in address / LINE_BYTES..=address.saturating_add(bytes as u64 - 1) / LINE_BYTES {
            // Neighbouring lanes mostly share the line that came last.
            if !self.lines.iter().rev().any(|&known| known == line) {
                self.lines.push(line);
            }
        }
    }

    fn serve_lds(&mut self, at: &Moment, access: &Access, addresses: &[Option<u64>]) {
        let banks = if at.instruction.arch.is_rdna() { Banks::RDNA } else { Banks::CDNA };
        let kind = match access.kind {
            AccessKind::Read => banks::Kind::Read,
            AccessKind::Write => banks::Kind::Write,
            AccessKind::Atomic => banks::Kind::Atomic,
        };
        let turns = banks.turns(kind, access.bytes as u32, &addresses[..at.group.lanes]);
        self.counts[Count::BankConflicts] += u64::from(turns.taken - turns.least);
        match at.instruction.encoding {
            Encoding::Flat if at.instruction.arch == Arch::Gfx90a => self.counts[Count::Lds] += 1,
            Encoding::Ds if self.dispatch.wants_patterns => {
                let distance = at.pc.wrapping_sub(self.entry.unwrap_or_default());
                self.patterns.note(distance, turns.taken, at, access.mask);
            }
            _ => {}
        }
    }
}

impl GroupObserver for GroupTally {
    fn instruction(&mut self, at: &Moment) -> Result<(), Cause> {
        self.entry.get_or_insert(at.pc);
        self.lines.clear();
        instructions::count(at, &mut self.counts);
        Ok(())
    }

    fn access(&mut self, at: &Moment, access: &Access) -> Result<(), (Cause, usize)> {
        use Count::*;
        let Access { kind, bytes, .. } = *access;
        if access.is_scalar {
            self.counts[ScalarBytesRead] += bytes as u64;
            return Ok(());
        }
        let (mut global, mut scratch, mut lds) = (0, 0, [None; LANES]);
        let known_lines = self.lines.len();
        for (lane, place) in access.lanes() {
            match place {
                Place::Global(address) => {
                    global += 1;
                    self.touch_lines(address, bytes);
                }
                Place::Scratch(_) => scratch += 1,
                Place::Lds(offset) => lds[lane] = Some(offset.into()),
            }
        }
        self.add(kind, [GlobalBytesRead, GlobalBytesWritten], global * bytes);
        self.add(kind, [LinesRead, LinesWritten], self.lines.len() - known_lines);
        self.add(kind, [ScratchBytesRead, ScratchBytesWritten], scratch * bytes);
        if kind == AccessKind::Atomic {
            self.counts[GlobalAtomics] += global as u64;
        }
        let in_lds = access.mask.count_ones() as usize - global - scratch;
        if in_lds > 0 {
            self.add(kind, [LdsBytesRead, LdsBytesWritten], in_lds * bytes);
            self.serve_lds(at, access, &lds);
        }
        Ok(())
    }

    fn barrier(&mut self, _waiting: u64) {
        self.counts[Count::Barriers] += 1;
    }

    fn end(&mut self) {
        let mut sums = self.dispatch.sums.lock().unwrap_or_else(PoisonError::into_inner);
        sums.0 += &self.counts;
        sums.1.absorb(std::mem::take(&mut self.patterns));
    }
}
