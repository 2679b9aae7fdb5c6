//! `rocspec check`.

use std::path::PathBuf;
use std::process::ExitCode;

use rocspec_report::units::counted;

use crate::exit::Outcome;
use crate::output;

/// Report all the errors of manifests, without building or running anything
#[derive(clap::Args)]
pub struct Check {
    /// The same as --manifest
    #[arg(value_name = "FILE_OR_DIR")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    suite: rocspec_runner::Suite,
}

impl Check {
    pub fn run(mut self) -> Outcome {
        self.suite.manifests.extend(self.paths);
        let count = rocspec_runner::validate(&self.suite)?;
        output::print(|out| writeln!(out, "{}, no error", counted(count, "case")))?;
        Ok(ExitCode::SUCCESS)
    }
}
