//! One wave, instruction by instruction.

mod alu;
mod memory;
mod sequencer;

use super::counters::Counters;
use super::numbers::Numbers;
use super::operation::Operation;
use super::pipe::Pipe;
use crate::prediction::{Cause, Prediction};
use crate::schedule;
use crate::text::{Class, Registers};

/// How many other waves compete with one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Company {
    simd: u64,
    lds: u64,
}

impl Company {
    pub fn of(wave: &schedule::Wave) -> Self {
        let on_simd = u64::from(wave.waves_on_simd.unwrap_or(1).max(1));
        // A trace follows one SIMD, and another as busy shares its way to the LDS.
        let on_unit = (2 * on_simd).max(wave.waves_on_unit.unwrap_or(0).into());
        Self { simd: on_simd - 1, lds: if on_simd == 1 { 0 } else { on_unit - 1 } }
    }
}

#[derive(Clone, Copy, Default)]
struct Register {
    /// When the ALU that writes it can read it.
    written: u64,
    /// When another unit can use it.
    released: u64,
    by_vector: bool,
}

pub(super) struct Wave<'a> {
    n: &'a Numbers,
    company: Company,
    registers: Vec<Register>,
    vector: Pipe,
    scalar: Pipe,
    counters: Counters,
    previous: Option<&'a Operation>,
    /// When the previous instruction issued.
    issued: u64,
    /// The earliest attempt at the next one.
    ready: u64,
    /// Until when a full queue stalls it.
    blocked: (u64, Cause),
    /// By how much the waits so far could have been longer, and shorter.
    late: u64,
    early: u64,
    transcendental_free: u64,
    lds_free: u64,
    /// The banks' cycles, at worst, of what has gone to the LDS since it was last empty.
    lds_backlog: u64,
    memory_free: u64,
    /// Until then, caches and page tables are cold.
    has_waited_for_scalars: bool,
    has_waited_for_vectors: bool,
    /// Whether a hidden instruction stands before the next one.
    after_hint: bool,
    /// How many instructions from now each part of an `s_delay_alu` applies.
    delays: [Option<u8>; 2],
}

impl<'a> Wave<'a> {
    pub fn new(n: &'a Numbers, company: Company) -> Self {
        Self {
            n,
            company,
            registers: vec![Register::default(); Registers::SLOTS],
            vector: Pipe::default(),
            scalar: Pipe::default(),
            counters: Counters::default(),
            previous: None,
            issued: 0,
            ready: 0,
            blocked: (0, Cause::Issue),
            late: 0,
            early: 0,
            transcendental_free: 0,
            lds_free: 0,
            lds_backlog: 0,
            memory_free: 0,
            has_waited_for_scalars: false,
            has_waited_for_vectors: false,
            after_hint: false,
            delays: [None; 2],
        }
    }

    /// Gives `record` the position and the latency of each execution.
    pub fn run(
        mut self,
        code: &'a [Operation],
        path: &[u32],
        mut record: impl FnMut(usize, Prediction),
    ) {
        let mut next = 0;
        for position in path.iter().map(|&it| it as usize).filter(|&it| it < code.len()) {
            let operation = &code[position];
            // A trace's path lacks the hidden instructions that lie on it.
            let hidden = code[..position].iter().rev().take_while(|it| it.hidden).count();
            if !(position - hidden..=position).contains(&next) && self.previous.is_some() {
                self.ready = self.ready.max(self.issued + self.n.branch_taken);
            }
            next = position + 1;
            if operation.hidden {
                record(position, exactly(0, Cause::Issue));
                continue;
            }
            code[position - hidden..position].iter().for_each(|it| self.hint(&it.instruction));
            record(position, self.step(operation));
        }
    }

    fn step(&mut self, operation: &'a Operation) -> Prediction {
        let prediction = match operation.instruction.class {
            Class::End => self.end(),
            Class::Barrier if !operation.instruction.mnemonic.contains("signal") => self.barrier(),
            _ if operation.is_immediate() => self.immediate(operation),
            _ => self.issue(operation),
        };
        self.ready = self.ready.max(self.issued + 1);
        self.delays = self.delays.map(|delay| delay?.checked_sub(1));
        (self.previous, self.after_hint) = (Some(operation), false);
        prediction
    }

    /// An instruction for a unit. Its latency is its stall at a full queue, and its own cycles.
    fn issue(&mut self, operation: &Operation) -> Prediction {
        let (n, instruction) = (self.n, &operation.instruction);
        let class = instruction.class;
        let (held, operands) = self.operands(instruction);
        let delayed = self.delays.contains(&Some(0));
        let mut attempt = self.ready.max(held).max(if delayed { operands } else { 0 });
        if self.after_hint && self.previous.is_some_and(Operation::is_immediate) {
            attempt = attempt.max(self.issued + 2);
        }
        let continues = self.previous.is_some_and(|it| it.instruction.class.is_vector_alu())
            && attempt == self.ready;
        let (room, cause) = self.blocked;
        let stall = room.saturating_sub(attempt);
        self.issued = attempt + stall;
        let mut prediction = exactly(operation.traced, Cause::Issue);
        if stall > 0 {
            (prediction.max, prediction.risk) = (operation.traced + 2 * stall, cause);
            // A trace mostly counts a plain vector instruction's turn in the queue as idle.
            let follows_matrix =
                self.previous.is_some_and(|it| it.instruction.class == Class::Matrix);
            if matches!(class, Class::Matrix | Class::Scalar) || follows_matrix {
                (prediction.best, prediction.cause) = (operation.traced + stall, cause);
            }
        }
        match class {
            Class::Scalar => self.scalar_alu(operation, operands),
            Class::ScalarMemory => self.scalar_load(),
            _ if class.is_vector_alu() => self.vector_alu(operation, operands),
            _ if class.is_lds() => self.lds(operation),
            _ if class.is_vector_memory() => self.memory(operation),
            _ => {}
        }
        let (more, risk) = match class {
            Class::Matrix => ((self.company.simd + 1) * operation.busy, Cause::MatrixPipeline),
            Class::Double => ((self.company.simd + 1) * n.double, Cause::Issue),
            // The oldest wave keeps the ALU while it can issue, so another waits to get in.
            _ if class.is_vector_alu() && !continues => (2 * self.company.simd, Cause::OtherWaves),
            _ if class.is_vector_alu() => (0, prediction.cause),
            _ if class.is_lds() => (self.lds_backlog.saturating_sub(64), Cause::LdsQueue),
            _ if class.is_vector_memory() => {
                (self.company.lds * operation.busy, Cause::MemoryQueue)
            }
            Class::ScalarMemory => (self.company.simd.min(2), Cause::OtherWaves),
            _ => (0, prediction.cause),
        };
        if more > 0 {
            (prediction.max, prediction.risk) = (prediction.max + more, risk);
        }
        prediction
    }
}

fn exactly(best: u64, cause: Cause) -> Prediction {
    Prediction { best, min: best, max: best, cause, risk: cause }
}
