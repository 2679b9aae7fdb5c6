//! When accesses to the LDS and to memory complete.

use super::Wave;
use crate::model::rdna::counters::{Completion, Counter};
use crate::model::rdna::operation::Operation;
use crate::prediction::Cause;
use crate::text::Class;

impl Wave<'_> {
    fn expect(&mut self, counter: Counter, [least, likely, most]: [u64; 3], why: [Cause; 2]) {
        let completion = Completion {
            likely: self.issued + likely,
            earliest: self.issued + self.late + least,
            latest: self.issued.saturating_sub(self.early) + most,
            cause: why[0],
            risk: why[1],
        };
        self.counters.add(counter, completion);
    }

    pub(super) fn scalar_load(&mut self) {
        let n = self.n;
        let likely = if self.has_waited_for_scalars { n.scalar_load } else { n.scalar_load_first };
        let latency = [n.scalar_load_least, likely, n.memory_most];
        self.expect(Counter::Scalar, latency, [Cause::MemoryWait; 2]);
    }

    pub(super) fn lds(&mut self, operation: &Operation) {
        let Some(banks) = operation.banks else { return };
        let (n, instruction) = (self.n, &operation.instruction);
        let is_wide = instruction.class == Class::LdsRead && instruction.access_bytes > 8;
        let fixed = n.lds + operation.busy + if is_wide { n.lds_wide_read } else { 0 };
        let queued = self.lds_free.saturating_sub(self.issued);
        let backlog = if queued == 0 { 0 } else { self.lds_backlog };
        self.lds_free = self.issued + queued + u64::from(banks.cycles).max(operation.busy);
        self.lds_backlog = backlog + u64::from(banks.most);
        let others = self.company.lds * (backlog + operation.busy + u64::from(banks.cycles));
        let likely = fixed + queued + u64::from(banks.cycles);
        let most = likely.max(fixed + self.lds_backlog) + others;
        let cause = if banks.conflicts() { Cause::BankConflict } else { Cause::LdsWait };
        let risk = if self.company.lds > 0 { Cause::OtherWaves } else { Cause::BankConflict };
        self.expect(Counter::Lds, [n.lds, likely, most], [cause, risk]);
    }

    pub(super) fn memory(&mut self, operation: &Operation) {
        let (n, instruction) = (self.n, &operation.instruction);
        let (counter, least, likely) = match instruction.writes.is_empty() {
            false if self.has_waited_for_vectors => (Counter::Load, n.load_least, n.load),
            false => (Counter::Load, n.load_least, n.load_first),
            true if instruction.mnemonic.contains("inv") => (Counter::Load, 0, n.invalidate),
            true => (Counter::Store, n.load_least, n.store),
        };
        // Data moves at a dword of each lane in a cycle.
        let moved = u64::from(instruction.dwords()).max(operation.busy);
        self.memory_free = self.memory_free.max(self.issued) + moved;
        let likely = likely + self.memory_free - self.issued;
        self.expect(counter, [least, likely, n.memory_most], [Cause::MemoryWait; 2]);
    }
}
