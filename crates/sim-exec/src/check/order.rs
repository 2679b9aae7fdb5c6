//! Which accesses of a work-group's waves are sure to come before which.
//!
//! A barrier orders everything. Between barriers, an atomic operation publishes what its wave has
//! done to each wave that later reads the same address, which is how locks and tickets work.

use rustc_hash::FxHashMap;

use crate::{Access, AccessKind, Moment, Place};

/// 1024 work-items, 32 to a wave.
const MAX_WAVES: usize = 32;

/// For each wave, the time before which its accesses are known to be done.
type Clock = [u32; MAX_WAVES];

pub struct Order {
    /// Starts at 1, so that time 0 is before everything.
    pub now: u32,
    last_barrier: u32,
    known: Vec<Clock>,
    /// By whether it is in LDS, and the address of its dword.
    published: FxHashMap<(bool, u64), Clock>,
}

impl Order {
    pub fn new(waves: usize) -> Self {
        let known = vec![[0; MAX_WAVES]; waves];
        Self { now: 1, last_barrier: 1, known, published: FxHashMap::default() }
    }

    pub fn barrier(&mut self) {
        self.now = self.now.saturating_add(1);
        self.last_barrier = self.now;
        self.published.clear();
    }

    pub fn is_before_barrier(&self, time: u32) -> bool {
        time < self.last_barrier
    }

    /// Whether `wave` has learnt through atomic operations of what `other` did at `time`.
    pub fn was_published(&self, other: u8, time: u32, wave: u8) -> bool {
        time < self.known[usize::from(wave)][usize::from(other)]
    }

    /// Atomic loads and stores look like any other, so every access to an address that an atomic
    /// operation has used counts.
    pub fn access(&mut self, at: &Moment, access: &Access) {
        let is_atomic = access.kind == AccessKind::Atomic;
        if self.known.len() == 1 || !is_atomic && self.published.is_empty() {
            return;
        }
        let (reads, writes) = (at.instruction.dst.is_some(), access.kind != AccessKind::Read);
        self.now = self.now.saturating_add(writes.into());
        let own = &mut self.known[at.wave];
        own[at.wave] = self.now;
        for (_, place) in access.lanes() {
            let key = match place {
                Place::Global(address) => (false, address / 4),
                Place::Lds(offset) => (true, u64::from(offset) / 4),
                Place::Scratch(_) => continue,
            };
            let shared = match is_atomic {
                true => Some(self.published.entry(key).or_default()),
                false => self.published.get_mut(&key),
            };
            let Some(shared) = shared else { continue };
            if reads {
                merge(own, shared);
            }
            if writes {
                merge(shared, own);
            }
        }
    }
}

fn merge(into: &mut Clock, from: &Clock) {
    into.iter_mut().zip(from).for_each(|(time, &other)| *time = other.max(*time));
}
