//! What is stable about the program's own copies.

use rocspec_trace::model::Direction;

use super::line::{Line, same};
use super::observe::{Run, Transfer};

pub(super) fn lines(runs: &[Run]) -> Vec<String> {
    let lines = Direction::ALL.into_iter().filter_map(|direction| line(runs, direction.name()));
    lines.map(Line::finish).collect()
}

fn line(runs: &[Run], direction: &str) -> Option<Line> {
    let is_own = |copy: &&Transfer| copy.direction == direction && !copy.is_internal;
    let own: Vec<Vec<_>> =
        runs.iter().map(|run| run.copies.iter().filter(is_own).collect()).collect();
    let has_internal = runs.iter().flat_map(|run| &run.copies).any(|copy| copy.is_internal);
    let sums = own.iter().map(|copies| copies.iter().map(|copy| copy.bytes).sum::<Option<i64>>());
    let line = Line::matching("copy", direction)
        .table("where", has_internal.then_some(("internal", false)))
        .counted(own.iter().map(Vec::len))?;
    Some(line.table("sum", same(sums).flatten().map(|bytes| ("bytes", bytes))))
}
