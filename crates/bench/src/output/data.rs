//! What programs read: JSON and CSV, with every digit.

use rocspec_report::{Cell, Table};
use serde_json::{Value, json};

use crate::compare::{Comparison, Pair};
use crate::results::Report;
use crate::session::Finished;

pub(super) fn run_json(run: &Finished) -> serde_json::Result<Value> {
    let mut object = serde_json::to_value(Report::new(run.measurements.clone()))?;
    let failure = |(name, error): &(String, String)| json!({"name": name, "error": error});
    object["failures"] = run.failures.iter().map(failure).collect();
    if let Some(comparison) = &run.comparison {
        object["comparison"] = verdicts(comparison);
    }
    Ok(object)
}

pub(super) fn comparison_json(comparison: &Comparison) -> serde_json::Result<Value> {
    let mut object = serde_json::to_value(Report::default())?;
    object["comparison"] = verdicts(comparison);
    Ok(object)
}

fn verdicts(Comparison { pairs, only_old, only_new }: &Comparison) -> Value {
    let pair = |Pair { name, device, old_us, new_us, change, remark }: &Pair| {
        json!({
            "name": name,
            "device": device,
            "old_us": old_us,
            "new_us": new_us,
            "change": change.fraction,
            "change_interval": change.interval.map(|range| [range.low, range.high]),
            "verdict": change.verdict.to_string(),
            "remark": remark,
        })
    };
    let pairs: Vec<_> = pairs.iter().map(pair).collect();
    json!({"pairs": pairs, "only_old": only_old, "only_new": only_new})
}

const RUN_COLUMNS: &str = "name simulated device arch method cold samples throttled median_us \
    mean_us deviation_us min_us max_us floor_us bytes_per_second flops_per_second";
const PAIR_COLUMNS: [&str; 5] = ["old_us", "new_us", "change", "verdict", "remark"];

pub(super) fn run_csv(run: &Finished) -> Table {
    let added = run.comparison.iter().flat_map(|_| PAIR_COLUMNS);
    let mut table = Table::new(RUN_COLUMNS.split(' ').chain(added));
    for result in &run.measurements {
        let Some(summary) = result.summary() else { continue };
        let mut row = vec![
            Cell::Text(result.name.clone()),
            Cell::Text(result.simulated.to_string()),
            Cell::Text(result.device.name.clone()),
            Cell::Text(result.device.arch.clone()),
            Cell::Text(result.method.clone()),
            Cell::Text(result.cold.to_string()),
            Cell::Int(summary.count() as i64),
            Cell::Int(result.throttled() as i64),
        ];
        let (median, mean, deviation) = (summary.median(), summary.mean(), summary.deviation());
        row.extend([median, mean, deviation, summary.min(), summary.max()].map(Cell::Real));
        let optional = [result.floor_us, result.bytes_per_second(), result.flops_per_second()];
        row.extend(optional.map(real));
        let mut pairs = run.comparison.iter().flat_map(|comparison| &comparison.pairs);
        row.extend(pairs.find(|pair| pair.name == result.name).into_iter().flat_map(pair_cells));
        row.resize(table.columns.len(), Cell::Missing);
        table.rows.push(row);
    }
    table
}

pub(super) fn comparison_csv(comparison: &Comparison) -> Table {
    let mut table = Table::new(["name", "device"].into_iter().chain(PAIR_COLUMNS));
    for pair in &comparison.pairs {
        let head = [&pair.name, &pair.device.name].map(|text| Cell::Text(text.clone()));
        table.rows.push(head.into_iter().chain(pair_cells(pair)).collect());
    }
    for (side, names) in [("old", &comparison.only_old), ("new", &comparison.only_new)] {
        for name in names {
            let mut row = vec![Cell::Text(name.clone())];
            row.resize(table.columns.len() - 1, Cell::Missing);
            row.push(Cell::Text(format!("only in the {side} results")));
            table.rows.push(row);
        }
    }
    table
}

fn pair_cells(pair: &Pair) -> [Cell; 5] {
    [
        Cell::Real(pair.old_us),
        Cell::Real(pair.new_us),
        real(pair.change.fraction),
        Cell::Text(pair.change.verdict.to_string()),
        pair.remark.clone().map_or(Cell::Missing, Cell::Text),
    ]
}

fn real(number: Option<f64>) -> Cell {
    number.map_or(Cell::Missing, Cell::Real)
}
