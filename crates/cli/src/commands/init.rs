//! `rocspec init`.

use std::process::ExitCode;

use rocspec_runner::init;

use crate::exit::Outcome;
use crate::target::TargetArguments;

/// Trace a program a few times, and write a first manifest of what stays the same
#[derive(clap::Args)]
pub struct Init {
    #[command(flatten)]
    target: TargetArguments,

    #[command(flatten)]
    options: init::Options,
}

impl Init {
    pub fn run(self) -> Outcome {
        init::run(&self.options, &self.target.launcher()?)?;
        if let Some(file) = &self.options.output {
            eprintln!("wrote {}", file.display());
        }
        Ok(ExitCode::SUCCESS)
    }
}
