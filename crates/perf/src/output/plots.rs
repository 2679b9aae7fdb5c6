//! Inline SVG: the roofline, and how a problem's solutions spread below its winner.

use std::collections::BTreeSet;
use std::fmt::{self, Formatter};

use rocspec_report::markup::Html;
use rocspec_report::plot::{self, COLOURS, LogAxis, place};
use rocspec_report::units::{percent, rate};

use super::tables::brief;
use crate::verdict::{Ranking, Report, unit};

const ACROSS: [f64; 2] = [92.0, 780.0];
const DOWN: [f64; 2] = [12.0, 330.0];

/// A problem on the plot. All its solutions lie on one upright line.
struct Column<'a> {
    /// The class of the run that it is from.
    side: &'a str,
    ranking: Ranking<'a>,
    flops: f64,
    intensity: f64,
    roof: Option<usize>,
}

impl Column<'_> {
    /// In operations a second.
    fn speeds(&self) -> impl Iterator<Item = f64> {
        self.ranking.times().map(|(_, time_us)| self.flops / time_us * 1e6)
    }
}

/// A peak in operations a second, and the memory's in bytes a second.
#[derive(PartialEq)]
struct Roof {
    unit: String,
    peak: f64,
    bandwidth: Option<f64>,
}

fn columns<'a>(runs: &[(&'a str, &'a Report)]) -> (Vec<Column<'a>>, Vec<Roof>) {
    let (mut columns, mut roofs) = (Vec::new(), Vec::new());
    for &(side, report) in runs {
        let bandwidth = report.device.as_ref().and_then(|device| Some(device.bandwidth_gbs? * 1e9));
        for ranking in report.problems().filter(|it| it.winning_trial().is_some()) {
            let problem = &ranking.trials.problem;
            let Some((flops, bytes)) = problem.flops().zip(problem.least_bytes()) else { continue };
            let roof = ranking.peak().map(|peak| {
                let roof = Roof { unit: unit(peak), peak: peak.gflops * 1e9, bandwidth };
                roofs.iter().position(|known| *known == roof).unwrap_or_else(|| {
                    roofs.push(roof);
                    roofs.len() - 1
                })
            });
            columns.push(Column { side, ranking, flops, intensity: flops / bytes, roof });
        }
    }
    columns.retain(|column| column.intensity.is_normal());
    (columns, roofs)
}

/// Speed against operations a byte of least traffic, for each run with the class of its winners.
pub(super) fn roofline(out: &mut Formatter<'_>, runs: &[(&str, &Report)]) -> fmt::Result {
    let (columns, roofs) = columns(runs);
    let ridges = roofs.iter().filter_map(|roof| Some(roof.peak / roof.bandwidth?));
    let ridges = ridges.flat_map(|ridge| [ridge / 5.0, ridge * 2.0]);
    let x = LogAxis::around(columns.iter().map(|it| it.intensity).chain(ridges), ACROSS);
    let left = x.map_or(1.0, |x| x.ends()[0]);
    let corners = roofs.iter().flat_map(|it| [it.peak, it.bandwidth.map_or(it.peak, |b| b * left)]);
    let y =
        LogAxis::around(columns.iter().flat_map(Column::speeds).chain(corners), [DOWN[1], DOWN[0]]);
    writeln!(out, "<h2>Roofline</h2>")?;
    let (Some(x), Some(y)) = (x, y) else {
        return writeln!(out, "<p>It needs a winner whose sizes and types are known.</p>");
    };

    write!(out, r#"<figure class="roofline">"#)?;
    write!(out, r#"<svg viewBox="0 0 800 372" role="img" aria-label="roofline">"#)?;
    for tick in y.decades() {
        plot::level(out, y.place(tick), ACROSS, &rate(tick, "FLOP/s"))?;
    }
    for tick in x.decades() {
        plot::upright(out, x.place(tick), DOWN, &(tick as f32).to_string())?;
    }
    write!(
        out,
        r#"<text x="436" y="366" text-anchor="middle">FLOP a byte of least traffic</text>"#
    )?;
    for (at, &Roof { peak, bandwidth, .. }) in roofs.iter().enumerate() {
        let (start, ridge) = bandwidth.map_or((peak, left), |rate| (rate * left, peak / rate));
        let (start, ridge, top) = (y.place(start), x.place(ridge), y.place(peak));
        let ([from, to], colour) = (ACROSS, at % COLOURS);
        write!(
            out,
            r#"<path class="roof series{colour}" d="M{from} {start:.1}L{ridge:.1} {top:.1}H{to}"/>"#
        )?;
    }
    points(out, &columns, x, y)?;
    write!(out, "</svg><ul>")?;
    for (at, Roof { unit, peak, bandwidth }) in roofs.iter().enumerate() {
        let memory = bandwidth.map(|it| format!(", {}", rate(it, "B/s"))).unwrap_or_default();
        let (colour, unit, peak) = (at % COLOURS, Html(unit), rate(*peak, "FLOP/s"));
        write!(out, r#"<li class="series{colour}"><span>━</span> {unit}: {peak}{memory}</li>"#)?;
    }
    let winners = if runs.len() > 1 { "○ old winner, ● new winner" } else { "● winner" };
    let no_roof = if roofs.is_empty() { " No peak is known, so there is no roof." } else { "" };
    writeln!(
        out,
        r#"<li class="faint">{winners}; other solutions are grey.{no_roof}</li></ul></figure>"#
    )
}

/// Each spot is drawn once, so that the page's size does not grow with the log's.
fn points(out: &mut Formatter<'_>, columns: &[Column<'_>], x: LogAxis, y: LogAxis) -> fmt::Result {
    let spot = |it: &Column<'_>, speed| {
        [x.place(it.intensity), y.place(speed)].map(|at| at.round() as i32)
    };
    let mut rivals = BTreeSet::new();
    for column in columns.iter().filter(|it| it.ranking.results().len() > 1) {
        column.speeds().for_each(|speed| _ = rivals.insert(spot(column, speed)));
    }
    write!(out, r#"<path class="rival" d=""#)?;
    rivals.iter().try_for_each(|[x, y]| write!(out, "M{x} {y}h0"))?;
    write!(out, r#""/>"#)?;
    let mut drawn = BTreeSet::new();
    for column in columns {
        let speed = column.speeds().fold(0.0, f64::max);
        let [x, y] = spot(column, speed);
        if !drawn.insert((column.side, x / 2, y / 2)) {
            continue;
        }
        let winner = column.ranking.winner().unwrap_or_default();
        let share = winner.efficiency.map(|it| format!(", {} of the peak", percent(it)));
        let (name, speed) = (column.ranking.name(), rate(speed, "FLOP/s"));
        let hint =
            format!("{name}\n{}\n{speed}{}", brief(winner.solution), share.unwrap_or_default());
        write!(out, r#"<g class="{} series{}">"#, column.side, column.roof.unwrap_or(0) % COLOURS)?;
        write!(
            out,
            r#"<circle cx="{x}" cy="{y}" r="5"><title>{}</title></circle></g>"#,
            Html(hint)
        )?;
    }
    Ok(())
}

/// Each solution's speed as a share of the winner's, from the fastest to the slowest.
pub(super) fn field(out: &mut Formatter<'_>, ranking: Ranking<'_>) -> fmt::Result {
    let mut times: Vec<_> = ranking.times().map(|(_, time)| time).collect();
    if times.len() < 2 {
        return Ok(());
    }
    times.sort_unstable_by(f64::total_cmp);
    let (across, count) = ([44.0, 545.0], times.len());
    let y = |share| place(share, [0.0, 1.0], [125.0, 10.0]);
    write!(out, "<figure><figcaption>Speed of each solution, against the winner's</figcaption>")?;
    write!(out, r#"<svg viewBox="0 0 560 148" role="img" aria-label="speeds by rank">"#)?;
    for share in [0.0, 0.5, 1.0] {
        plot::level(out, y(share), across, &format!("{}%", share * 100.0))?;
    }
    let x = |rank: usize| place(rank as f64, [0.0, count as f64 - 1.0], across);
    for rank in [0, count - 1] {
        plot::upright(out, x(rank), [y(1.0), y(0.0)], &(rank + 1).to_string())?;
    }
    write!(out, r#"<polyline class="series0" points=""#)?;
    for rank in (0..count).step_by(count.div_ceil(250)).chain([count - 1]) {
        write!(out, "{:.1},{:.1} ", x(rank), y(times[0] / times[rank]))?;
    }
    write!(out, r#""/></svg></figure>"#)
}
