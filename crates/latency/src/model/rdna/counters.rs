//! Operations under way, and the waits for them.

use std::collections::VecDeque;

use crate::prediction::Cause;
use crate::text::Waits;

/// What an operation is counted as.
#[derive(Clone, Copy)]
pub(super) enum Counter {
    Load,
    Store,
    Lds,
    Scalar,
}

/// When an operation completes.
#[derive(Clone, Copy)]
pub(super) struct Completion {
    pub likely: u64,
    /// On the clock of a wave that every wait holds up for as long as it can.
    pub earliest: u64,
    /// On the clock of a wave that no wait holds up for longer than it must.
    pub latest: u64,
    pub cause: Cause,
    pub risk: Cause,
}

/// Each kind completes in order.
#[derive(Default)]
pub(super) struct Counters([VecDeque<Completion>; 4]);

impl Counters {
    /// No counter has more than six bits, so an older operation is complete.
    const MOST: usize = 63;

    pub fn add(&mut self, counter: Counter, completion: Completion) {
        let queue = &mut self.0[counter as usize];
        if queue.len() == Self::MOST {
            queue.pop_front();
        }
        queue.push_back(completion);
    }

    /// Takes out the operations that must be complete after `waits`.
    pub fn retire(&mut self, waits: Waits) -> Vec<Completion> {
        // Scalar loads return in any order, so only a count of 0 is sure to cover one.
        let scalar = waits.km.or(waits.lgkm.filter(|count| *count == 0));
        let limits = [waits.vm, waits.store, waits.ds.or(waits.lgkm), scalar];
        let mut retired = Vec::new();
        for (queue, limit) in self.0.iter_mut().zip(limits) {
            let excess = limit.map_or(0, |limit| queue.len().saturating_sub(limit as usize));
            retired.extend(queue.drain(..excess));
        }
        retired
    }
}
