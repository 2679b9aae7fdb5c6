//! Reports and comparisons for a terminal.

use std::io::{self, Write};

use rocspec_report::markup::printable;
use rocspec_trace::names::KernelName;

use super::{Detail, Finding, Subject, tables};
use crate::compare::{Change, Comparison};
use crate::report::Report;

pub(super) fn write(out: &mut dyn Write, finding: &Finding<'_>, detail: Detail) -> io::Result<()> {
    let subject = &finding.subject;
    let mut lines = tables::conditions(subject);
    match subject {
        _ if detail.summary => {}
        Subject::Report(report) => lines.extend(listing(report, detail)),
        Subject::Comparison(comparison) => {
            lines.push(String::new());
            lines.extend(comparison.changes.iter().map(|it| change(comparison, it)));
        }
    }
    for (title, table) in tables::sections(subject, detail) {
        lines.push(format!("\n{title}\n{}", table.to_string().trim_end()));
    }
    lines.push(String::new());
    for figures in tables::totals(subject) {
        let figures: Vec<_> =
            figures.iter().map(|(name, value)| format!("{name} {value}")).collect();
        lines.push(figures.join(", "));
    }
    lines.extend(finding.remarks());
    // A capture's text must not command the terminal.
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn listing(report: &Report, detail: Detail) -> Vec<String> {
    let (mut lines, mut kernel) = (Vec::new(), None);
    for instruction in report.listed().filter(|it| it.executed || detail.all) {
        if kernel.replace(&instruction.kernel) != Some(&instruction.kernel) {
            lines.push(
                instruction
                    .kernel
                    .as_ref()
                    .map(|name| format!("\n{}:", KernelName::new(name).full))
                    .unwrap_or_default(),
            );
        }
        let range = tables::range(instruction).filter(|_| instruction.hits.is_none());
        let range = range.map(|range| format!(", range {range}")).unwrap_or_default();
        let absence = if instruction.executed { "" } else { ", not executed" };
        lines.push(format!("{instruction}{range}{absence}"));
    }
    lines
}

fn change(comparison: &Comparison<'_>, change: &Change<'_>) -> String {
    let side = |name, side| comparison.latency(side).map(|cycles| format!(", {name} {cycles}"));
    let delta = change.delta.map(|delta| format!(", delta {delta}"));
    let figures: String =
        [side("old", change.old), side("new", change.new), delta].into_iter().flatten().collect();
    format!("{} {}{figures}", tables::mark(change), change.instruction().text)
}
