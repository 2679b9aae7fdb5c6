//! What is stable about the program's own kernels.

use std::collections::HashSet;

use super::line::{Line, list, most_frequent, same};
use super::observe::{Launch, Run, SHAPE, tally};

/// The longest list of names that is written out.
const MAX_LIST: usize = 12;

/// A query, since a `where` needs some row to narrow, and a runtime may or may not launch its own.
pub(super) const NONE: [&str; 2] = [
    "# The program launches no kernel.",
    r#"{ sql = "SELECT name FROM kernel WHERE NOT internal", count = 0 },"#,
];

pub(super) fn lines(runs: &[Run]) -> Vec<String> {
    if runs.iter().any(|run| run.kernels.is_empty()) {
        return Vec::new();
    }
    let names = tally(runs.iter().flat_map(|run| &run.kernels).map(|launch| (&*launch.name, 1)));
    let listed = most_frequent(names.clone());
    let mut lines: Vec<_> = listed.iter().filter_map(|name| one_kernel(runs, name)).collect();

    let total = same(runs.iter().map(|run| run.kernels.len()));
    let sequence = order(runs, |_| true);
    let is_ordered = sequence.is_some();
    // Without a total, it takes the set of names to notice a new kernel.
    let known = (total.is_none() && names.len() <= MAX_LIST).then(|| ("name", exact_list(&listed)));
    lines.push(own(None).entry("count", total).entry("sequence", sequence).table("each", known));
    if !is_ordered && let Some(firsts) = order(runs, |launch| launch.is_first) {
        lines.push(own(Some(("iteration", "1"))).entry("sequence", Some(firsts)));
    }
    let distinct =
        |run: &Run| run.kernels.iter().map(|one| &one.name).collect::<HashSet<_>>().len();
    if let Some(count) = same(runs.iter().map(distinct)).filter(|_| names.len() > listed.len()) {
        lines.push(own(None).table("per", [("short_name", count)]));
    }
    lines.into_iter().map(Line::finish).collect()
}

/// Selects every kernel but the runtime's.
fn own(narrowing: Option<(&str, &str)>) -> Line {
    Line::matching("kernel", "*")
        .table("where", [("internal", "false")].into_iter().chain(narrowing))
}

fn one_kernel(runs: &[Run], name: &str) -> Option<Line> {
    let launches: Vec<Vec<&Launch>> = (runs.iter())
        .map(|run| run.kernels.iter().filter(|launch| launch.name == name).collect())
        .collect();
    let shape = SHAPE.into_iter().enumerate().filter_map(|(index, field)| {
        let size = same(launches.iter().flatten().map(|launch| launch.shape[index]))??;
        (size > 1 || field.ends_with("_x")).then_some((field, size))
    });
    Some(Line::named("kernel", name).counted(launches.iter().map(Vec::len))?.table("each", shape))
}

/// The names of the `chosen` launches as a list, if their order is stable and worth stating.
fn order(runs: &[Run], chosen: impl Fn(&Launch) -> bool) -> Option<String> {
    // Threads race, however often they happened to come in the same order.
    runs.iter().try_for_each(|run| same(run.kernels.iter().map(|one| one.thread)).map(drop))?;
    let names = same(runs.iter().map(|run| {
        run.kernels.iter().filter(|one| chosen(one)).map(|one| &*one.name).collect::<Vec<_>>()
    }))?;
    (names.len() <= MAX_LIST && names.windows(2).any(|pair| pair[0] != pair[1]))
        .then(|| list(&names))
}

fn exact_list(names: &[String]) -> String {
    let exact =
        |name: &String| if name.contains(['*', '?']) { format!("== {name}") } else { name.clone() };
    list(&names.iter().map(exact).collect::<Vec<_>>())
}
