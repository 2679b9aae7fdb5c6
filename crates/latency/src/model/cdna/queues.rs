//! What the waves of a compute unit share: the ways to the LDS, to memory and to scalar memory.

use std::collections::{HashMap, VecDeque};

use super::scenario::Scenario;
use super::timing::{SLOT, Timing};
use crate::model::lds::Service;

/// When a request leaves its wave, and when it has been served.
pub(super) struct Passage {
    pub issue: u64,
    pub done: u64,
}

/// Slots that are given back in the order in which they were taken.
#[derive(Debug, Default)]
struct Slots(VecDeque<u64>);

impl Slots {
    /// When `count` of `capacity` are free.
    fn free(&mut self, count: u64, capacity: u64) -> u64 {
        let excess = self.0.len().saturating_sub(capacity.saturating_sub(count) as usize);
        self.0.drain(..excess).max().unwrap_or(0)
    }

    fn hold(&mut self, count: u64, until: u64) {
        self.0.extend((0..count).map(|_| until));
    }
}

/// Each pair of SIMDs has a bus and queues of its own, and the pairs share the banks.
#[derive(Debug, Default)]
pub(super) struct Lds {
    pairs: [Pair; 2],
    banks_free: u64,
}

#[derive(Debug, Default)]
struct Pair {
    bus_free: u64,
    served: u64,
    commands: Slots,
    data: Slots,
}

impl Lds {
    pub fn request(
        &mut self,
        simd: usize,
        now: u64,
        service: Service,
        sent: u64,
        timing: &Timing,
    ) -> Passage {
        let pair = &mut self.pairs[simd / 2];
        let room = pair.commands.free(1, timing.lds_commands);
        let room = room.max(pair.data.free(1 + sent, timing.lds_data_slots));
        let issue = now.max(pair.bus_free).max(room).next_multiple_of(SLOT);
        pair.bus_free = issue + SLOT * (1 + sent);
        let arrival = issue + if sent > 0 { 2 * SLOT } else { 0 };
        let start = arrival.max(pair.served).max(self.banks_free);
        pair.served = start + u64::from(service.cycles);
        // The other pair can use the banks meanwhile, unless there are conflicts.
        self.banks_free = arrival.max(self.banks_free) + u64::from(service.cycles - service.least);
        pair.commands.hold(1, pair.served);
        pair.data.hold(1 + sent, start);
        Passage { issue, done: pair.served }
    }
}

/// One queue, from which the texture addresser takes an instruction at a time.
#[derive(Debug, Default)]
pub(super) struct Memory {
    bus_free: [u64; 2],
    queue: Slots,
    served: u64,
    last_done: u64,
    /// After a pause the path takes a moment to start.
    awake: u64,
    last_issue: Option<u64>,
}

impl Memory {
    pub fn request(
        &mut self,
        simd: usize,
        now: u64,
        (bytes, sent): (u64, u64),
        timing: &Timing,
        scenario: &Scenario,
    ) -> Passage {
        if self.last_issue.is_none_or(|last| now > last + timing.memory_sleep) {
            self.awake = now + timing.memory_wake;
        }
        let room = self.queue.free(1, timing.memory_queue);
        let issue =
            now.max(self.awake).max(self.bus_free[simd / 2]).max(room).next_multiple_of(SLOT);
        self.bus_free[simd / 2] = issue + SLOT * (1 + sent);
        let cycles = bytes / timing.memory_bytes_per_cycle.max(1) * scenario.scatter;
        self.served = self.served.max(issue) + cycles;
        self.queue.hold(1, self.served);
        self.last_issue = Some(issue);
        self.last_done = self.last_done.max(self.served + scenario.memory_latency);
        Passage { issue, done: self.last_done }
    }
}

/// When each line of the scalar cache arrives.
#[derive(Debug, Default)]
pub(super) struct ScalarCache(HashMap<(u16, i64), u64>);

impl ScalarCache {
    /// When a load is done, if a line that is touched for the first time takes `miss`.
    pub fn load(&mut self, line: (u16, i64), now: u64, miss: u64, timing: &Timing) -> u64 {
        (*self.0.entry(line).or_insert(now + miss)).max(now + timing.scalar_hit)
    }
}
