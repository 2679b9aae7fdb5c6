//! The model of gfx11 and gfx12, where a wave can issue in every cycle.
//!
//! A trace of these chips gives an instruction its stall and the fixed cycles of its kind. Time that
//! a wave is held for an operand counts as idle, outside any latency, but it shortens later waits.
//! One wave is simulated at a time; those that share its SIMD and its LDS widen the ranges.

mod counters;
mod numbers;
mod operation;
mod pipe;
#[cfg(test)]
mod tests;
mod wave;

use std::collections::BTreeMap;

use self::numbers::Numbers;
use self::operation::Operation;
use self::wave::{Company, Wave};
use super::lds::Banks;
use super::{ModelError, Parameters};
use crate::listing::Listing;
use crate::prediction::{Hints, Prediction};
use crate::schedule::Schedule;

#[derive(Debug, Clone)]
pub(super) struct Rdna {
    numbers: Numbers,
    banks: Banks,
}

impl Rdna {
    pub(super) fn new(parameters: &Parameters) -> Result<Self, ModelError> {
        Ok(Self { numbers: Numbers::new(parameters)?, banks: Banks::new(parameters)? })
    }

    pub(super) fn predict(
        &self,
        listing: &Listing,
        schedule: &Schedule,
        hints: &Hints,
    ) -> Vec<Option<Prediction>> {
        let operations = Operation::all(listing, self, hints);
        let mut alike = BTreeMap::<_, u64>::new();
        for wave in &schedule.waves {
            let company = Company::of(wave);
            *alike.entry((&wave.path, company)).or_default() += 1;
        }
        let mut samples = vec![Vec::new(); operations.len()];
        for ((path, company), waves) in alike {
            Wave::new(&self.numbers, company).run(&operations, path, |position, prediction| {
                let seen: &mut Vec<(Prediction, u64)> = &mut samples[position];
                match seen.last_mut() {
                    Some((last, count)) if *last == prediction => *count += waves,
                    _ => seen.push((prediction, waves)),
                }
            });
        }
        samples.iter_mut().map(|seen| median(seen)).collect()
    }
}

/// Where each execution lies in its range, their median lies between the medians of the bounds.
fn median(samples: &mut [(Prediction, u64)]) -> Option<Prediction> {
    let mut middle =
        |key: fn(&Prediction) -> u64| rocspec_stats::lower_median(samples, key).copied();
    let (least, most) = (middle(|it| it.min)?, middle(|it| it.max)?);
    Some(Prediction { min: least.min, max: most.max, risk: most.risk, ..middle(|it| it.best)? })
}
