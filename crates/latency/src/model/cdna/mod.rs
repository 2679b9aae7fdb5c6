//! The model of CDNA: a simulation of the waves that share a compute unit.

mod cast;
mod fetch;
mod op;
mod queues;
mod range;
mod scenario;
mod state;
#[cfg(test)]
mod tests;
mod timing;
mod unit;

use self::cast::{Cast, SIMDS};
use self::op::Op;
use self::range::Setting;
use self::scenario::Scenario;
pub(super) use self::timing::Timing;
use self::unit::Sample;
use crate::listing::Listing;
use crate::prediction::{Hints, Prediction};
use crate::schedule::Schedule;
use crate::text::Instruction;

/// What is the same under any parameters, so that fitting prepares it once.
pub(super) struct Dispatch<'a> {
    listing: &'a Listing,
    instructions: Vec<Instruction>,
    casts: Vec<Cast>,
}

impl<'a> Dispatch<'a> {
    pub fn new(listing: &'a Listing, schedule: &Schedule) -> Self {
        let instructions = listing.lines.iter().map(|it| Instruction::parse(&it.text)).collect();
        Self { listing, instructions, casts: cast::choose(schedule, listing.lines.len()) }
    }

    /// Each line's likeliest cycles.
    pub fn best(&self, timing: &Timing) -> Vec<Option<u64>> {
        let ops = op::decode(self.listing, &self.instructions, &Hints::default(), timing);
        let mut cycles = vec![None; ops.len()];
        for sample in self.casts.iter().flat_map(|cast| likeliest(&ops, cast, timing)).flatten() {
            cycles[sample.position as usize].get_or_insert(sample.cycles);
        }
        cycles
    }

    pub fn predict(&self, hints: &Hints, timing: &Timing) -> Vec<Option<Prediction>> {
        let ops = op::decode(self.listing, &self.instructions, hints, timing);
        let mut predictions = vec![None; ops.len()];
        for cast in &self.casts {
            let others = [Scenario::fastest(timing), Scenario::slowest(cast, timing)]
                .map(|scenario| medians(unit::run(&ops, cast, timing, &scenario), ops.len()));
            for best in likeliest(&ops, cast, timing).into_iter().flatten() {
                let at = best.position as usize;
                let setting = Setting {
                    before: &ops[..at],
                    waves_on_simd: cast.waves_on_simd,
                    alone: cast.paths.len() == 1,
                };
                let others = others.iter().filter_map(|medians| medians[at]);
                predictions[at]
                    .get_or_insert_with(|| range::predict(ops[at], best, others, setting, timing));
            }
        }
        predictions
    }
}

/// Real work-groups drift apart and meet less than simulated ones, so runs of both kinds count.
fn likeliest(ops: &[Op], cast: &Cast, timing: &Timing) -> Vec<Option<Sample>> {
    let mut samples = unit::run(ops, cast, timing, &Scenario::typical(cast, timing));
    if cast.paths.len() > SIMDS {
        let apart = unit::run(ops, cast, timing, &Scenario::apart(cast, timing));
        samples.extend(apart.repeat(timing.apart_weight.min(16) as usize));
    }
    medians(samples, ops.len())
}

/// Each line's lower median.
fn medians(samples: Vec<Sample>, lines: usize) -> Vec<Option<Sample>> {
    let mut lines = vec![Vec::new(); lines];
    for sample in samples {
        lines[sample.position as usize].push(sample);
    }
    let median = |mut samples: Vec<Sample>| {
        let middle = samples.len().checked_sub(1)? / 2;
        Some(*samples.select_nth_unstable(middle).1)
    };
    lines.into_iter().map(median).collect()
}
