//! A run as one HTML file: plots of bandwidth, the tables, and each distribution.

use std::fmt::{self, Display, Formatter};

use rocspec_report::markup::Html;
use rocspec_report::{Cell, Page, Table};

use super::{plots, tables};
use crate::session::Finished;

/// The page for a run. It loads nothing and has no script.
pub fn page(run: &Finished) -> String {
    let (title, style) = ("rocspec bench", include_str!("page.css"));
    Page { title, style, script: "", body: Body(run) }.to_string()
}

struct Body<'a>(&'a Finished);

impl Display for Body<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Finished { measurements, comparison, .. } = self.0;
        writeln!(out, "<h1>rocspec bench</h1>")?;
        if let Some(first) = measurements.first() {
            let class = if first.simulated { "simulated" } else { "faint" };
            writeln!(out, r#"<p class="{class}">{}</p>"#, Html(tables::conditions(first)))?;
        }
        if let Some(comparison) = comparison {
            table(out, "Against the baseline", &tables::verdicts(comparison))?;
        }
        let charts = plots::bandwidth_charts(measurements);
        if !charts.is_empty() {
            writeln!(out, r#"<h2>Bandwidth against size</h2><div class="charts">"#)?;
            charts.iter().try_for_each(|chart| chart.fmt(out))?;
            writeln!(out, "</div>")?;
        }
        table(out, "Results", &tables::results(measurements))?;
        tables::remarks(self.0).try_for_each(|remark| writeln!(out, "<p>{}</p>", Html(remark)))?;
        writeln!(out, r#"<h2>Distributions</h2><div class="histograms">"#)?;
        measurements.iter().try_for_each(|result| plots::histogram(out, result))?;
        writeln!(out, "</div>")
    }
}

fn table(out: &mut Formatter<'_>, title: &str, table: &Table) -> fmt::Result {
    let class = |cell: Option<&Cell>| match cell {
        Some(Cell::Text(_)) => "",
        _ => r#" class="figure""#,
    };
    write!(out, r#"<h2>{title}</h2><div class="wide"><table><thead><tr>"#)?;
    for (at, heading) in table.columns.iter().enumerate() {
        write!(out, "<th{}>{}</th>", class(table.rows.first().map(|row| &row[at])), Html(heading))?;
    }
    writeln!(out, "</tr></thead><tbody>")?;
    for row in &table.rows {
        write!(out, "<tr>")?;
        row.iter()
            .try_for_each(|cell| write!(out, "<td{}>{}</td>", class(Some(cell)), Html(cell)))?;
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div>")
}
