//! What a tuning run found, whether it was read from a log or swept live.

use std::sync::Arc;

use rocspec_stats::Estimate;

use crate::problem::Problem;
use crate::solution::Solution;

/// The results of one run, as reported: nothing here is judged yet.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    /// What wrote it, such as `hipblaslt-bench`.
    pub origin: String,
    /// Whether it used the software GPU. Such a run has no times.
    pub simulated: bool,
    /// What it says of its device.
    pub device: DeviceClues,
    /// Its problems, in order.
    pub problems: Vec<Trials>,
    /// What a reader should know, such as that the last line was cut short.
    pub notes: Vec<String>,
}

/// What a run says of its device.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DeviceClues {
    /// The name that the driver gives.
    pub name: Option<String>,
    /// The architecture, such as `gfx942` or `sm_90`.
    pub arch: Option<String>,
    /// Compute units.
    pub compute_units: Option<u32>,
    /// The top clock of the compute units.
    pub clock_mhz: Option<f64>,
    /// The top clock of the memory.
    pub memory_clock_mhz: Option<f64>,
    /// Width of the memory bus.
    pub memory_bus_bits: Option<u32>,
    /// Device memory.
    pub memory_bytes: Option<u64>,
}

/// A problem, and the solutions that were tried on it.
#[derive(Debug, Clone, PartialEq)]
pub struct Trials {
    /// Its number in the run.
    pub index: usize,
    /// What was computed.
    pub problem: Problem,
    /// A trial for each solution, in order.
    pub trials: Vec<Trial>,
}

/// One solution on one problem.
#[derive(Debug, Clone, PartialEq)]
pub struct Trial {
    /// The solution.
    pub solution: Arc<Solution>,
    /// Whether its result was right.
    pub validation: Validation,
    /// The time of one call, as reported: it may be zero or NaN.
    pub time_us: Option<f64>,
    /// Half the width of the time's 95% interval, as a fraction of it, where samples were kept.
    pub uncertainty: Option<f64>,
    /// The speed that the run itself gave.
    pub reported_gflops: Option<f64>,
    /// The bandwidth that the run itself gave, in bytes a second whatever its label said.
    pub reported_bandwidth: Option<f64>,
    /// The device's state meanwhile.
    pub sensors: Sensors,
    /// The line of the log, from 1.
    pub line: Option<u64>,
}

impl Trial {
    /// The time, for comparing.
    pub fn estimate(&self) -> Option<Estimate> {
        self.time_us.map(|value| Estimate { value, uncertainty: self.uncertainty })
    }
}

/// Means of what was sampled while a solution ran.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sensors {
    /// The clock of the compute units.
    pub clock_mhz: Option<f64>,
    /// The clock of the memory.
    pub memory_clock_mhz: Option<f64>,
    /// In degrees Celsius.
    pub temperature: Option<f64>,
}

/// What came of checking a solution's result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Validation {
    /// It was right.
    Passed,
    /// It was not checked.
    NoCheck,
    /// The solution was not run.
    Skipped,
    /// Any other word, such as `FAILED` or `WRONG_HARDWARE`.
    Failed(Box<str>),
}

impl Validation {
    /// Reads a log's word, in any letter case.
    pub fn from_word(word: &str) -> Self {
        [Self::Passed, Self::NoCheck, Self::Skipped]
            .into_iter()
            .find(|known| known.word().eq_ignore_ascii_case(word))
            .unwrap_or_else(|| Self::Failed(word.to_ascii_uppercase().into()))
    }

    /// The word that logs use.
    pub fn word(&self) -> &str {
        match self {
            Self::Passed => "PASSED",
            Self::NoCheck => "NO_CHECK",
            Self::Skipped => "SKIPPED",
            Self::Failed(word) => word,
        }
    }

    /// Whether a solution with this outcome may win.
    pub fn may_win(&self) -> bool {
        matches!(self, Self::Passed | Self::NoCheck)
    }
}
