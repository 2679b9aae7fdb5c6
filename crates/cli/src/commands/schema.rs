//! `rocspec schema`.

use std::io::{self, Write};
use std::process::ExitCode;

use miette::IntoDiagnostic;

use crate::exit::Outcome;

/// Print the JSON Schema of manifests, with which an editor completes and checks them
#[derive(clap::Args)]
pub struct Schema {}

impl Schema {
    pub fn run(self) -> Outcome {
        writeln!(io::stdout(), "{:#}", rocspec_manifest::schema()).into_diagnostic()?;
        Ok(ExitCode::SUCCESS)
    }
}
