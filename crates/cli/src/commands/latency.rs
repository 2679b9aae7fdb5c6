//! `rocspec latency`.

use std::process::ExitCode;

use miette::IntoDiagnostic;
use rocspec_latency::session::Session;

use crate::exit::Outcome;
use crate::stored;

/// Hold each instruction's cycles in a thread trace against a model, predict them from code, or compare two traces
#[derive(clap::Args)]
pub struct Latency {
    #[command(flatten)]
    session: Session,
}

impl Latency {
    pub fn run(self) -> Outcome {
        let reports = self.session.judge().into_diagnostic()?;
        let finding = self.session.conclude(&reports).into_diagnostic()?;
        stored::print(|out| self.session.print(out, &finding))?;
        self.session.warnings(&finding).iter().for_each(|warning| eprintln!("{warning}"));
        Ok(if finding.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
