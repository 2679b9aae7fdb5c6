//! A released way to call [`super::write_run`] and [`super::write_comparison`].

#![allow(deprecated)]

use std::io::{self, Write};

use crate::compare::Comparison;
use crate::session::Finished;

/// How results are printed.
#[deprecated = "pass a `rocspec_report::Format` to `write_run` or `write_comparison`"]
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
    /// Writes the results of a run.
    pub fn write_run(self, out: &mut dyn Write, run: &Finished) -> io::Result<()> {
        super::write_run(out, self.shared(), run)
    }

    /// Writes the comparison of two files.
    pub fn write_comparison(self, out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
        super::write_comparison(out, self.shared(), comparison)
    }

    fn shared(self) -> rocspec_report::Format {
        match self {
            Self::Table => rocspec_report::Format::Table,
            Self::Json => rocspec_report::Format::Json,
            Self::Csv => rocspec_report::Format::Csv,
        }
    }
}
