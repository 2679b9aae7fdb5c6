//! What needs no unit: hints, waits, barriers and the end.

use super::{Wave, exactly};
use crate::model::rdna::operation::Operation;
use crate::model::rdna::pipe::Pipe;
use crate::prediction::{Cause, Prediction};
use crate::text::{Class, Instruction, Waits};

impl Wave<'_> {
    pub(super) fn hint(&mut self, hint: &Instruction) {
        self.after_hint = true;
        if hint.mnemonic != "s_delay_alu" {
            self.ready = self.ready.max(self.alus_drained(hint));
            return;
        }
        let skip = match hint.operands.split_once("instskip(") {
            Some((_, rest)) if rest.starts_with("next") => 1,
            Some((_, rest)) => {
                let digit = rest.strip_prefix("skip_").and_then(|it| it.get(..1)?.parse().ok());
                digit.map_or(0, |skipped: u8| skipped + 1)
            }
            None => 0,
        };
        self.delays = [Some(0), hint.operands.contains("instid1").then_some(skip)];
    }

    /// When the ALUs have written what `s_wait_alu` or `s_waitcnt_depctr` waits for.
    fn alus_drained(&self, wait: &Instruction) -> u64 {
        let clear = |bits: i64, name| match wait.immediate {
            Some(mask) => mask & bits == 0,
            None => wait.operands.contains(name),
        };
        let after = |pipe: &Pipe, export: u64| (pipe.free + export).saturating_sub(1);
        let vector = [0xf000, 0xe00, 0x2].into_iter().any(|field| clear(field, "va_"));
        let vector = vector.then(|| after(&self.vector, self.n.vector_export));
        let scalar = clear(1, "sa_").then(|| after(&self.scalar, self.n.scalar_export));
        vector.max(scalar).unwrap_or(0)
    }

    /// When the previous record ends, from where a trace counts an immediate instruction.
    fn previous_end(&self) -> u64 {
        self.issued + self.previous.map_or(0, |previous| previous.traced)
    }

    pub(super) fn immediate(&mut self, operation: &Operation) -> Prediction {
        let (n, instruction) = (self.n, &operation.instruction);
        let gap = match self.previous.map(|it| (it.instruction.class, it.is_immediate())) {
            None => 0,
            Some((Class::Store, _)) if instruction.class == Class::Nop => n.nop_after_store,
            Some((Class::Barrier, _) | (_, true)) => 1,
            Some(_) => n.sequencer_gap,
        };
        let mut floor = (self.issued + gap).max(self.ready).max(self.blocked.0);
        let count = instruction.immediate.map_or(0, |count| count as u64 & 0x7f);
        let mut spread = if gap > 1 { 2 } else { 0 };
        match instruction.mnemonic.as_str() {
            "s_nop" => floor += count,
            "s_sleep" => {
                (floor, spread) = (floor + (count * n.sleep).saturating_sub(n.sleep / 2), n.sleep)
            }
            "s_wait_alu" | "s_waitcnt_depctr" => {
                (floor, spread) = (floor.max(self.alus_drained(instruction)), 8);
            }
            _ => {}
        }
        self.has_waited_for_scalars |= instruction.waits.km.or(instruction.waits.lgkm) == Some(0);
        self.has_waited_for_vectors |= instruction.waits.vm.is_some();
        self.wait(instruction.waits, floor, spread)
    }

    /// Holds the wave until `floor`, give or take `spread`, and until `waits` is satisfied.
    fn wait(&mut self, waits: Waits, floor: u64, spread: u64) -> Prediction {
        let from = self.previous_end();
        let latency = |until: u64| until.saturating_sub(from) + 1;
        let mut prediction = exactly(latency(floor), Cause::Issue);
        prediction.min = latency(floor.saturating_sub(spread));
        prediction.max = latency(floor + spread);
        self.issued = floor;
        for completion in self.counters.retire(waits) {
            if completion.likely > self.issued {
                (self.issued, prediction.cause) = (completion.likely, completion.cause);
            }
            let least = latency(completion.earliest.saturating_sub(self.late));
            let most = latency(completion.latest + self.early);
            prediction.min = prediction.min.max(least);
            if most > prediction.max {
                (prediction.max, prediction.risk) = (most, completion.risk);
            }
        }
        prediction.best = latency(self.issued);
        self.settle(prediction)
    }

    /// Notes how far the wave's clock may be off after a wait.
    fn settle(&mut self, mut prediction: Prediction) -> Prediction {
        prediction.min = prediction.min.min(prediction.best);
        prediction.max = prediction.max.max(prediction.best);
        self.late += prediction.max - prediction.best;
        self.early += prediction.best - prediction.min;
        prediction
    }

    pub(super) fn barrier(&mut self) -> Prediction {
        let best = self.n.barrier;
        self.issued = self.ready.max(self.blocked.0) + best.saturating_sub(1);
        self.settle(Prediction {
            min: 1,
            max: self.n.barrier_most,
            ..exactly(best, Cause::Barrier)
        })
    }

    /// A wave ends once its stores have arrived.
    pub(super) fn end(&mut self) -> Prediction {
        let all = Waits { vm: Some(0), store: Some(0), lgkm: Some(0), ..Waits::default() };
        let prediction = self.wait(all, self.ready + self.n.end, self.n.end);
        Prediction { min: 1, ..prediction }
    }
}
