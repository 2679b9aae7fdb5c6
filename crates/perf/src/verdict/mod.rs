//! Judging a run: each speed is recomputed, and each problem gets a winner.

mod entry;
mod names;
mod ranking;

pub use entry::{Entry, Flag};
pub use ranking::{Counts, Ranking};

use crate::run::Run;

/// A run, judged. The figures of a result are worked out when it is asked for, so that a huge log
/// costs little more than its rows.
#[derive(Debug, Clone)]
pub struct Report {
    /// What was judged.
    pub run: Run,
    tie: f64,
    standings: Vec<ranking::Standing>,
}

impl Report {
    /// Judges `run`. A time that exceeds the best by at most the fraction `tie` is within noise.
    pub fn new(run: Run, tie: f64) -> Self {
        let mut report = Self { run, tie, standings: Vec::new() };
        let standing = |trials| ranking::Standing::of(&report, trials);
        report.standings = report.run.problems.iter().map(standing).collect();
        report
    }

    /// The problems, in the run's order.
    pub fn problems(&self) -> impl ExactSizeIterator<Item = Ranking<'_>> {
        let pairs = self.run.problems.iter().zip(&self.standings);
        pairs.map(|(trials, standing)| Ranking { report: self, trials, standing })
    }
}
