//! `rocspec latency`.

use std::ffi::OsString;
use std::path::PathBuf;

use miette::{IntoDiagnostic, Result};
use rocspec_latency::Report;
use rocspec_latency::output::Detail;
use rocspec_latency::session::Session;

use crate::exit::{self, Outcome};
use crate::output::{self, Output};
use crate::target::BackendArgument;

/// Hold each instruction's cycles in a thread trace against a model, predict them from code, or compare two traces
#[derive(clap::Args)]
#[command(mut_arg("input", |input| input.required(false).required_unless_present("program")))]
pub struct Latency {
    #[command(flatten)]
    session: Session,

    #[command(flatten)]
    output: Output,

    /// Also write a page with a bar for each instruction
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    detail: Detail,

    /// Keep the captures of PROGRAM in a new folder below this one
    #[arg(short = 'd', long, value_name = "DIR", default_value = ".", requires = "program")]
    output_directory: PathBuf,

    #[command(flatten)]
    backend: BackendArgument,

    /// In place of INPUT: a program to run under a thread trace on a card, or to predict on the software GPU
    #[arg(last = true, index = 3, value_name = "PROGRAM", conflicts_with_all = ["input", "new"])]
    program: Vec<OsString>,
}

impl Latency {
    pub fn run(self) -> Outcome {
        self.output.check(self.session.inputs(), &self.html)?;
        let reports = self.reports()?;
        let finding = self.session.conclude(&reports);
        self.output.write_with_page(self.html.as_deref(), |out, format| {
            finding.write(out, format, self.detail)
        })?;
        if !self.output.is_printed_table() {
            finding.remarks().iter().for_each(output::remark);
        }
        Ok(exit::status(finding.failures.is_empty()))
    }

    fn reports(&self) -> Result<Vec<Report>> {
        let Some((program, arguments)) = self.program.split_first() else {
            return self.session.judge().into_diagnostic();
        };
        let (request, parent) = (self.session.request(), &self.output_directory);
        let launcher = self.backend.launcher(request.arch.as_deref())?;
        Ok(vec![rocspec_runner::latency::report(request, &launcher, program, arguments, parent)?])
    }
}
