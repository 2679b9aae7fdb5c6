//! A report or a comparison as one HTML file, which loads nothing and has no script.

use std::fmt::{self, Display, Formatter};
use std::io::{self, Write};

use rocspec_report::markup::Html;
use rocspec_report::plot;
use rocspec_report::units::{microseconds, percent};

use super::tables::{self, speed};
use super::{Detail, plots};
use crate::compare::Comparison;
use crate::verdict::{Ranking, Report};

/// How many problems get a section of their own, unless more are asked for.
const SECTIONS: usize = 50;

fn write_page(out: &mut dyn Write, body: impl Display) -> io::Result<()> {
    write!(out, "{}", plot::page("rocspec perf", include_str!("page.css"), body))
}

pub(super) fn write_report(out: &mut dyn Write, report: &Report, detail: Detail) -> io::Result<()> {
    write_page(out, ReportBody(report, detail))
}

pub(super) fn write_comparison(out: &mut dyn Write, comparison: &Comparison<'_>) -> io::Result<()> {
    write_page(out, ComparisonBody(comparison))
}

struct ReportBody<'a>(&'a Report, Detail);

impl Display for ReportBody<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(report, detail) = *self;
        writeln!(out, "<h1>rocspec perf</h1>")?;
        writeln!(out, r#"<p class="faint">{}</p>"#, Html(tables::conditions(report)))?;
        writeln!(out, "<p>{}</p>", Html(tables::totals(report)))?;
        report
            .notes
            .iter()
            .try_for_each(|it| writeln!(out, r#"<p class="note">{}</p>"#, Html(it)))?;
        if !report.run.simulated {
            plots::roofline(out, &[("winner", report)])?;
        }
        let count = report.problems().len();
        if count > 1 {
            write!(out, "<h2>Winners</h2>{}", tables::winners(report, detail.problems()).html())?;
            let left_out = tables::left_out(report, detail.problems());
            left_out.iter().try_for_each(|it| writeln!(out, "<p>{it}</p>"))?;
        }
        let solutions = detail.solutions(report);
        let has_more = |it: &Ranking<'_>| solutions.is_some() || it.results().len() > 1;
        let sections = if solutions.is_some() { usize::MAX } else { SECTIONS };
        let listed = solutions.filter(|_| detail.all).or(detail.top).unwrap_or(10);
        for ranking in report.problems().filter(has_more).take(sections) {
            section(out, ranking, detail.with_ties(listed, ranking), solutions.is_some())?;
        }
        Ok(())
    }
}

fn section(out: &mut Formatter<'_>, ranking: Ranking<'_>, count: usize, open: bool) -> fmt::Result {
    let (open, name) = (if open { " open" } else { "" }, Html(ranking.name()));
    writeln!(out, "<details{open}><summary><b>Problem {}: {name}</b>", ranking.index())?;
    writeln!(out, r#"<span class="faint">{}</span></summary>"#, Html(tables::summary(ranking)))?;
    if let Some(winner) = ranking.winner() {
        let tiles = [
            ("time", winner.time_us.map(microseconds)),
            ("GFLOP/s", winner.gflops.map(speed)),
            ("of the peak", winner.efficiency.map(percent)),
            ("limited by", winner.limit.map(str::to_owned)),
        ];
        write!(out, r#"<div class="pair"><div>"#)?;
        plot::tiles(out, tiles.into_iter().filter_map(|(label, value)| Some((label, value?))))?;
        write!(out, "<p>Winner: <code>{}</code></p></div>", Html(winner.solution))?;
        plots::field(out, ranking)?;
        writeln!(out, "</div>")?;
    }
    let left_out = tables::failures_left_out(ranking, count).map(|it| format!("<p>{it}</p>"));
    let table = tables::results(ranking, count);
    writeln!(out, "{}{}</details>", table.html(), left_out.unwrap_or_default())
}

struct ComparisonBody<'a>(&'a Comparison<'a>);

impl Display for ComparisonBody<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(comparison) = *self;
        writeln!(out, "<h1>rocspec perf</h1>")?;
        let sides = [("old", comparison.old), ("new", comparison.new)];
        for (side, report) in sides {
            writeln!(out, r#"<p class="faint">{side}: {}</p>"#, Html(tables::conditions(report)))?;
        }
        plots::roofline(out, &sides)?;
        write!(out, "<h2>Verdicts</h2>{}", tables::verdicts(comparison).html())?;
        let remarks = tables::comparison_remarks(comparison);
        remarks.iter().try_for_each(|remark| writeln!(out, "<p>{}</p>", Html(remark)))
    }
}
