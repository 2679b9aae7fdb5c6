//! What must hold of any trace, so that no manifest need say it.

use rocspec_trace::model::{CLOCK_SLACK_NS, Direction};
use rocspec_trace::rows::{Kind, Placement, Rows, Value, kinds};
use rustc_hash::FxHashSet;

use crate::cursor::Cursor;
use crate::view::{EXAMPLES, View, rows_in_words};
use crate::{Check, Failure, Outcome};

/// A rule, and the rows that break it.
type Rule = (&'static str, Vec<usize>);

/// The kinds that cannot be empty where they were collected, each with that rule in words.
const NEVER_EMPTY: [(&Kind, &str); 3] = [
    (&kinds::BENCH, "a run in which a benchmark gave a result"),
    (&kinds::SOLUTION, "a log or a sweep with a result"),
    (&kinds::INSTRUCTION, "a capture in which an instruction ran"),
];

/// A failed check for each rule that the rows break.
pub(crate) fn violations(rows: &Rows) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut fail = |rule: &str, mut failure| {
        crate::timeline::illustrate(&mut failure, None, rows);
        let (expected, outcome) = (rule.to_owned(), Outcome::Failed(failure));
        checks.push(Check { span: None, expected, outcome });
    };
    if rows.lost > 0 {
        fail("a trace that lost no record", Failure::new(format!("{} lost records", rows.lost)));
    }
    for (kind, rule) in NEVER_EMPTY {
        if rows.table(kind).is_some_and(|table| table.is_empty()) {
            fail(rule, Failure::new(format!("no {} rows at all", kind.name)));
        }
    }
    let trace = Trace::new(rows);
    for view in &trace.views {
        let mut rules = Vec::from(trace.rules_of_any_row(view));
        if view.table.kind().placement == Placement::Device {
            rules.extend(trace.rules_of_launches(view));
            rules.extend(trace.rules_of_devices(view));
        }
        for (rule, broken) in rules.into_iter().filter(|(_, broken)| !broken.is_empty()) {
            let details = broken.iter().take(EXAMPLES).map(|&row| view.describe(row)).collect();
            let found = format!("false of {}", rows_in_words(broken.len()));
            fail(rule, Failure::with_details(found, details).blaming(view, broken));
        }
    }
    checks
}

/// The tables that have times, and what a rule for one of them must know of the others.
struct Trace<'a> {
    views: Vec<View<'a>>,
    markers: Option<View<'a>>,
    shared_ids: FxHashSet<i64>,
    with_devices: FxHashSet<Value>,
}

impl<'a> Trace<'a> {
    fn new(rows: &'a Rows) -> Self {
        let timed = rows.tables().iter().filter(|it| it.kind().placement != Placement::Untimed);
        let views: Vec<_> = timed.map(|table| View::new(table, &rows.texts)).collect();
        Self {
            markers: View::of(&kinds::MARKER, rows),
            shared_ids: shared_ids(&views),
            with_devices: processes_with_devices(&views),
            views,
        }
    }

    fn rules_of_any_row(&self, view: &View<'_>) -> [Rule; 3] {
        let is_forwards = |row| view.ran(row).is_none_or(|time| time.start <= time.end);
        let has_good_id = |row: usize| {
            let rises = row == 0 || view.id(row - 1) < view.id(row);
            rises && !self.shared_ids.contains(&view.id(row))
        };
        let (parent, cursor) = (view.column("parent"), Cursor::default());
        let has_good_parent = |row| {
            view.get(row, parent).int().is_none_or(|id| {
                id < view.id(row)
                    && self.markers.is_none_or(|markers| cursor.finds(markers.table.ids(), id))
            })
        };
        [
            ("every row ends no sooner than it starts", except(view, is_forwards)),
            ("ids are unique and rise in launch order", except(view, has_good_id)),
            ("every parent is an earlier range of the trace", except(view, has_good_parent)),
        ]
    }

    fn rules_of_launches(&self, view: &View<'_>) -> [Rule; 2] {
        let [call, launch] = ["call", "launch"].map(|field| view.column(field));
        let follows_launch = |row| {
            let times = view.get(row, launch).int().zip(view.ran(row));
            times.is_none_or(|(launch, ran)| launch <= ran.start.saturating_add(CLOCK_SLACK_NS))
        };
        let hosts = self.views.iter().filter(|it| it.table.kind().placement == Placement::Host);
        let hosts: Vec<_> = hosts.map(|it| (it.table.ids(), Cursor::default())).collect();
        let has_good_call = |row| {
            view.get(row, call).int().is_none_or(|id| {
                id < view.id(row) && hosts.iter().any(|(ids, cursor)| cursor.finds(ids, id))
            })
        };
        [
            ("device work starts after its launch", except(view, follows_launch)),
            (
                "device work is launched by an earlier call of the trace",
                except(view, has_good_call),
            ),
        ]
    }

    fn rules_of_devices(&self, view: &View<'_>) -> Vec<Rule> {
        let [process, device] = ["process", "device"].map(|field| view.column(field));
        let has_device = |row| view.get(row, device) != Value::Missing;
        let is_on_gpu =
            |row| has_device(row) || !self.with_devices.contains(&view.get(row, process));
        if *view.table.kind() == kinds::COPY {
            let fits = |row| {
                let is_on_host = view.name(row) == Direction::HostToHost.name();
                if is_on_host { !has_device(row) } else { is_on_gpu(row) }
            };
            vec![("the direction of a copy fits its device", except(view, fits))]
        } else if *view.table.kind() == kinds::KERNEL {
            let sizes = ["workgroup_x", "workgroup_y", "workgroup_z"].map(|size| view.column(size));
            let is_filled = |row| sizes.iter().all(|&size| view.get(row, size) != Value::Int(0));
            vec![
                ("every kernel runs on a GPU of the trace", except(view, is_on_gpu)),
                ("no workgroup is empty", except(view, is_filled)),
            ]
        } else {
            Vec::new()
        }
    }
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
