//! The flags of the commands that run the user's program: on what, and whether it is checked.

use std::num::NonZeroUsize;
use std::process::{ExitCode, ExitStatus};

use miette::IntoDiagnostic;
use rocspec_launch::Launcher;
use rocspec_profiler::foreground;
use rocspec_runner::checking::CheckedRun;

use crate::exit::Outcome;
use crate::target::TargetArguments;

#[derive(clap::Args)]
pub struct RunArguments {
    #[command(flatten)]
    target: TargetArguments,

    /// How many GPUs the program sees [default: all cards of the architecture, or 1 on sim]
    #[arg(long, value_name = "N")]
    gpus: Option<NonZeroUsize>,

    /// On the software GPU, look for bugs that a card would hide, and fail if there is one
    #[arg(long)]
    pub check: bool,
}

impl RunArguments {
    /// Chooses the target and sets it up.
    pub fn launcher(&self) -> miette::Result<Launcher> {
        let launcher = self.target.launcher()?;
        match self.gpus {
            Some(count) => launcher.with_gpus(count).into_diagnostic(),
            None => Ok(launcher),
        }
    }

    /// Ends as the program that `run` runs has ended, unless that was well and a bug was found.
    pub fn run(&self, run: impl FnOnce(&Launcher) -> miette::Result<ExitStatus>) -> Outcome {
        let launcher = &self.launcher()?;
        if !self.check {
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
