//! `rocspec diff`.

use std::path::PathBuf;
use std::process::ExitCode;

use miette::IntoDiagnostic;
use rocspec_trace::diff;

use crate::exit::Outcome;
use crate::stored;

/// Say what appeared, vanished or changed between two stored traces; exit with 1 if anything did
#[derive(clap::Args)]
pub struct Diff {
    /// The earlier trace: a CSV, JSON or rocpd file, the start of some files' names, or a folder
    a: PathBuf,

    /// The later trace
    b: PathBuf,

    /// By how much a name's mean time must move to count as changed
    #[arg(long, value_name = "PERCENT", default_value = "10%", value_parser = percent)]
    threshold: f64,

    /// By how much a counter's mean value must move to count as changed [default: 0% between
    /// simulated traces; a card's values are not compared]
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    counter_threshold: Option<f64>,

    /// Do not compare times
    #[arg(long, conflicts_with = "threshold")]
    ignore_time: bool,

    /// How to write the result
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).trim().parse().ok();
    let is_sound = |number: &f64| number.is_finite() && *number >= 0.0;
    number.filter(is_sound).ok_or("expected a percentage, such as 10%")
}

impl Diff {
    pub fn run(self) -> Outcome {
        let (a, b) = (stored::open(&self.a)?, stored::open(&self.b)?);
        let threshold = (!self.ignore_time).then_some(self.threshold);
        let diff =
            diff::compare_with(&*a, &*b, threshold, self.counter_threshold).into_diagnostic()?;
        stored::print(|out| match self.format {
            Format::Table => write!(out, "{diff}"),
            Format::Json => stored::write_json(out, 1, &diff),
        })?;
        Ok(if diff.differences.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
