//! `rocspec perf`.

use std::path::PathBuf;

use miette::IntoDiagnostic;
use rocspec_perf::output::Detail;
use rocspec_perf::session::Session;
use rocspec_report::Format;

use crate::exit::{self, Outcome};
use crate::output::{self, Output};

/// Judge a GEMM tuning log or sweep, or compare two; exit with 1 if a problem has no winner or has become slower
#[derive(clap::Args)]
#[command(mut_arg("new", |new| new.conflicts_with_all(["top", "all"])))]
pub struct Perf {
    #[command(flatten)]
    output: Output,

    /// Also write a page with a roofline plot
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    detail: Detail,

    #[command(flatten)]
    session: Session,
}

impl Perf {
    pub fn run(self) -> Outcome {
        let Self { output, html, detail, session } = self;
        output.check(session.inputs(), session.outputs().chain(&html))?;
        let reports = session.judge().into_diagnostic()?;
        let finding = session.conclude(&reports).into_diagnostic()?;
        output
            .write_with_page(html.as_deref(), |out, format| finding.write(out, format, detail))?;
        if output.format() == Format::Csv {
            finding.remarks().iter().for_each(output::remark);
        }
        Ok(exit::status(session.holds(&finding)))
    }
}
