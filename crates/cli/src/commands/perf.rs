//! `rocspec perf`.

use std::process::ExitCode;

use miette::IntoDiagnostic;
use rocspec_perf::session::Session;

use crate::exit::Outcome;
use crate::stored;

/// Judge a GEMM tuning log or sweep, or compare two; exit with 1 if a problem has no winner or has become slower
#[derive(clap::Args)]
pub struct Perf {
    #[command(flatten)]
    session: Session,
}

impl Perf {
    pub fn run(self) -> Outcome {
        let Self { session } = self;
        let reports = session.judge().into_diagnostic()?;
        let finding = session.conclude(&reports).into_diagnostic()?;
        for warning in session.warnings(&finding) {
            eprintln!("note: {warning}");
        }
        stored::print(|out| session.print(out, &finding))?;
        Ok(if session.holds(&finding) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
