//! One solution on one problem, judged.

use serde::Serialize;

use super::Report;
use crate::problem::Problem;
use crate::run::Trial;

/// Logs print six digits, so rounding explains far less than this.
const AGREEMENT: f64 = 0.01;

/// Why a result's speed is not to be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    /// The time is missing, zero, negative, infinite or NaN.
    ImpossibleTime,
    /// The speed is above the device's peak.
    OverPeak,
    /// The run's own speed does not follow from its sizes and time.
    SpeedDisagrees,
}

impl Flag {
    /// As reports spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::ImpossibleTime => "impossible time",
            Self::OverPeak => "over the peak",
            Self::SpeedDisagrees => "reported speed disagrees",
        }
    }

    /// Whether the result cannot have happened, and so cannot win.
    pub fn is_impossible(self) -> bool {
        self != Self::SpeedDisagrees
    }
}

/// A result. Its fields are those of the JSON, and a figure that is there is finite.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Entry<'a> {
    /// The solution's name, with its number after it if another of the problem has that name.
    pub solution: &'a str,
    /// Its place in the run's list of solutions.
    pub index: Option<u64>,
    /// Its number in the library.
    pub library_index: Option<u64>,
    /// The log's word, or `SKIPPED`.
    pub validation: &'a str,
    /// Whether it won.
    pub winner: bool,
    /// Whether it is the winner, or within noise of it.
    pub within_noise: bool,
    /// The word of its [`Flag`].
    pub flag: Option<&'static str>,
    /// The time of one call.
    pub time_us: Option<f64>,
    /// The speed, from the sizes and the time.
    pub gflops: Option<f64>,
    /// The speed that the run itself gave.
    pub reported_gflops: Option<f64>,
    /// The least traffic over the time, in 10^9 bytes a second.
    pub gb_per_s: Option<f64>,
    /// The share of the peak at the top clock.
    pub efficiency: Option<f64>,
    /// The line of the log.
    pub line: Option<u64>,
}

pub(super) fn flag(report: &Report, problem: &Problem, trial: &Trial) -> Option<Flag> {
    let Some(time_us) = trial.time_us.filter(|time| time.is_normal() && *time > 0.0) else {
        let needs_time = trial.validation.may_win() && !report.run.simulated;
        return needs_time.then_some(Flag::ImpossibleTime);
    };
    let gflops = problem.flops()? / time_us / 1e3;
    ((trial.reported_gflops? - gflops).abs() > AGREEMENT * gflops).then_some(Flag::SpeedDisagrees)
}

impl<'a> Entry<'a> {
    pub(super) fn of(report: &Report, problem: &Problem, trial: &'a Trial) -> Self {
        let time_us = trial.time_us.filter(|time| time.is_finite());
        let rate = |amount: Option<f64>| Some(amount? / time_us.filter(|it| *it > 0.0)? / 1e3);
        Self {
            solution: &trial.solution.name,
            index: trial.solution.index,
            library_index: trial.solution.library_index,
            validation: trial.validation.word(),
            flag: flag(report, problem, trial).map(Flag::word),
            time_us,
            gflops: rate(problem.flops()),
            reported_gflops: trial.reported_gflops,
            gb_per_s: rate(problem.least_bytes()),
            line: trial.line,
            ..Self::default()
        }
    }
}
