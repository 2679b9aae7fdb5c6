//! `after`: whether every target was over when a row started.

use rustc_hash::FxHashMap;

use super::Timed;

/// A device and one of its queues.
pub(super) type Queue = (Option<i64>, i64);

/// The two largest figures with the ids of their rows, since a row is never its own target.
#[derive(Default)]
struct Latest([Option<(i64, i64)>; 2]);

impl Latest {
    fn add(&mut self, figure: i64, id: i64) {
        self.0[1] = self.0[1].max(Some((figure, id)));
        if self.0[1] > self.0[0] {
            self.0.swap(0, 1);
        }
    }

    fn except(&self, id: i64) -> Option<i64> {
        self.0.iter().flatten().find(|entry| entry.1 != id).map(|entry| entry.0)
    }
}

#[derive(Default)]
struct Summary {
    ends: Latest,
    ids: Latest,
}

pub(super) struct Finishes(FxHashMap<Option<Queue>, Summary>);

impl Finishes {
    /// Takes the id, the end and the queue of each target.
    pub(super) fn new(targets: impl Iterator<Item = (i64, i64, Option<Queue>)>) -> Self {
        let mut queues = FxHashMap::<_, Summary>::default();
        for (id, end, queue) in targets {
            let summary = queues.entry(queue).or_default();
            summary.ends.add(end, id);
            summary.ids.add(id, id);
        }
        Self(queues)
    }

    /// Within one queue launch order decides, because the times of neighbours overlap slightly on
    /// real cards. A row with no target but itself is after nothing.
    pub(super) fn all_before(&self, row: Timed, queue: Option<Queue>) -> bool {
        let verdicts = self.0.iter().filter_map(|(theirs, summary)| {
            if queue.is_some() && *theirs == queue {
                summary.ids.except(row.id).map(|id| id < row.id)
            } else {
                summary.ends.except(row.id).map(|end| end <= row.time.start)
            }
        });
        verdicts.reduce(|a, b| a && b).unwrap_or(false)
    }
}
