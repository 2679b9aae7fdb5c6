//! Reports and comparisons as tables, JSON, CSV and a page with a roofline plot.

mod data;
mod page;
mod plots;
mod tables;
mod text;

use std::io::{self, BufWriter, Write};

use rocspec_report::Format;

use crate::compare::Comparison;
use crate::verdict::{Ranking, Report};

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

/// What the command found.
#[derive(Debug)]
pub enum Finding<'a> {
    /// Of one input.
    Verdict(&'a Report),
    /// Of two.
    Comparison(Comparison<'a>),
}

impl Finding<'_> {
    /// The notes for which CSV has no place.
    pub fn remarks(&self) -> Vec<String> {
        let notes = match self {
            Self::Verdict(report) => report.notes.clone(),
            Self::Comparison(comparison) => tables::comparison_notes(comparison).collect(),
        };
        notes.iter().map(|note| format!("note: {note}")).collect()
    }

    /// Writes it.
    pub fn write(&self, out: &mut dyn Write, format: Format, detail: Detail) -> io::Result<()> {
        // A buffer whose type is known makes each of the many small writes a plain copy.
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        match self {
            Self::Verdict(report) => match format {
                Format::Table => text::write_report(out, report, detail),
                Format::Json => data::report_json(out, report),
                Format::Csv => data::report_csv(&mut *out, report),
                Format::Html => page::write_report(out, report, detail),
            },
            Self::Comparison(comparison) => match format {
                Format::Table => text::write_comparison(out, comparison),
                Format::Json => data::comparison_json(out, comparison),
                Format::Csv => data::comparison_csv(out, comparison),
                Format::Html => page::write_comparison(out, comparison),
            },
        }?;
        out.flush()
    }
}
