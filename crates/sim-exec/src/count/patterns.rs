//! The addresses of each LDS instruction, for the latency model. That predicts medians, so it gets
//! the addresses of an execution whose conflicts are the median.

use std::collections::BTreeMap;

use rocspec_counts::LdsPattern;
use rocspec_isa::Location;

use crate::Moment;
use crate::wave::{LANES, Register, lanes_of};

/// By an instruction's distance from the entry and then by the turns taken: how often that was, and
/// one pattern that took them. The least is kept, which is the same whichever thread comes first.
#[derive(Default)]
pub struct Patterns(BTreeMap<u64, BTreeMap<u32, (u64, LdsPattern)>>);

impl Patterns {
    pub fn note(&mut self, distance: u64, turns: u32, at: &Moment, mask: u64) {
        let address = at.instruction.memory().and_then(|memory| memory.address);
        let Some(Location::Vgpr(number)) = address.map(|operand| operand.location) else { return };
        let row = at.registers.row(Register::V0.plus(number.into()));
        let mut addresses = [0; LANES];
        lanes_of(mask).for_each(|lane| addresses[lane] = row[lane]);
        self.add(turns, 1, LdsPattern { distance, mask, addresses });
    }

    pub fn absorb(&mut self, other: Patterns) {
        for (turns, (times, pattern)) in other.0.into_values().flatten() {
            self.add(turns, times, pattern);
        }
    }

    fn add(&mut self, turns: u32, times: u64, pattern: LdsPattern) {
        let kept = self.0.entry(pattern.distance).or_default().entry(turns).or_insert((0, pattern));
        *kept = (kept.0 + times, kept.1.min(pattern));
    }

    pub fn medians(&self) -> Vec<LdsPattern> {
        let median = |by_turns: &BTreeMap<u32, (u64, LdsPattern)>| {
            let all: u64 = by_turns.values().map(|(times, _)| times).sum();
            let mut passed = 0;
            by_turns.values().find_map(|&(times, pattern)| {
                passed += times;
                (2 * passed >= all).then_some(pattern)
            })
        };
        self.0.values().filter_map(median).collect()
    }
}
