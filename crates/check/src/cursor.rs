//! Searches of a sorted list that begin where the last one ended.

use std::cell::Cell;

/// How far ahead of the last answer the next is looked for, before the whole list is searched.
const REACH: usize = 8;

/// Rows are tested in launch order, so one answer nearly always lies at or just past the last.
#[derive(Default)]
pub(crate) struct Cursor(Cell<usize>);

impl Cursor {
    /// As [`slice::partition_point`].
    pub(crate) fn partition_point<T>(&self, list: &[T], is_before: impl Fn(&T) -> bool) -> usize {
        let (passed, ahead) = list.split_at(self.0.get().min(list.len()));
        let point = if passed.last().is_some_and(|last| !is_before(last)) {
            passed.partition_point(is_before)
        } else {
            let near = ahead.iter().take(REACH).position(|item| !is_before(item));
            passed.len() + near.unwrap_or_else(|| ahead.partition_point(is_before))
        };
        self.0.set(point);
        point
    }

    /// Whether `ids`, which are in order, hold `id`.
    pub(crate) fn finds(&self, ids: &[i64], id: i64) -> bool {
        ids.get(self.partition_point(ids, |&other| other < id)) == Some(&id)
    }
}
