//! A page that lists the instructions, each with a bar.

use std::fmt::{self, Formatter};
use std::io::{self, Write};

use rocspec_report::markup::Html;
use rocspec_report::plot;
use rocspec_trace::names::KernelName;

use super::tables::{self, count, signed};
use super::{Detail, Finding, Subject};
use crate::compare::Comparison;
use crate::report::{Instruction, Report};

pub(super) fn write(out: &mut dyn Write, finding: &Finding<'_>, detail: Detail) -> io::Result<()> {
    let (style, body) = (include_str!("page.css"), Body(finding, detail));
    write!(out, "{}", plot::page("Instruction latencies", style, body))
}

struct Body<'a>(&'a Finding<'a>, Detail);

impl fmt::Display for Body<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self(finding, detail) = *self;
        let subject = &finding.subject;
        writeln!(out, "<h1>Instruction latencies</h1>")?;
        for line in tables::conditions(subject) {
            writeln!(out, r#"<p class="faint">{}</p>"#, Html(line))?;
        }
        for remark in finding.remarks() {
            let class = if remark.starts_with("note") { "note" } else { "alarm" };
            writeln!(out, r#"<p class="{class}">{}</p>"#, Html(remark))?;
        }
        plot::tiles(out, tables::totals(subject).concat())?;
        for (title, table) in tables::sections(subject, detail) {
            writeln!(out, "<details open><summary>{title}</summary>{}</details>", table.html())?;
        }
        match subject {
            _ if detail.summary => Ok(()),
            Subject::Report(report) => listing(out, report),
            Subject::Comparison(comparison) => changes(out, comparison),
        }
    }
}

/// Latencies run from 1 to thousands, so bars grow with the logarithm.
#[derive(Clone, Copy)]
struct Scale(f64);

impl Scale {
    fn up_to(cycles: impl Iterator<Item = Option<u64>>) -> Self {
        Self((cycles.flatten().fold(16, u64::max) as f64).ln_1p())
    }

    fn percent(self, cycles: u64) -> f64 {
        ((cycles as f64).ln_1p() / self.0 * 100.0).min(100.0)
    }

    /// A cell with a bar for `value`, a tick at `mark`, and a band over `range`.
    fn cell(
        self,
        out: &mut Formatter<'_>,
        value: Option<u64>,
        mark: Option<u64>,
        range: Option<(u64, u64)>,
    ) -> fmt::Result {
        write!(out, r#"<td class="bar"><div>"#)?;
        if let Some((min, max)) = range.filter(|(min, max)| min < max) {
            let (left, right) = (self.percent(min), 100.0 - self.percent(max));
            write!(out, r#"<u style="left:{left:.1}%;right:{right:.1}%"></u>"#)?;
        }
        if let Some(cycles) = value {
            write!(out, r#"<b style="width:{:.1}%"></b>"#, self.percent(cycles))?;
        }
        if let Some(cycles) = mark {
            write!(out, r#"<i style="left:{:.1}%"></i>"#, self.percent(cycles))?;
        }
        write!(out, "</div></td>")
    }
}

fn open_listing(
    out: &mut Formatter<'_>,
    legend: &str,
    filter: Option<&str>,
    headings: &[&str],
) -> fmt::Result {
    writeln!(out, r#"<h2>Listing</h2><p class="faint">{legend} The scale is logarithmic.</p>"#)?;
    if let Some(label) = filter {
        writeln!(
            out,
            r#"<input type="checkbox" id="marked"> <label for="marked">{label}</label>"#
        )?;
    }
    writeln!(
        out,
        r#"<table class="listing"><thead><tr><th>#</th><th class="text">instruction</th><th class="text">cycles</th>"#
    )?;
    headings.iter().try_for_each(|heading| write!(out, "<th>{heading}</th>"))?;
    writeln!(out, r#"<th class="text">source</th></tr></thead><tbody>"#)
}

fn open_row(out: &mut Formatter<'_>, class: &str, mark: &str, it: &Instruction) -> fmt::Result {
    let (index, text) = (it.index, Html(&it.text));
    write!(
        out,
        r#"<tr class="{class}"><td>{index}</td><td class="text"><code>{mark}{text}</code>"#
    )?;
    if let Some(cause) = it.likely_cause.filter(|_| class == "surprise") {
        write!(out, "<small>{cause}</small>")?;
    }
    write!(out, "</td>")
}

fn close_row(out: &mut Formatter<'_>, it: &Instruction) -> fmt::Result {
    let source = it.source.as_deref().unwrap_or_default();
    let (whole, brief) = (Html(source), Html(tables::brief(source)));
    writeln!(out, r#"<td class="text source" title="{whole}">{brief}</td></tr>"#)
}

fn listing(out: &mut Formatter<'_>, report: &Report) -> fmt::Result {
    let is_measured = report.statistic.is_some();
    let (legend, headings): (_, &[_]) = if is_measured {
        let legend = "The bar is the profiler's figure, the tick the model's, and the band its range. Surprises are red.";
        (legend, &["model", "range", "profiler", "delta", "hits"])
    } else {
        ("The bar is the model's figure, and the band its range.", &["model", "range"])
    };
    open_listing(out, legend, is_measured.then_some("Only the surprises"), headings)?;
    let scale = Scale::up_to(report.executed().map(|it| it.profiler.or(it.model_max)));
    let mut kernel = None;
    for it in report.listed() {
        if let Some(name) = it.kernel.as_ref().filter(|name| kernel.replace(*name) != Some(name)) {
            let span = headings.len() + 4;
            let name = Html(KernelName::new(name).full);
            writeln!(out, r#"<tr class="kernel"><td colspan="{span}">{name}</td></tr>"#)?;
        }
        let class = match it {
            Instruction { executed: false, .. } => "absent",
            Instruction { surprise: true, .. } => "surprise",
            _ => "plain",
        };
        open_row(out, class, "", it)?;
        let (bar, tick) = if is_measured { (it.profiler, it.model) } else { (it.model, None) };
        scale.cell(out, bar, tick, it.model_min.zip(it.model_max))?;
        let range = tables::text(tables::range(it).as_deref());
        let cells = [
            count(it.model),
            range,
            count(it.profiler),
            signed(it.delta.filter(|it| *it != 0)),
            count(it.hits),
        ];
        cells[..headings.len()].iter().try_for_each(|cell| write!(out, "<td>{cell}</td>"))?;
        close_row(out, it)?;
    }
    writeln!(out, "</tbody></table>")
}

fn changes(out: &mut Formatter<'_>, comparison: &Comparison<'_>) -> fmt::Result {
    let legend = "The bar is the new figure, and the tick the old. Slower or added is red; faster or removed, green.";
    open_listing(out, legend, Some("Only the changes"), &["old", "new", "delta"])?;
    let sides = comparison.changes.iter().flat_map(|it| [it.old, it.new]);
    let scale = Scale::up_to(sides.map(|side| comparison.latency(side)));
    for change in &comparison.changes {
        let [old, new] = [change.old, change.new].map(|side| comparison.latency(side));
        let class = ["faster", "plain", "slower"][(new.cmp(&old) as i8 + 1) as usize];
        open_row(out, class, &format!("{} ", tables::mark(change)), change.instruction())?;
        scale.cell(out, new, old, None)?;
        let cells = [count(old), count(new), signed(change.delta.filter(|it| *it != 0))];
        cells.iter().try_for_each(|cell| write!(out, "<td>{cell}</td>"))?;
        close_row(out, change.instruction())?;
    }
    writeln!(out, "</tbody></table>")
}
