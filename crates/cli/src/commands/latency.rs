//! `rocspec latency`.

use std::process::ExitCode;

use miette::IntoDiagnostic;
use rocspec_latency::session::Session;

use crate::exit::Outcome;
use crate::stored;
use crate::target::BackendArgument;
use crate::thread_trace::ThreadTraceArguments;

/// Hold each instruction's cycles in a thread trace against a model, predict them from code, or compare two traces
#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.required(false).required_unless_present("program")))]
pub struct Latency {
    #[command(flatten)]
    session: Session,

    #[command(flatten)]
    thread_trace: ThreadTraceArguments,

    #[command(flatten)]
    backend: BackendArgument,
}

impl Latency {
    pub fn run(self) -> Outcome {
        let reports = if self.thread_trace.is_given() {
            let request = self.session.request().into_diagnostic()?;
            vec![self.thread_trace.report(request, &self.backend)?]
        } else {
            self.session.judge().into_diagnostic()?
        };
        let finding = self.session.conclude(&reports).into_diagnostic()?;
        stored::print(|out| self.session.print(out, &finding))?;
        self.session.warnings(&finding).iter().for_each(|warning| eprintln!("{warning}"));
        Ok(if finding.failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
