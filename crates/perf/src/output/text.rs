//! Reports and comparisons for a terminal.

use std::io::{self, Write};

use rocspec_report::markup::printable;

use super::{Detail, tables};
use crate::compare::Comparison;
use crate::verdict::Report;

/// A line that holds text from a log, which must not command the terminal.
fn line(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}

pub(super) fn write_report(out: &mut dyn Write, report: &Report, detail: Detail) -> io::Result<()> {
    line(out, &tables::conditions(report))?;
    if let Some(count) = detail.solutions(report) {
        for ranking in report.problems() {
            line(out, &format!("\nproblem {}: {}", ranking.index(), ranking.name()))?;
            line(out, &tables::summary(ranking))?;
            let count = detail.with_ties(count, ranking);
            let table = tables::results(ranking, count);
            if !table.rows.is_empty() {
                write!(out, "\n{table}")?;
            }
            tables::failures_left_out(ranking, count).iter().try_for_each(|it| line(out, it))?;
            if let Some(winner) = ranking.winner().filter(|_| ranking.results().len() > 1) {
                line(out, &format!("\nwinner: {}", winner.solution))?;
            }
        }
    } else {
        write!(out, "\n{}", tables::winners(report, detail.problems()))?;
        tables::left_out(report, detail.problems()).iter().try_for_each(|it| line(out, it))?;
        for ranking in
            report.problems().filter(|it| it.shows_all_failures() && it.counts().failed > 0)
        {
            line(out, &format!("\nproblem {}: {}", ranking.index(), ranking.name()))?;
            write!(out, "{}", tables::results(ranking, 0))?;
        }
    }
    writeln!(out)?;
    report.notes.iter().try_for_each(|note| line(out, &format!("note: {note}")))?;
    line(out, &tables::totals(report))
}

pub(super) fn write_comparison(out: &mut dyn Write, comparison: &Comparison<'_>) -> io::Result<()> {
    writeln!(out, "{}", tables::verdicts(comparison))?;
    tables::comparison_remarks(comparison).iter().try_for_each(|remark| line(out, remark))
}
