//! `rocspec check`.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::exit::Outcome;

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
        println!("{count} case{}, no error", if count == 1 { "" } else { "s" });
        Ok(ExitCode::SUCCESS)
    }
}
