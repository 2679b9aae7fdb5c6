//! The work-groups of a dispatch that have yet to finish, and which of them runs next.
//!
//! A thread stays with a group until it ends, so that few are resident at once. Only a group that
//! seems to wait for another makes way for a new one, which lets a grid-wide spin barrier open.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::ops::Range;

use super::Progress;
use super::core::{Group, Turn};
use crate::Fault;
use crate::launch::Grid;

/// More than any modelled chip holds at once, so more than a correct kernel can wait for.
const MAX_RESIDENT_WAVES: usize = 10_240;
/// Neighbouring groups use neighbouring memory, so a thread takes several together.
const MAX_BATCH: u64 = 64;

/// What one thread has taken: a parked group, or a batch of new ones.
pub struct Work {
    pub parked: Option<Group>,
    pub unstarted: Range<u64>,
}

pub struct Backlog {
    /// The indices of the groups that have not started. The lowest range is last.
    unstarted: Vec<Range<u64>>,
    parked: VecDeque<Group>,
    max_parked: usize,
    /// The group that was parked last is waiting, perhaps for one that has not started.
    wants_new_group: bool,
    unfinished: u64,
    threads: u64,
    fault: Option<Box<Fault>>,
}

impl Backlog {
    pub fn new(grid: &Grid, threads: NonZeroUsize) -> Self {
        Backlog {
            unstarted: Vec::from_iter((grid.group_count > 0).then_some(0..grid.group_count)),
            parked: VecDeque::new(),
            max_parked: MAX_RESIDENT_WAVES / grid.waves_per_group(),
            wants_new_group: false,
            unfinished: grid.group_count,
            threads: threads.get() as u64,
            fault: None,
        }
    }

    /// Between slices: how many groups threads could work on.
    pub fn available_groups(&self) -> u64 {
        if self.fault.is_some() { 0 } else { self.unfinished }
    }

    pub fn progress(&self) -> Progress {
        match &self.fault {
            Some(fault) => Progress::Fault(fault.clone()),
            None if self.unfinished == 0 => Progress::Finished,
            None => Progress::Running,
        }
    }

    pub fn take(&mut self) -> Option<Work> {
        if self.fault.is_some() {
            return None;
        }
        let admit =
            std::mem::take(&mut self.wants_new_group) && self.parked.len() < self.max_parked;
        if (admit || self.parked.is_empty())
            && let Some(range) = self.unstarted.pop()
        {
            // Batches shrink towards the end, so that the threads finish together.
            let batch = (self.unfinished / (8 * self.threads)).clamp(1, MAX_BATCH);
            let middle = range.end.min(range.start.saturating_add(batch));
            self.put_back(middle..range.end);
            return Some(Work { parked: None, unstarted: range.start..middle });
        }
        Some(Work { parked: Some(self.parked.pop_front()?), unstarted: 0..0 })
    }

    /// Records what became of a [`Work`].
    pub fn hand_back(
        &mut self,
        finished: u64,
        stopped: Option<(Group, Turn)>,
        unstarted: Range<u64>,
    ) {
        self.unfinished -= finished;
        self.put_back(unstarted);
        match stopped {
            None => {}
            Some((_, Turn::Fault(fault))) => _ = self.fault.get_or_insert(fault),
            Some((group, turn)) => {
                self.wants_new_group |= matches!(turn, Turn::Waiting);
                self.parked.push_back(group);
            }
        }
    }

    fn put_back(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            let at = self.unstarted.partition_point(|other| other.start > range.start);
            self.unstarted.insert(at, range);
        }
    }
}
