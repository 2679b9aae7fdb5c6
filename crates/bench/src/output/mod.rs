//! Results and comparisons as tables, JSON, CSV and a page of plots.

mod data;
mod page;
mod plots;
mod tables;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

pub use page::page;

use crate::compare::Comparison;
use crate::session::Finished;

/// How results are printed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    Table,
    /// One object, with the raw samples
    Json,
    /// A row for each benchmark
    Csv,
}

impl Format {
    /// Writes the results of a run, with their verdicts if it has any.
    pub fn write_run(self, out: &mut dyn Write, run: &Finished) -> io::Result<()> {
        match self {
            Self::Table => tables::write_run(out, run),
            Self::Json => writeln!(out, "{}", data::run_json(run)?),
            Self::Csv => data::run_csv(run).write_csv(out),
        }
    }

    /// Writes the comparison of two files.
    pub fn write_comparison(self, out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
        match self {
            Self::Table => tables::write_comparison(out, comparison),
            Self::Json => writeln!(out, "{}", data::comparison_json(comparison)?),
            Self::Csv => data::comparison_csv(comparison).write_csv(out),
        }
    }
}
