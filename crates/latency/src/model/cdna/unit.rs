//! Runs the waves of one compute unit on one clock, and notes what a trace would say of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cast::{Cast, SIMDS};
use super::op::{Kind, Op};
use super::queues::{Lds, Memory, ScalarCache};
use super::scenario::Scenario;
use super::state::{Simd, Until, Wave, drain, latest};
use super::timing::{SLOT, Timing};
use crate::prediction::Cause;

/// One execution's latency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sample {
    pub position: u32,
    pub cycles: u64,
    pub cause: Cause,
}

struct Unit<'a> {
    ops: &'a [Op],
    timing: &'a Timing,
    scenario: &'a Scenario,
    waves: Vec<Wave<'a>>,
    /// Whose turn is next. The older wave wins a tie.
    turns: BinaryHeap<Reverse<(u64, usize)>>,
    simds: [Simd; SIMDS],
    lds: Lds,
    memory: Memory,
    scalar_cache: ScalarCache,
    samples: Vec<Sample>,
}

pub(super) fn run(ops: &[Op], cast: &Cast, timing: &Timing, scenario: &Scenario) -> Vec<Sample> {
    let mut unit = Unit {
        ops,
        timing,
        scenario,
        waves: Vec::new(),
        turns: BinaryHeap::new(),
        simds: Default::default(),
        lds: Lds::default(),
        memory: Memory::default(),
        scalar_cache: ScalarCache::default(),
        samples: Vec::new(),
    };
    for (id, path) in cast.paths.iter().take(scenario.waves).enumerate() {
        unit.waves.push(Wave { path, ..Wave::default() });
        let launch = (id / SIMDS) as u64 * timing.launch_gap + (id % SIMDS) as u64 * SLOT;
        unit.prepare(id, true, launch, launch + timing.fetch_latency.next_multiple_of(SLOT));
    }
    while let Some(Reverse((_, id))) = unit.turns.pop() {
        unit.attempt(id);
    }
    unit.samples
}

impl Unit<'_> {
    fn next_op(&self, id: usize) -> Option<Op> {
        self.waves[id].path.first().map(|&position| self.ops[position as usize])
    }

    /// Books the first attempt at a wave's next instruction. A trace calls the time before it idle.
    fn prepare(&mut self, id: usize, jumped: bool, issued: u64, end: u64) {
        let Some(op) = self.next_op(id) else {
            return self.release(id / SIMDS, self.waves[id].now);
        };
        let wave = &mut self.waves[id];
        let operands = match op.kind {
            Kind::Scalar | Kind::ScalarMemory { .. } | Kind::Branch => wave.scalar_ready,
            Kind::Lds { .. } | Kind::Memory { .. } => wave.memory_ready,
            _ => 0,
        };
        let fetched = wave.fetch.arrival(op.code, jumped, issued, self.timing);
        let ready = end.max(operands).max(fetched).next_multiple_of(SLOT);
        wave.since = if op.kind.is_immediate() { end } else { ready };
        wave.held_by = None;
        wave.now = ready;
        // A wave keeps the way to memory through a run of such instructions.
        let memory = matches!(op.kind, Kind::Memory { .. });
        let in_run = std::mem::replace(&mut wave.in_memory, memory) && memory;
        self.turns.push(Reverse((if in_run { 0 } else { ready }, id)));
    }

    fn attempt(&mut self, id: usize) {
        let Some(op) = self.next_op(id) else { return };
        let now = self.waves[id].now;
        let (free, cause) = self.simds[id % SIMDS].free(op, now);
        if free > now {
            self.waves[id].held_by = Some(cause);
            self.waves[id].now = free.next_multiple_of(SLOT);
            return self.turns.push(Reverse((self.waves[id].now, id)));
        }
        if matches!(op.kind, Kind::Barrier) {
            self.waves[id].at_barrier = true;
            return self.release(id / SIMDS, now);
        }
        let issued = self.issue(op, id, now);
        self.retire(op, id, issued);
    }

    /// Takes what `op` needs, and says when it issues.
    fn issue(&mut self, op: Op, id: usize, now: u64) -> Until {
        let (timing, scenario) = (self.timing, self.scenario);
        let (wave, simd) = (&mut self.waves[id], &mut self.simds[id % SIMDS]);
        match op.kind {
            Kind::Scalar => simd.scalar = now + SLOT,
            Kind::ScalarMemory { line } => {
                simd.scalar = now + SLOT;
                let done = self.scalar_cache.load(line, now, scenario.scalar_miss, timing);
                wave.lgkm.push_back((done, Cause::MemoryWait));
            }
            Kind::Vector { writes_scalar, .. } => {
                simd.vector = now + op.issue;
                wave.memory_ready = simd.vector - SLOT + timing.vector_to_memory;
                if writes_scalar {
                    wave.scalar_ready = now + timing.vector_to_scalar;
                }
            }
            Kind::Matrix { cycles, long_operands, shared, .. } => {
                let start = now + op.issue - SLOT;
                let reading = if long_operands { timing.matrix_long_operands } else { 0 };
                simd.vector = start + SLOT;
                simd.matrix = start + cycles;
                simd.after_matrix = simd.matrix + timing.matrix_drain;
                simd.beside_matrix =
                    if shared { simd.matrix } else { start + timing.matrix_to_vector + reading };
                simd.lds_beside_matrix = start + timing.matrix_to_lds;
            }
            Kind::Lds { service, sent, long_return } => {
                let service = scenario.load_banks(service);
                let passage = self.lds.request(id % SIMDS, now, service, sent, timing);
                let blame = |other| if service.conflicts() { Cause::BankConflict } else { other };
                let latency =
                    if long_return { timing.lds_long_latency } else { timing.lds_latency };
                wave.lgkm.push_back((passage.done + latency, blame(Cause::LdsWait)));
                return latest(now, [(passage.issue, blame(Cause::LdsQueue))]);
            }
            Kind::Memory { bytes, sent } => {
                let passage = self.memory.request(id % SIMDS, now, (bytes, sent), timing, scenario);
                wave.vm.push_back((passage.done, Cause::MemoryWait));
                return latest(now, [(passage.issue, Cause::MemoryQueue)]);
            }
            Kind::Wait { vm, lgkm } => {
                let limits = [drain(&mut wave.vm, vm), drain(&mut wave.lgkm, lgkm)];
                return latest(now, limits.map(|(done, why)| (done.saturating_sub(SLOT), why)));
            }
            Kind::End => {
                let (done, why) = latest(now, [drain(&mut wave.vm, Some(0))]);
                return (done + timing.end_latency, why);
            }
            Kind::Branch | Kind::Nop | Kind::Barrier => {}
        }
        (now, Cause::Issue)
    }

    fn retire(&mut self, op: Op, id: usize, (issued, cause): Until) {
        let issued = issued.next_multiple_of(SLOT);
        let wave = &mut self.waves[id];
        let Some((&position, rest)) = wave.path.split_first() else { return };
        wave.path = rest;
        let (since, held_by) = (wave.since, wave.held_by);
        let cause = if cause == Cause::Issue { held_by.unwrap_or(cause) } else { cause };
        let jumped = rest.first().is_some_and(|&next| next != position + 1);
        let next = self.next_op(id).map(|next| next.kind);
        let mut end = issued + op.issue;
        let reading = match op.kind {
            Kind::Matrix { long_operands: true, .. } => end + self.timing.matrix_long_operands,
            _ => end,
        };
        // A trace ends the reading of long operands early if it sees the next instruction wait.
        let seen = |next| matches!(next, Kind::Vector { .. } | Kind::Matrix { .. });
        if !next.is_some_and(|next| seen(next) || next.is_immediate()) {
            end = reading;
        }
        self.prepare(id, jumped, issued, end);
        let cycles = self.waves[id].since.clamp(end, reading) - since;
        self.samples.push(Sample { position, cycles, cause });
    }

    /// Lets a work-group pass its barrier, if all its waves are there or have ended.
    fn release(&mut self, group: usize, now: u64) {
        let members = group * SIMDS..self.waves.len().min((group + 1) * SIMDS);
        if self.waves[members.clone()].iter().all(|it| it.at_barrier || it.path.is_empty()) {
            let waiting: Vec<_> =
                members.filter(|&id| std::mem::take(&mut self.waves[id].at_barrier)).collect();
            for id in waiting {
                let Some(op) = self.next_op(id) else { continue };
                self.retire(op, id, (now + self.timing.barrier_latency, Cause::Barrier));
            }
        }
    }
}
