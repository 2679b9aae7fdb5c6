//! `inside`: the innermost of many intervals that holds another.

use super::Timed;
use crate::cursor::Cursor;

pub(super) struct Nests {
    /// By start; ids decide where the clock cannot tell two apart.
    targets: Vec<Timed>,
    /// For each target, the nearest earlier one that ends later.
    outer: Vec<Option<usize>>,
    cursor: Cursor,
}

impl Nests {
    pub(super) fn new(mut targets: Vec<Timed>) -> Self {
        targets.sort_by_key(order);
        let mut outer: Vec<Option<usize>> = Vec::with_capacity(targets.len());
        for (index, target) in targets.iter().enumerate() {
            let mut earlier =
                std::iter::successors(index.checked_sub(1), |&earlier| outer[earlier]);
            let found = earlier.find(|&earlier| targets[earlier].time.end > target.time.end);
            outer.push(found);
        }
        Self { targets, outer, cursor: Cursor::default() }
    }

    /// The id of the last target to begin before `row` that lasts until `row` has ended.
    pub(super) fn innermost(&self, row: Timed) -> Option<i64> {
        let before =
            self.cursor.partition_point(&self.targets, |target| order(target) < order(&row));
        std::iter::successors(before.checked_sub(1), |&index| self.outer[index])
            .map(|index| self.targets[index])
            .find(|target| target.time.end >= row.time.end)
            .map(|target| target.id)
    }
}

fn order(row: &Timed) -> (i64, i64) {
    (row.time.start, row.id)
}
