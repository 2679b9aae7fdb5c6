//! Inline SVG: bandwidth against size, and the distribution of a benchmark's samples.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use rocspec_report::markup::Html;
use rocspec_report::plot::{self, LogAxis, place};
use rocspec_report::units::{microseconds as time, rate};
use rocspec_stats::Summary;

use super::tables::method;
use crate::results::Measurement;

const BINS: usize = 28;

#[derive(Clone)]
struct Point<'a> {
    /// The part of the name that gives the size, and its value.
    size: (&'a str, f64),
    bytes_per_second: f64,
}

/// Benchmarks of one family, with a line for those whose names differ only in their size.
pub(super) struct Chart<'a> {
    family: &'a str,
    simulated: bool,
    series: Vec<(String, Vec<Point<'a>>)>,
}

pub(super) fn bandwidth_charts(measurements: &[Measurement]) -> Vec<Chart<'_>> {
    let mut families: BTreeMap<&str, BTreeMap<String, Vec<Point<'_>>>> = BTreeMap::new();
    for result in measurements {
        let mut parts: Vec<_> = result.name.split('/').collect();
        let size = parts.iter().enumerate().find_map(|(at, part)| Some((at, bytes_named(part)?)));
        let bandwidth = result.bytes_per_second().filter(|&rate| rate > 0.0);
        let (Some((at @ 1.., bytes)), Some(bytes_per_second)) = (size, bandwidth) else { continue };
        let point = Point { size: (parts.remove(at), bytes), bytes_per_second };
        families.entry(parts[0]).or_default().entry(parts.join("/")).or_default().push(point);
    }
    let simulated = measurements.iter().any(|result| result.simulated);
    let mut charts = Vec::new();
    for (family, series) in families {
        let mut series = Vec::from_iter(series);
        for (_, points) in &mut series {
            points.sort_by(|a, b| a.size.1.total_cmp(&b.size.1));
        }
        let chart = |some: &[_]| Chart { family, simulated, series: some.to_vec() };
        charts.extend(series.chunks(plot::COLOURS).map(chart));
    }
    charts
}

/// Reads a label of [`crate::Axis::sizes`].
fn bytes_named(label: &str) -> Option<f64> {
    let units = [("GB", crate::GB), ("MB", crate::MB), ("KB", crate::KB), ("B", 1)];
    let (count, unit) =
        units.iter().find_map(|(name, unit)| Some((label.strip_suffix(name)?, unit)))?;
    Some(count.parse::<std::num::NonZeroU64>().ok()?.get() as f64 * *unit as f64)
}

impl Display for Chart<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        let sizes = Summary::of(points().map(|point| point.size.1.log10()));
        let bandwidths = LogAxis::around(points().map(|it| it.bytes_per_second), [205.0, 12.0]);
        let (Some(sizes), Some(bandwidths)) = (sizes, bandwidths) else { return Ok(()) };
        let x = |bytes: f64| place(bytes.log10(), [sizes.min(), sizes.max()], [80.0, 376.0]);
        let y = |rate: f64| bandwidths.place(rate);

        let (family, tag) = (Html(self.family), if self.simulated { " (simulated)" } else { "" });
        write!(out, "<figure><figcaption><b>{family}</b>{tag}</figcaption>")?;
        write!(
            out,
            r#"<svg viewBox="0 0 400 230" role="img" aria-label="bandwidth of {family}">"#
        )?;
        for tick in bandwidths.decades() {
            plot::level(out, y(tick), [70.0, 390.0], &rate(tick, "B/s"))?;
        }
        let mut ticks: Vec<_> = points().map(|point| (x(point.size.1), point.size.0)).collect();
        ticks.sort_by(|a, b| a.0.total_cmp(&b.0));
        ticks.dedup_by(|next, kept| next.0 - kept.0 < 34.0);
        for (x, label) in ticks {
            plot::upright(out, x, [12.0, 205.0], label)?;
        }
        for (colour, (name, points)) in self.series.iter().enumerate() {
            write!(out, r#"<g class="series{colour}">"#)?;
            let mut line = String::new();
            for &Point { size: (label, bytes), bytes_per_second } in points {
                let (x, y) = (x(bytes), y(bytes_per_second));
                let hint = Html(format!("{name}, {label}: {}", rate(bytes_per_second, "B/s")));
                write!(
                    out,
                    r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5"><title>{hint}</title></circle>"#
                )?;
                line += &format!("{x:.1},{y:.1} ");
            }
            write!(out, r#"<polyline points="{line}"/></g>"#)?;
        }
        write!(out, "</svg><ul>")?;
        for (colour, (name, _)) in self.series.iter().enumerate() {
            write!(out, r#"<li class="series{colour}"><span>●</span> {}</li>"#, Html(name))?;
        }
        writeln!(out, "</ul></figure>")
    }
}

/// The axis ends before the slowest hundredth, since one stall would squeeze the rest into a bar.
pub(super) fn histogram(out: &mut Formatter<'_>, result: &Measurement) -> fmt::Result {
    let Some(summary) = result.summary() else { return Ok(()) };
    let end = if summary.count() < 100 { summary.max() } else { summary.percentile(99.0) };
    let range = [summary.min(), end];
    let mut bins = [0_usize; BINS];
    for sample in result.samples.iter().filter(|sample| sample.time_us <= end) {
        bins[(place(sample.time_us, range, [0.0, BINS as f64]) as usize).min(BINS - 1)] += 1;
    }
    let name = Html(&result.name);
    write!(out, "<figure><figcaption><b>{name}</b></figcaption>")?;
    write!(out, r#"<svg viewBox="0 0 280 84" role="img" aria-label="times of {name}">"#)?;
    let tallest = bins.into_iter().max().unwrap_or(1) as f64;
    for (at, count) in bins.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        let height = (60.0 * count as f64 / tallest).max(1.0);
        write!(out, r#"<path class="bar" d="M{} 66v-{height:.1}h9V66"/>"#, at * 10)?;
    }
    let median = place(summary.median(), range, [0.5, 279.5]);
    write!(
        out,
        r#"<path class="grid" d="M0 66H280"/><path class="median" d="M{median:.1} 2V66"/>"#
    )?;
    write!(out, r#"<text y="80">{}</text>"#, time(summary.min()))?;
    write!(out, r#"<text x="280" y="80" text-anchor="end">{}</text></svg>"#, time(end))?;
    write!(out, "median {} of {} samples", time(summary.median()), summary.count())?;
    match summary.count() - bins.iter().sum::<usize>() {
        0 => {}
        beyond => write!(out, ", {beyond} beyond the plot")?,
    }
    writeln!(out, r#"<div class="faint">{}</div></figure>"#, Html(method(result)))
}
