//! The arguments of `rocspec perf`, which a manifest's `perf` takes too.

use std::path::{Path, PathBuf};

use rocspec_report::units::read_percent_as_share;

use crate::device::{self, DeviceOptions};
use crate::model::ModelOptions;
use crate::run::Run;
use crate::verdict::Report;

/// What to judge, and how.
#[derive(Debug, Clone, clap::Parser)]
#[command(name = "perf", no_binary_name = true, about = None, long_about = None)]
pub struct Request {
    /// A log or results CSV, or a sweep to run (a file that ends in .toml)
    #[arg(value_name = "INPUT", index = 1)]
    pub input: Option<PathBuf>,

    /// Count a solution as within noise of the winner if it is at most this much slower
    #[arg(long, value_name = "PERCENT", default_value = "1%", value_parser = read_percent_as_share)]
    pub tie: f64,

    /// What the user says of the device.
    #[command(flatten)]
    pub device: DeviceOptions,

    /// What the model assumes.
    #[command(flatten)]
    pub model: ModelOptions,
}

/// Why a run cannot be judged.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nothing in it.
    #[error("the run has no result")]
    NoResult,
    /// The device's flags or table are wrong.
    #[error(transparent)]
    Device(#[from] device::Error),
}

/// Whether an input lists a sweep to run, and is no log.
pub fn is_sweep(input: &Path) -> bool {
    input.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
}

impl Request {
    /// Identifies the run's device, and judges each result.
    pub fn judge(&self, run: Run) -> Result<Report, Error> {
        if run.problems.iter().all(|problem| problem.trials.is_empty()) {
            return Err(Error::NoResult);
        }
        let device = device::identify(&self.device.catalogue()?, &run.device, &self.device);
        Ok(Report::new(run, device, self.model, self.tie))
    }
}
