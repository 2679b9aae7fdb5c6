//! Reports and comparisons as tables, JSON, CSV and a page with a roofline plot.

mod data;
mod page;
mod plots;
mod tables;
mod text;

use std::io::{self, BufWriter, Write};

use crate::compare::Comparison;
use crate::verdict::{Ranking, Report};

/// How results are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns, with the best results only
    Table,
    /// One object, with every result
    Json,
    /// A row for each result
    Csv,
    /// A page with a roofline plot
    Html,
}

/// How much a table or a page shows. JSON and CSV always hold everything.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct Detail {
    /// List the N fastest solutions of each problem [default: 5, or of many problems the winners]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,

    /// List every solution of every problem
    #[arg(long, conflicts_with = "top")]
    pub all: bool,
}

impl Detail {
    /// How many solutions of each problem to list, or `None` for one table of winners.
    fn solutions(self, report: &Report) -> Option<usize> {
        let by_default = (report.problems().len() <= 4).then_some(5);
        if self.all { Some(usize::MAX) } else { self.top.or(by_default) }
    }

    /// Unless a number was asked for, a list goes on to name those within noise of the winner.
    fn with_ties(self, count: usize, ranking: Ranking<'_>) -> usize {
        if self.top.is_some() { count } else { count.max(ranking.within_noise().min(20)) }
    }

    /// How many problems to list.
    fn problems(self) -> usize {
        if self.all || self.top.is_some() { usize::MAX } else { 200 }
    }
}

impl Format {
    /// Writes the verdict on a run.
    pub fn write_report(
        self,
        out: &mut dyn Write,
        report: &Report,
        detail: Detail,
    ) -> io::Result<()> {
        // A buffer whose type is known makes each of the many small writes a plain copy.
        let mut out = BufWriter::with_capacity(1 << 16, out);
        match self {
            Self::Table => text::write_report(&mut out, report, detail),
            Self::Json => data::report_json(&mut out, report),
            Self::Csv => data::report_csv(&mut out, report),
            Self::Html => page::write_report(&mut out, report, detail),
        }?;
        out.flush()
    }

    /// Writes the comparison of two runs.
    pub fn write_comparison(
        self,
        out: &mut dyn Write,
        comparison: &Comparison<'_>,
    ) -> io::Result<()> {
        match self {
            Self::Table => text::write_comparison(out, comparison),
            Self::Json => data::comparison_json(out, comparison),
            Self::Csv => data::comparison_csv(out, comparison),
            Self::Html => page::write_comparison(out, comparison),
        }
    }
}
