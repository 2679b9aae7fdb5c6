//! The scalar and vector ALUs, and the registers that they hold.

use super::{Register, Wave};
use crate::model::rdna::operation::Operation;
use crate::text::{Class, File, Instruction};

impl Wave<'_> {
    /// Until when other units hold its registers, and when its own ALU has written its operands.
    pub(super) fn operands(&self, instruction: &Instruction) -> (u64, u64) {
        let (class, mut held, mut written) = (instruction.class, 0, 0);
        let is_alu = class.is_vector_alu() || class == Class::Scalar;
        for register in instruction.reads.iter().flat_map(|it| &self.registers[it.slots()]) {
            if class.is_vector_alu() || is_alu && !register.by_vector {
                written = register.written.max(written);
            } else {
                held = register.released.max(held);
            }
        }
        if !is_alu {
            let results = instruction.writes.iter().flat_map(|it| &self.registers[it.slots()]);
            held = results.map(|register| register.released).fold(held, u64::max);
        }
        (held, written)
    }

    fn write(&mut self, instruction: &Instruction, register: Register) {
        for results in &instruction.writes {
            self.registers[results.slots()].fill(register);
        }
    }

    pub(super) fn scalar_alu(&mut self, operation: &Operation, operands: u64) {
        let n = self.n;
        let start = self.scalar.push(self.issued.max(operands), operation.busy, false);
        let (written, released) = (start + n.scalar_latency, start + n.scalar_export);
        self.write(&operation.instruction, Register { written, released, by_vector: false });
        if let Some((room, cause)) = self.scalar.room(n.scalar_queue) {
            self.blocked = self.blocked.max((room.saturating_sub(n.scalar_slack), cause));
        }
    }

    pub(super) fn vector_alu(&mut self, operation: &Operation, operands: u64) {
        let (n, class) = (self.n, operation.instruction.class);
        let (mut ready, mut busy) = (self.issued.max(operands), operation.busy);
        let mut latency = n.vector_latency + busy - 1;
        if class == Class::Transcendental {
            // It has a pipe of its own, which runs beside the main one.
            ready = ready.max(self.transcendental_free);
            self.transcendental_free = ready.max(self.vector.free) + busy;
            self.ready = self.issued + operation.traced;
            (busy, latency) = (1, n.transcendental_latency);
        } else if class == Class::Matrix {
            latency = busy;
            if !self.vector.holds_matrix || self.vector.free < self.issued {
                ready = ready.max(self.issued + n.matrix_start);
            }
        } else {
            self.ready = self.issued + busy;
        }
        let start = self.vector.push(ready, busy, class == Class::Matrix);
        let (written, released) = (start + latency, start + busy + n.vector_export - 1);
        self.write(&operation.instruction, Register { written, released, by_vector: true });
        // A load may not overwrite what the ALU has yet to read.
        for sources in operation.instruction.reads.iter().filter(|it| it.file == File::Vector) {
            self.registers[sources.slots()].iter_mut().for_each(|it| it.released = released);
        }
        self.blocked =
            self.vector.room(n.vector_queue).map_or(self.blocked, |it| it.max(self.blocked));
    }
}
