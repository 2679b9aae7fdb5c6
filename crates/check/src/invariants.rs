//! What must hold of any trace, so that no manifest need say it.

use rocspec_trace::model::{CLOCK_SLACK_NS, Direction};
use rocspec_trace::rows::{Placement, Rows, Value, kinds};
use rustc_hash::FxHashSet;

use crate::cursor::Cursor;
use crate::view::{EXAMPLES, View, rows_in_words};
use crate::{Check, Failure, Outcome};

/// A failed check for each rule that the rows break.
pub(crate) fn violations(rows: &Rows) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut fail = |rule: &str, mut failure| {
        crate::timeline::illustrate(&mut failure, None, rows);
        checks.push(Check {
            span: None,
            expected: rule.to_owned(),
            outcome: Outcome::Failed(failure),
        });
    };
    if rows.lost > 0 {
        fail("a trace that lost no record", Failure::new(format!("{} lost records", rows.lost)));
    }
    if rows.table(&kinds::BENCH).is_some_and(|table| table.is_empty()) {
        fail("a run in which a benchmark gave a result", Failure::new("no bench rows at all"));
    }
    if rows.table(&kinds::SOLUTION).is_some_and(|table| table.is_empty()) {
        fail("a log or a sweep with a result", Failure::new("no solution rows at all"));
    }
    if rows.table(&kinds::INSTRUCTION).is_some_and(|table| table.is_empty()) {
        fail("a capture in which an instruction ran", Failure::new("no instruction rows at all"));
    }
    let views = rows.tables().iter().map(|table| View::new(table, &rows.texts));
    let views: Vec<_> =
        views.filter(|view| view.table.kind().placement != Placement::Untimed).collect();
    let hosts: Vec<_> = views
        .iter()
        .filter(|view| view.table.kind().placement == Placement::Host)
        .map(|view| (view.table.ids(), Cursor::default()))
        .collect();
    let markers = View::of(&kinds::MARKER, rows);
    let shared_ids = shared_ids(&views);
    let with_devices = processes_with_devices(&views);
    for view in &views {
        let mut require = |rule: &str, broken: Vec<usize>| {
            if !broken.is_empty() {
                let details = broken.iter().take(EXAMPLES).map(|&row| view.describe(row)).collect();
                let found = format!("false of {}", rows_in_words(broken.len()));
                fail(rule, Failure::with_details(found, details).blaming(view, broken));
            }
        };
        let [parent, call, launch] = ["parent", "call", "launch"].map(|field| view.column(field));
        let is_forwards = |row| view.ran(row).is_none_or(|time| time.start <= time.end);
        require("every row ends no sooner than it starts", except(view, is_forwards));
        let has_good_id = |row: usize| {
            (row == 0 || view.id(row - 1) < view.id(row)) && !shared_ids.contains(&view.id(row))
        };
        require("ids are unique and rise in launch order", except(view, has_good_id));
        let cursor = Cursor::default();
        let has_good_parent = |row| {
            view.get(row, parent).int().is_none_or(|id| {
                id < view.id(row)
                    && markers.is_none_or(|markers| cursor.finds(markers.table.ids(), id))
            })
        };
        require("every parent is an earlier range of the trace", except(view, has_good_parent));
        if view.table.kind().placement != Placement::Device {
            continue;
        }
        let follows_launch = |row| {
            let times = view.get(row, launch).int().zip(view.ran(row));
            times.is_none_or(|(launch, ran)| launch <= ran.start.saturating_add(CLOCK_SLACK_NS))
        };
        require("device work starts after its launch", except(view, follows_launch));
        let has_good_call = |row| {
            view.get(row, call).int().is_none_or(|id| {
                id < view.id(row) && hosts.iter().any(|(ids, cursor)| cursor.finds(ids, id))
            })
        };
        require(
            "device work is launched by an earlier call of the trace",
            except(view, has_good_call),
        );
        let [process, device] = ["process", "device"].map(|field| view.column(field));
        let has_device = |row| view.get(row, device) != Value::Missing;
        let is_on_gpu = |row| has_device(row) || !with_devices.contains(&view.get(row, process));
        if *view.table.kind() == kinds::COPY {
            let fits = |row| {
                let is_on_host = view.name(row) == Direction::HostToHost.name();
                if is_on_host { !has_device(row) } else { is_on_gpu(row) }
            };
            require("the direction of a copy fits its device", except(view, fits));
        } else if *view.table.kind() == kinds::KERNEL {
            require("every kernel runs on a GPU of the trace", except(view, is_on_gpu));
            let sizes = ["workgroup_x", "workgroup_y", "workgroup_z"].map(|size| view.column(size));
            let is_filled = |row| sizes.iter().all(|&size| view.get(row, size) != Value::Int(0));
            require("no workgroup is empty", except(view, is_filled));
        }
    }
    checks
}

/// The rows of which `holds` is false.
fn except(view: &View<'_>, holds: impl Fn(usize) -> bool) -> Vec<usize> {
    (0..view.table.len()).filter(|&row| !holds(row)).collect()
}

/// The processes whose GPUs are known. Those of a CSV file that lacks its list of agents are not.
fn processes_with_devices(views: &[View<'_>]) -> FxHashSet<Value> {
    let mut processes = FxHashSet::default();
    for view in views.iter().filter(|view| view.table.kind().placement == Placement::Device) {
        let [process, device] = ["process", "device"].map(|field| view.column(field));
        let placed = (0..view.table.len()).filter(|&row| view.get(row, device) != Value::Missing);
        processes.extend(placed.map(|row| view.get(row, process)));
    }
    processes.remove(&Value::Missing);
    processes
}

/// The ids that rows of two kinds both have.
fn shared_ids(views: &[View<'_>]) -> FxHashSet<i64> {
    let mut ids = views.iter().map(|view| view.table.ids()).collect::<Vec<_>>().concat();
    // The tables are each in order already, which the stable sort makes use of.
    ids.sort();
    ids.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect()
}
