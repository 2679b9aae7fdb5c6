//! The process in which `rocspec perf` runs a sweep's kernels.

use std::process::ExitCode;

use miette::IntoDiagnostic;
use rocspec_perf::sweep::{self, Settings};

use crate::exit::Outcome;

pub fn run(settings: &Settings) -> Outcome {
    sweep::serve(settings).into_diagnostic()?;
    Ok(ExitCode::SUCCESS)
}
