//! Sums and medians, from the executions of one wave after another.

use std::sync::Arc;

use rocspec_stats::lower_median;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow;
use crate::listing::Listing;
use crate::measured::Measured;
use crate::schedule::Wave;

/// One instruction, run once.
#[derive(Clone, Copy)]
pub(super) struct Execution {
    pub position: u32,
    pub time: i64,
    pub stall: u64,
    pub duration: u64,
}

pub(super) struct Tally {
    sums: Vec<Measured>,
    /// How often each line took each latency: far fewer numbers than there are executions.
    latencies: Vec<FxHashMap<u64, u64>>,
    paths: FxHashSet<Arc<[u32]>>,
    path: Vec<u32>,
}

impl Tally {
    pub(super) fn new(lines: usize) -> Self {
        Self {
            sums: vec![Measured::default(); lines],
            latencies: vec![FxHashMap::default(); lines],
            paths: FxHashSet::default(),
            path: Vec::new(),
        }
    }

    /// Adds a wave, and gives its path.
    pub(super) fn add(&mut self, begin: i64, wave: impl Iterator<Item = Execution>) -> Arc<[u32]> {
        self.path.clear();
        let mut latest_end = begin;
        for Execution { position, time, stall, duration } in wave {
            let sums = &mut self.sums[position as usize];
            sums.hits += 1;
            sums.latency = sums.latency.saturating_add(duration);
            sums.stall = sums.stall.saturating_add(stall);
            // Records can overlap.
            sums.idle = sums.idle.saturating_add(time.saturating_sub(latest_end).max(0) as u64);
            latest_end = latest_end.max(time.saturating_add_unsigned(duration));
            *self.latencies[position as usize].entry(duration).or_default() += 1;
            self.path.push(position);
        }
        self.paths.get(&self.path[..]).cloned().unwrap_or_else(|| {
            let path: Arc<[u32]> = self.path[..].into();
            self.paths.insert(path.clone());
            path
        })
    }

    pub(super) fn finish(mut self) -> Vec<Measured> {
        for (sums, latencies) in self.sums.iter_mut().zip(self.latencies) {
            let mut latencies: Vec<_> = latencies.into_iter().collect();
            sums.median = lower_median(&mut latencies, |latency| *latency).copied();
        }
        self.sums
    }
}

/// Says how many waves stop before their end, as they do when the trace's buffer fills.
pub(super) fn unended(listing: &Listing, waves: &[Wave]) -> Option<String> {
    let ends = |at: &u32| flow::ends_wave(&listing.lines[*at as usize]);
    let count = waves.iter().filter(|wave| !wave.path.last().is_some_and(ends)).count();
    (count > 0).then(|| {
        let all = waves.len();
        format!("{count} of {all} waves never reach s_endpgm: the trace overflowed or is cut off")
    })
}
