//! What programs read: JSON and CSV, with every instruction.

use std::io::{self, Write};

use rocspec_report::{Cell, Table};
use serde::Serialize;
use serde_json::{Value, json};

use super::tables::{count, signed, text};
use super::{Finding, Subject};
use crate::compare::Change;
use crate::report::{Instruction, Report};

const SCHEMA: u32 = 1;

#[derive(Serialize)]
struct Document<'a, Item> {
    schema: u32,
    #[serde(flatten)]
    head: Value,
    failures: &'a [String],
    instructions: &'a [Item],
}

fn head(report: &Report) -> Value {
    json!({
        "origin": report.origin,
        "arch": report.arch,
        "own_model": report.own_model,
        "statistic": report.statistic,
        "waves": report.waves,
        "partial": !report.partial.is_empty(),
        "problems": report.partial,
        "notes": report.notes,
        "coverage": report.coverage(),
        "totals": report.statistic.map(|_| report.totals()),
        "mismatch": report.mismatch,
        "sources": report.sources(),
    })
}

pub(super) fn json(out: &mut dyn Write, finding: &Finding<'_>) -> io::Result<()> {
    let (schema, failures) = (SCHEMA, &finding.failures[..]);
    match &finding.subject {
        Subject::Report(report) => {
            let (head, instructions) = (head(report), &report.instructions[..]);
            serde_json::to_writer(&mut *out, &Document { schema, head, failures, instructions })
        }
        Subject::Comparison(comparison) => {
            let head = json!({
                "old": head(comparison.old),
                "new": head(comparison.new),
                "partial": !comparison.partial().is_empty(),
                "notes": comparison.notes(),
                "old_cycles_per_wave": comparison.cycles_per_wave[0],
                "new_cycles_per_wave": comparison.cycles_per_wave[1],
                "slowdown": comparison.slowdown(),
            });
            let instructions = &comparison.changes[..];
            serde_json::to_writer(&mut *out, &Document { schema, head, failures, instructions })
        }
    }?;
    writeln!(out)
}

/// Each row says whether its capture is partial, since a CSV file has no other place for that.
pub(super) fn table(subject: &Subject<'_>) -> Table {
    let truth = |is: bool| Cell::Text(is.to_string());
    match subject {
        Subject::Report(report) => {
            let statistic = report.statistic.map(|it| it.word());
            let row = |it: &Instruction| {
                let mut row = vec![count(Some(it.index)), text(Some(&it.text))];
                row.extend([it.hits, it.profiler, it.model, it.model_min, it.model_max].map(count));
                row.extend([signed(it.delta), truth(it.surprise)]);
                row.extend([it.latency, it.stall, it.idle, it.address].map(count));
                let (kernel, source) = (it.kernel.as_deref(), it.source.as_deref());
                row.extend([it.cause, it.likely_cause, kernel, source, statistic].map(text));
                row.push(truth(!report.partial.is_empty()));
                row
            };
            let columns = "index text hits profiler model model_min model_max delta surprise \
                latency stall idle address cause likely_cause kernel source statistic partial";
            Table {
                rows: report.instructions.iter().map(row).collect(),
                ..Table::new(columns.split(' '))
            }
        }
        Subject::Comparison(comparison) => {
            let is_partial = !comparison.partial().is_empty();
            let side = |it: Option<&Instruction>| {
                [
                    count(it.map(|it| it.index)),
                    text(it.map(|it| it.text.as_str())),
                    count(comparison.latency(it)),
                ]
            };
            let row = |it: &Change<'_>| {
                let rest = [signed(it.delta), Cell::Real(it.cycles_per_wave), truth(is_partial)];
                [side(it.old), side(it.new), rest].concat()
            };
            let columns =
                "old_index old_text old new_index new_text new delta cycles_per_wave partial";
            Table {
                rows: comparison.changes.iter().map(row).collect(),
                ..Table::new(columns.split(' '))
            }
        }
    }
}
