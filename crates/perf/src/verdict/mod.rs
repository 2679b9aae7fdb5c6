//! Judging a run: each speed is recomputed, and each problem gets a winner.

mod entry;
mod names;
mod ranking;

use std::collections::BTreeSet;

pub use entry::{Entry, Flag};
pub use ranking::{Counts, Ranking};

use crate::device::{Device, Peak, Unidentified};
use crate::model::ModelOptions;
use crate::run::Run;

const SIMULATED: &str = "the software GPU checks results, but gives no speeds and so no winner";

/// What a peak is the peak of, such as `f16 matrix`.
pub fn unit(peak: Peak<'_>) -> String {
    format!("{} {}", peak.element, peak.unit)
}

/// A run, judged. The figures of a result are worked out when it is asked for, so that a huge log
/// costs little more than its rows.
#[derive(Debug, Clone)]
pub struct Report {
    /// What was judged.
    pub run: Run,
    /// Its device, unless that is unknown or simulated.
    pub device: Option<Device>,
    /// What a reader should know of the run and its device.
    pub notes: Vec<String>,
    model: ModelOptions,
    tie: f64,
    standings: Vec<ranking::Standing>,
}

impl Report {
    /// Judges `run`. A time that exceeds the best by at most the fraction `tie` is within noise.
    pub fn new(
        run: Run,
        device: Result<Device, Unidentified>,
        model: ModelOptions,
        tie: f64,
    ) -> Self {
        let (device, of_device) = match device {
            _ if run.simulated => (None, vec![SIMULATED.to_owned()]),
            Ok(device) => (Some(device.clone()), device.notes),
            Err(why) => (None, vec![why.to_string()]),
        };
        let notes = [run.notes.clone(), of_device].concat();
        let mut report = Self { run, device, notes, model, tie, standings: Vec::new() };
        let standing = |trials| ranking::Standing::of(&report, trials);
        report.standings = report.run.problems.iter().map(standing).collect();
        let unverified: BTreeSet<_> = (report.problems().filter_map(Ranking::peak))
            .filter(|peak| !peak.verified)
            .map(unit)
            .collect();
        let note = |unit| format!("the device table's rate for {unit} is unverified");
        report.notes.extend(unverified.into_iter().map(note));
        report
    }

    /// How many of all its results are failed, skipped or flagged.
    pub fn counts(&self) -> Counts {
        let sum = |count: fn(Counts) -> usize| self.problems().map(|it| count(it.counts())).sum();
        Counts {
            failed: sum(|it| it.failed),
            skipped: sum(|it| it.skipped),
            impossible: sum(|it| it.impossible),
            disagreeing: sum(|it| it.disagreeing),
        }
    }

    /// The problems, in the run's order.
    pub fn problems(&self) -> impl ExactSizeIterator<Item = Ranking<'_>> {
        let pairs = self.run.problems.iter().zip(&self.standings);
        pairs.map(|(trials, standing)| Ranking { report: self, trials, standing })
    }
}
