//! `rocspec schema`.

use std::process::ExitCode;

use crate::exit::Outcome;
use crate::output;

/// Print the JSON Schema of manifests, with which an editor completes and checks them
#[derive(clap::Args)]
pub struct Schema {}

impl Schema {
    pub fn run(self) -> Outcome {
        output::print(|out| writeln!(out, "{:#}", rocspec_manifest::schema()))?;
        Ok(ExitCode::SUCCESS)
    }
}
