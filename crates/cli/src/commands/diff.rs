//! `rocspec diff`.

use std::path::PathBuf;

use miette::IntoDiagnostic;
use rocspec_report::Format;
use rocspec_report::units::read_percent;
use rocspec_trace::diff;

use crate::exit::{self, Outcome};
use crate::output::{self, Output};
use crate::stored;

/// Say what appeared, vanished or changed between two stored traces; exit with 1 if anything did
#[derive(clap::Args)]
#[command(mut_arg("format", output::offer(&[Format::Table, Format::Json])))]
pub struct Diff {
    /// The earlier trace: a CSV, JSON or rocpd file, the start of some files' names, or a folder
    a: PathBuf,

    /// The later trace
    b: PathBuf,

    /// By how much a name's mean time must move to count as changed
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = read_percent)]
    threshold: f64,

    /// By how much a counter's mean value must move to count as changed [default: 0% between
    /// simulated traces; a card's values are not compared]
    #[arg(long, value_name = "PERCENT", value_parser = read_percent)]
    counter_threshold: Option<f64>,

    /// Do not compare times
    #[arg(long, conflicts_with = "threshold")]
    ignore_time: bool,

    #[command(flatten)]
    output: Output,
}

impl Diff {
    pub fn run(self) -> Outcome {
        self.output.check([&self.a, &self.b], [])?;
        let (a, b) = (stored::open(&self.a)?, stored::open(&self.b)?);
        let threshold = (!self.ignore_time).then_some(self.threshold);
        let diff =
            diff::compare_with(&*a, &*b, threshold, self.counter_threshold).into_diagnostic()?;
        self.output.write(|out, format| match format {
            Format::Json => output::write_json(out, 1, &diff),
            _ => write!(out, "{diff}"),
        })?;
        Ok(exit::status(diff.differences.is_empty()))
    }
}
