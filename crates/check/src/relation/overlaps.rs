//! `overlaps`: how much of a row's duration other rows cover.

use super::Timed;
use crate::cursor::Cursor;

/// A time at which the number of running targets changes.
#[derive(Clone, Copy)]
struct Edge {
    at: i64,
    /// How many run from here on.
    running: i64,
    /// For how long at least one, and at least two, have run before.
    covered: [i64; 2],
}

pub(super) struct Coverage {
    edges: Vec<Edge>,
    /// In order.
    ids: Vec<i64>,
    /// For a row's id, start and end.
    cursors: [Cursor; 3],
}

impl Coverage {
    pub(super) fn new(targets: Vec<Timed>) -> Self {
        let valid = targets.iter().filter(|target| target.time.start < target.time.end);
        let mut changes: Vec<_> = valid
            .clone()
            .flat_map(|target| [(target.time.start, 1), (target.time.end, -1)])
            .collect();
        // Targets are nearly in order already, which the stable sort makes use of.
        changes.sort();
        let mut edges: Vec<Edge> = Vec::with_capacity(changes.len());
        for (at, change) in changes {
            let last = edges.last().copied().unwrap_or(Edge { at, running: 0, covered: [0; 2] });
            let covered = [0, 1].map(|beyond| last.covered_until(at, beyond));
            edges.push(Edge { at, running: last.running + change, covered });
        }
        Self { edges, ids: valid.map(|target| target.id).collect(), cursors: Default::default() }
    }

    /// From 0 to 1. A row with no duration counts as lasting one nanosecond.
    pub(super) fn share(&self, row: Timed) -> f64 {
        let [for_id, for_start, for_end] = &self.cursors;
        // A row that is itself a target is covered only where a second one runs.
        let beyond = usize::from(for_id.finds(&self.ids, row.id));
        let until = |time: i64, cursor: &Cursor| {
            let passed = &self.edges[..cursor.partition_point(&self.edges, |edge| edge.at <= time)];
            passed.last().map_or(0, |edge| edge.covered_until(time, beyond))
        };
        let start = row.time.start;
        let end = row.time.end.max(start.saturating_add(1));
        until(end, for_end).saturating_sub(until(start, for_start)) as f64
            / end.saturating_sub(start) as f64
    }
}

impl Edge {
    fn covered_until(&self, time: i64, beyond: usize) -> i64 {
        let since = if self.running > beyond as i64 { time.saturating_sub(self.at) } else { 0 };
        self.covered[beyond].saturating_add(since)
    }
}
