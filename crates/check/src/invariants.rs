//! What must hold of any trace, so that no manifest need say it.

use rocspec_trace::model::CLOCK_SLACK_NS;
use rocspec_trace::rows::{Placement, Rows, Value, kinds};
use rustc_hash::FxHashSet;

use crate::view::{EXAMPLES, View, rows_in_words};
use crate::{Check, Failure, Outcome};

/// A failed check for each rule that the rows break.
pub(crate) fn violations(rows: &Rows) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut fail = |rule: &str, failure| {
        checks.push(Check {
            span: None,
            expected: rule.to_owned(),
            outcome: Outcome::Failed(failure),
        });
    };
    if rows.lost > 0 {
        fail("a trace that lost no record", Failure::new(format!("{} lost records", rows.lost)));
    }
    let views = rows.tables().iter().map(|table| View::new(table, &rows.texts));
    let views: Vec<_> =
        views.filter(|view| view.table.kind().placement != Placement::Untimed).collect();
    let hosts: Vec<_> =
        views.iter().filter(|view| view.table.kind().placement == Placement::Host).collect();
    let markers = View::of(&kinds::MARKER, rows);
    let shared_ids = shared_ids(&views);
    for view in &views {
        let mut require = |rule: &str, holds: &dyn Fn(usize) -> bool| {
            let broken: Vec<_> = (0..view.table.len()).filter(|&row| !holds(row)).collect();
            if !broken.is_empty() {
                let details = broken.iter().take(EXAMPLES).map(|&row| view.describe(row)).collect();
                fail(
                    rule,
                    Failure { found: format!("false of {}", rows_in_words(broken.len())), details },
                );
            }
        };
        let [parent, call, launch] = ["parent", "call", "launch"].map(|field| view.column(field));
        require("every row ends no sooner than it starts", &|row| {
            view.ran(row).is_none_or(|time| time.start <= time.end)
        });
        require("ids are unique and rise in launch order", &|row| {
            (row == 0 || view.id(row - 1) < view.id(row)) && !shared_ids.contains(&view.id(row))
        });
        require(
            "every parent is an earlier range of the trace",
            &|row| match view.get(row, parent) {
                Value::Int(id) => {
                    id < view.id(row) && markers.is_none_or(|markers| markers.find(id).is_some())
                }
                _ => true,
            },
        );
        if view.table.kind().placement != Placement::Device {
            continue;
        }
        require("device work starts after its launch", &|row| {
            let times = view.get(row, launch).int().zip(view.ran(row));
            times.is_none_or(|(launch, ran)| launch <= ran.start.saturating_add(CLOCK_SLACK_NS))
        });
        require("device work is launched by an earlier call of the trace", &|row| match view
            .get(row, call)
        {
            Value::Int(id) => {
                id < view.id(row) && hosts.iter().any(|calls| calls.find(id).is_some())
            }
            _ => true,
        });
    }
    checks
}

/// The ids that rows of two kinds both have.
fn shared_ids(views: &[View<'_>]) -> FxHashSet<i64> {
    let mut ids: Vec<_> =
        views.iter().flat_map(|view| (0..view.table.len()).map(|row| view.id(row))).collect();
    // The tables are each in order already, which the stable sort makes use of.
    ids.sort();
    ids.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()
}
