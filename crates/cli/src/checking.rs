//! `--check`, for the commands that run one program.

use std::process::{ExitCode, ExitStatus};

use rocspec_launch::Launcher;
use rocspec_profiler::foreground;
use rocspec_runner::checking::CheckedRun;

use crate::exit::Outcome;

#[derive(clap::Args)]
pub struct CheckArgument {
    /// On the software GPU, look for bugs that a card would hide, and fail if there is one
    #[arg(long = "check")]
    pub is_on: bool,
}

impl CheckArgument {
    /// Ends as the program that `run` runs has ended, unless that was well and a bug was found.
    pub fn run(
        &self,
        launcher: &Launcher,
        run: impl FnOnce(&Launcher) -> miette::Result<ExitStatus>,
    ) -> Outcome {
        if !self.is_on {
            foreground::exit_like(run(launcher)?)
        }
        let checked = CheckedRun::start(launcher)?;
        let status = run(checked.launcher())?;
        let findings = checked.finish()?;
        eprint!("{findings}");
        if status.success() && !findings.is_clean() {
            return Ok(ExitCode::FAILURE);
        }
        foreground::exit_like(status)
    }
}
