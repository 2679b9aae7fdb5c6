//! Results and comparisons as tables, JSON, CSV and a page of plots.

mod data;
mod format;
mod page;
mod plots;
mod tables;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

#[allow(deprecated)]
pub use format::Format;
pub use page::page;
use rocspec_report as report;

use crate::compare::Comparison;
use crate::session::Finished;

/// Writes the results of a run, with their verdicts if it has any.
pub fn write_run(out: &mut dyn Write, format: report::Format, run: &Finished) -> io::Result<()> {
    match format {
        report::Format::Table => tables::write_run(out, run),
        report::Format::Json => writeln!(out, "{}", data::run_json(run)?),
        report::Format::Csv => data::run_csv(run).write_csv(out),
        report::Format::Html => write!(out, "{}", page(run)),
    }
}

/// Writes the comparison of two files.
pub fn write_comparison(
    out: &mut dyn Write,
    format: report::Format,
    comparison: &Comparison,
) -> io::Result<()> {
    match format {
        report::Format::Table => tables::write_comparison(out, comparison),
        report::Format::Json => writeln!(out, "{}", data::comparison_json(comparison)?),
        report::Format::Csv => data::comparison_csv(comparison).write_csv(out),
        report::Format::Html => write!(out, "{}", page::of_comparison(comparison)),
    }
}
