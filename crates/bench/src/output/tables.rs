//! What people read: tables of rounded figures, and the lines around them.

use std::io::{self, Write};

use rocspec_report::markup::on_one_line;
use rocspec_report::units::{microseconds as time, percent, rate, signed_percent};
use rocspec_report::{Cell, Table};

use crate::compare::{Comparison, Pair, Verdict};
use crate::results::Measurement;
use crate::session::Finished;

pub(super) fn write_run(out: &mut dyn Write, run: &Finished) -> io::Result<()> {
    if let Some(first) = run.measurements.first() {
        writeln!(out, "{}\n\n{}", conditions(first), results(&run.measurements))?;
    }
    remarks(run).try_for_each(|remark| writeln!(out, "{remark}"))?;
    if let Some(comparison) = &run.comparison {
        write_comparison(out, comparison)?;
    }
    writeln!(out, "{} measured, {} failed", run.measurements.len(), run.failures.len())
}

pub(super) fn write_comparison(out: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    writeln!(out, "{}", verdicts(comparison))?;
    comparison_remarks(comparison).try_for_each(|remark| writeln!(out, "{remark}"))
}

/// The lines below [`verdicts`].
pub(super) fn comparison_remarks(comparison: &Comparison) -> impl Iterator<Item = String> {
    let sides = [("old", &comparison.only_old), ("new", &comparison.only_new)];
    let alone = sides.into_iter().flat_map(|(side, names)| {
        names.iter().map(move |name| format!("only in the {side} results: {}", on_one_line(name)))
    });
    alone.chain([Verdict::tally(|verdict| comparison.count(verdict))])
}

/// The device, its clocks and the versions.
pub(super) fn conditions(result: &Measurement) -> String {
    let mut parts = vec![result.device.to_string()];
    let clocks = result.clocks;
    let rates =
        [("core", clocks.core_mhz), ("peak", clocks.peak_mhz), ("memory", clocks.memory_mhz)];
    parts.extend(rates.iter().filter_map(|&(name, mhz)| Some(format!("{name} {} MHz", mhz?))));
    parts.extend(result.versions.iter().map(|(name, version)| format!("{name} {version}")));
    let warning = "\nThese times are simulated, and say nothing about a real GPU.";
    parts.join(", ") + if result.simulated { warning } else { "" }
}

/// The notes and failures of each benchmark.
pub(super) fn remarks(run: &Finished) -> impl Iterator<Item = String> {
    let notes = run.measurements.iter().flat_map(|result| {
        result.notes.iter().map(|note| format!("note: {}: {note}", result.name))
    });
    notes.chain(run.failures.iter().map(|(name, error)| format!("failed: {name}: {error}")))
}

pub(super) fn results(measurements: &[Measurement]) -> Table {
    let columns = "benchmark median ± min max throughput samples floor method";
    Table {
        rows: measurements.iter().filter_map(result).collect(),
        ..Table::new(columns.split(' '))
    }
}

fn result(result: &Measurement) -> Option<Vec<Cell>> {
    let summary = result.summary()?;
    let bandwidth = result.bytes_per_second().map(|amount| rate(amount, "B/s"));
    let arithmetic = result.flops_per_second().map(|amount| rate(amount, "FLOP/s"));
    let throughput: Vec<_> = bandwidth.into_iter().chain(arithmetic).collect();
    Some(vec![
        Cell::Text(result.name.clone()),
        Cell::Figure(time(summary.median())),
        Cell::figure(summary.median_uncertainty().map(percent)),
        Cell::Figure(time(summary.min())),
        Cell::Figure(time(summary.max())),
        Cell::Figure(throughput.join(", ")),
        Cell::Int(summary.count() as i64),
        Cell::figure(result.floor_us.map(time)),
        Cell::Text(method(result)),
    ])
}

pub(super) fn method(result: &Measurement) -> String {
    let throttled = result.throttled();
    let parts = [
        Some(result.method.clone()),
        result.batch.filter(|&batch| batch > 1).map(|batch| format!("{batch} at a time")),
        result.cold.then(|| "cold".into()),
        (throttled > 0).then(|| format!("{throttled} throttled")),
        result.simulated.then(|| "simulated".into()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(super) fn verdicts(comparison: &Comparison) -> Table {
    let row =
        |Pair { name, device, old_us, new_us, change, remark }: &Pair| {
            let remark = remark.as_ref().map(|remark| format!(" ({remark})")).unwrap_or_default();
            vec![
                Cell::Text(name.clone()),
                Cell::Text(device.name.clone()),
                Cell::Figure(time(*old_us)),
                Cell::Figure(time(*new_us)),
                Cell::figure(change.fraction.map(signed_percent)),
                Cell::figure(change.interval.map(|it| {
                    format!("{} to {}", signed_percent(it.low), signed_percent(it.high))
                })),
                Cell::Text(format!("{}{remark}", change.verdict)),
            ]
        };
    let columns = ["benchmark", "device", "old", "new", "change", "interval", "verdict"];
    Table { rows: comparison.pairs.iter().map(row).collect(), ..Table::new(columns) }
}
