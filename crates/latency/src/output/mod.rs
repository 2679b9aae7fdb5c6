//! Reports and comparisons as text, JSON, CSV and a page with a bar for each instruction.

mod data;
mod page;
mod tables;
mod text;

use std::io::{self, Write};

use rocspec_report::Format;

use crate::compare::Comparison;
use crate::report::Report;

/// How much a table or a page shows. JSON and CSV always hold everything.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Detail {
    /// List the N costliest instructions and source lines, and the N largest surprises [default: 10]
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,

    /// List them all, and the instructions that never ran
    #[arg(long, conflicts_with = "top")]
    pub all: bool,

    /// Leave out the line for each instruction
    #[arg(long)]
    pub summary: bool,
}

impl Detail {
    fn count(self) -> usize {
        if self.all { usize::MAX } else { self.top.unwrap_or(10) }
    }
}

/// What the command found.
#[derive(Debug)]
pub struct Finding<'a> {
    /// What it is about.
    pub subject: Subject<'a>,
    /// Each reason why it does not hold.
    pub failures: Vec<String>,
}

/// One input, or two.
#[derive(Debug)]
pub enum Subject<'a> {
    /// A capture or a listing.
    Report(&'a Report),
    /// Two captures.
    Comparison(Comparison<'a>),
}

impl Finding<'_> {
    /// The lines that say that a capture is partial, what to know besides, and what does not hold.
    pub fn remarks(&self) -> Vec<String> {
        let (partial, notes) = match &self.subject {
            Subject::Report(report) => (report.partial.clone(), report.notes.clone()),
            Subject::Comparison(comparison) => (comparison.partial(), comparison.notes()),
        };
        let kinds = [("note", notes), ("PARTIAL", partial), ("FAILED", self.failures.clone())];
        let lines =
            kinds.iter().flat_map(|(kind, all)| all.iter().map(move |it| format!("{kind}: {it}")));
        lines.collect()
    }

    /// Writes it.
    pub fn write(&self, out: &mut dyn Write, format: Format, detail: Detail) -> io::Result<()> {
        match format {
            Format::Table => text::write(out, self, detail),
            Format::Json => data::json(out, self),
            Format::Csv => data::table(&self.subject).write_csv(out),
            Format::Html => page::write(out, self, detail),
        }
    }
}
