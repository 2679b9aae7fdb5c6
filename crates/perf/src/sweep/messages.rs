//! What passes between a sweep and its worker, as lines of JSON.

use serde::{Deserialize, Serialize};

use super::plan::{Candidate, Product};

/// Starts each answer, to tell it from what a kernel prints.
pub const MARK: &str = "rocspec-answer ";

/// Asks for one trial.
pub type Question = (Product, Candidate);

/// The device once it is open, and then an outcome for each question. An error ends the sweep.
pub type Answer<T> = Result<T, String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Opened {
    pub simulated: bool,
    pub name: String,
    pub arch: String,
    pub compute_units: u32,
    pub clock_mhz: u32,
    pub memory_clock_mhz: u32,
    pub memory_bus_bits: u32,
    pub memory_bytes: u64,
}

/// A right result has a time, unless the GPU is simulated.
pub type Outcome = Result<Option<Timed>, (Fault, String)>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Timed {
    pub time_us: f64,
    pub uncertainty: Option<f64>,
    pub clock_mhz: Option<f64>,
    pub memory_clock_mhz: Option<f64>,
    pub temperature: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    Wrong,
    NotCompiled,
    NoMemory,
    NotRun,
    TimedOut,
}

impl Fault {
    /// What stands under `validation`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Wrong => "FAILED",
            Self::NotCompiled => "FAILED_TO_COMPILE",
            Self::NoMemory => "FAILED_TO_ALLOCATE",
            Self::NotRun => "FAILED_TO_RUN",
            Self::TimedOut => "TIMED_OUT",
        }
    }

    /// Whether the device may be of no more use to the process.
    pub fn spoils_worker(self) -> bool {
        matches!(self, Self::NotRun | Self::TimedOut)
    }
}
