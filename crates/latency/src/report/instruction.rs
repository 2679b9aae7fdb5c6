//! One instruction: what the profiler saw beside what a model expects.

use std::fmt;

use serde::Serialize;

use crate::listing::Line;
use crate::measured::Measured;
use crate::prediction::{Cause, Prediction};

/// An instruction. Its fields are those of the JSON; all times are in shader clock cycles.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Instruction {
    /// Its number in the capture or the listing.
    pub index: u64,
    /// In LLVM's syntax.
    pub text: String,
    /// How often the profiler saw it. `None` without a capture.
    pub hits: Option<u64>,
    /// Its median latency, or its mean rounded down where the capture has only sums.
    pub profiler: Option<u64>,
    /// The latency that the model expects.
    pub model: Option<u64>,
    /// The least that would be no surprise.
    pub model_min: Option<u64>,
    /// The most that would be no surprise.
    pub model_max: Option<u64>,
    /// `profiler` less `model`.
    pub delta: Option<i64>,
    /// Whether `profiler` is outside the model's range.
    pub surprise: bool,
    /// What decides `model`.
    pub cause: Option<&'static str>,
    /// Of a surprise, what probably brought it about.
    pub likely_cause: Option<&'static str>,
    /// Whether a wave ran it, in the capture or on the path that a prediction follows.
    pub executed: bool,
    /// Its mean latency.
    pub mean: Option<f64>,
    /// The sum of its latencies.
    pub latency: Option<u64>,
    /// The sum of the cycles in which it could not issue.
    pub stall: Option<u64>,
    /// The sum of the cycles before its first attempts.
    pub idle: Option<u64>,
    /// Its address in its code object.
    pub address: Option<u64>,
    /// The kernel that it belongs to.
    pub kernel: Option<String>,
    /// `path:line`, with inlined frames joined by ` -> `.
    pub source: Option<String>,
}

impl Instruction {
    pub(super) fn new(line: &Line, measured: Option<&Measured>) -> Self {
        Self {
            index: line.index,
            text: line.text.clone(),
            hits: measured.map(|it| it.hits),
            profiler: measured.and_then(|it| it.median.or(it.latency.checked_div(it.hits))),
            executed: measured.is_some_and(|it| it.hits > 0),
            mean: measured.and_then(Measured::mean),
            latency: measured.map(|it| it.latency),
            stall: measured.map(|it| it.stall),
            idle: measured.map(|it| it.idle),
            address: line.address,
            kernel: line.kernel.as_deref().map(str::to_owned),
            source: line.source.as_deref().filter(|it| !it.is_empty()).map(str::to_owned),
            ..Self::default()
        }
    }

    /// Sets what a model expects, in place of what another did.
    pub(super) fn expect(&mut self, cycles: Option<[u64; 3]>) {
        [self.model, self.model_min, self.model_max] = cycles.map_or([None; 3], |it| it.map(Some));
        let both = self.profiler.zip(cycles);
        self.delta = both.map(|(seen, [best, ..])| difference(seen, best));
        let is_outside = both.is_some_and(|(seen, [_, min, max])| !(min..=max).contains(&seen));
        self.surprise = is_outside && !self.is_end();
    }

    /// Sets what our model expects, with its reasons.
    pub(super) fn predict(&mut self, prediction: &Prediction) {
        self.executed |= self.hits.is_none();
        self.expect(Some([prediction.best, prediction.min, prediction.max]));
        self.cause = Some(name(prediction.cause));
        self.explain(Some(prediction));
    }

    /// Names the likely cause of a surprise, if our model knows the instruction.
    pub(super) fn explain(&mut self, prediction: Option<&Prediction>) {
        self.likely_cause = prediction.filter(|_| self.surprise).map(|it| {
            if self.delta > Some(0) { why_slower(it.risk) } else { why_faster(it.cause) }
        });
    }

    /// Whether it ends its wave. It then lasts until the wave is gone, so totals leave it out.
    pub fn is_end(&self) -> bool {
        self.text.trim_start().starts_with("s_endpgm")
    }

    /// The size of `delta`.
    pub fn abs_delta(&self) -> Option<u64> {
        self.delta.map(i64::unsigned_abs)
    }

    /// The cycles that it accounts for: all that were measured, or else the model's for one run.
    pub fn cost(&self) -> u64 {
        self.latency.or(self.model).unwrap_or(0)
    }
}

/// `minuend - subtrahend`, as far as the type holds it.
pub(crate) fn difference(minuend: u64, subtrahend: u64) -> i64 {
    let signed = |number| i64::try_from(number).unwrap_or(i64::MAX);
    signed(minuend) - signed(subtrahend)
}

/// rocRoller's line: `* ds_read_b32 v1, v0, model 4, profiler 8, delta 4`.
impl fmt::Display for Instruction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.delta.is_some_and(|delta| delta != 0) { '*' } else { ' ' };
        write!(out, "{mark} {}", self.text)?;
        self.model.iter().try_for_each(|cycles| write!(out, ", model {cycles}"))?;
        self.profiler.iter().try_for_each(|cycles| write!(out, ", profiler {cycles}"))?;
        self.delta.iter().try_for_each(|cycles| write!(out, ", delta {cycles}"))
    }
}

fn name(cause: Cause) -> &'static str {
    match cause {
        Cause::Issue => "issue",
        Cause::Dependency => "dependency",
        Cause::MatrixPipeline => "matrix pipeline",
        Cause::LdsQueue => "LDS queue",
        Cause::BankConflict => "bank conflict",
        Cause::LdsWait => "LDS wait",
        Cause::MemoryQueue => "memory queue",
        Cause::MemoryWait => "memory wait",
        Cause::Barrier => "barrier",
        Cause::OtherWaves => "other waves",
    }
}

fn why_slower(risk: Cause) -> &'static str {
    match risk {
        Cause::Issue | Cause::OtherWaves => "other waves held the SIMD",
        Cause::Dependency => "an operand was not ready",
        Cause::MatrixPipeline => "the matrix pipeline was busy",
        Cause::LdsQueue => "the LDS queue was full",
        Cause::BankConflict => "lanes conflict on LDS banks",
        Cause::LdsWait => "the LDS was slow: bank conflicts, or other waves",
        Cause::MemoryQueue => "the queue to memory was full",
        Cause::MemoryWait => "memory was slow: cache misses, or contention",
        Cause::Barrier => "other waves reached the barrier late",
    }
}

fn why_faster(cause: Cause) -> &'static str {
    match cause {
        Cause::Issue => "it issues faster than modelled",
        Cause::Dependency => "its operands were ready early",
        Cause::MatrixPipeline => "the matrix pipeline was free early",
        Cause::LdsQueue | Cause::MemoryQueue => "its queue had room",
        Cause::BankConflict => "fewer bank conflicts than assumed",
        Cause::LdsWait | Cause::MemoryWait => "the data had already arrived",
        Cause::Barrier => "the waves reached the barrier together",
        Cause::OtherWaves => "other waves left the SIMD free",
    }
}
