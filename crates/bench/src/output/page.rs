//! A run or a comparison as one HTML file: plots of bandwidth, the tables, and each distribution.

use std::fmt::{self, Display, Formatter};

use rocspec_report::markup::Html;
use rocspec_report::plot;

use super::{plots, tables};
use crate::compare::Comparison;
use crate::session::Finished;

/// The page for a run. It loads nothing and has no script.
pub fn page(run: &Finished) -> String {
    around(Body(run))
}

pub(super) fn of_comparison(comparison: &Comparison) -> String {
    let remarks = tables::comparison_remarks(comparison);
    let remarks: String = remarks.map(|remark| format!("<p>{}</p>\n", Html(remark))).collect();
    around(format!("<h1>rocspec bench</h1>\n{}{remarks}", tables::verdicts(comparison).html()))
}

fn around(body: impl Display) -> String {
    plot::page("rocspec bench", include_str!("page.css"), body)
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
            write!(out, "<h2>Against the baseline</h2>{}", tables::verdicts(comparison).html())?;
        }
        let charts = plots::bandwidth_charts(measurements);
        if !charts.is_empty() {
            writeln!(out, r#"<h2>Bandwidth against size</h2><div class="charts">"#)?;
            charts.iter().try_for_each(|chart| chart.fmt(out))?;
            writeln!(out, "</div>")?;
        }
        write!(out, "<h2>Results</h2>{}", tables::results(measurements).html())?;
        tables::remarks(self.0).try_for_each(|remark| writeln!(out, "<p>{}</p>", Html(remark)))?;
        writeln!(out, r#"<h2>Distributions</h2><div class="histograms">"#)?;
        measurements.iter().try_for_each(|result| plots::histogram(out, result))?;
        writeln!(out, "</div>")
    }
}
