//! `rocspec doctor`.

use std::io::{self, Write};
use std::process::ExitCode;

use miette::IntoDiagnostic;
use rocspec_launch::doctor::{self, Health};

use crate::exit::{Outcome, WRONG_INPUT};
use crate::target::BackendArgument;

/// Say what was found on this machine, what is missing, and how to mend it
#[derive(clap::Args)]
pub struct Doctor {
    /// Install now whatever the software GPU lacks
    #[arg(long)]
    install: bool,

    #[command(flatten)]
    backend: BackendArgument,
}

impl Doctor {
    pub fn run(self) -> Outcome {
        let findings = doctor::examine(self.backend.choice, self.install);
        let report: String = findings.iter().map(|finding| format!("{finding}\n")).collect();
        io::stdout().write_all(report.as_bytes()).into_diagnostic()?;
        let broken = findings.iter().any(|finding| finding.health == Health::Broken);
        Ok(if broken { ExitCode::from(WRONG_INPUT) } else { ExitCode::SUCCESS })
    }
}
