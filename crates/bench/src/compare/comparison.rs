//! The verdicts on a set of benchmarks.

use rocspec_stats::{Change, Thresholds, Verdict};

use super::Timing;
use crate::results::Device;

/// One benchmark, before and after.
#[derive(Debug, Clone, PartialEq)]
pub struct Pair {
    /// The benchmark.
    pub name: String,
    /// What both times were measured on.
    pub device: Device,
    /// The earlier time in microseconds.
    pub old_us: f64,
    /// The later time.
    pub new_us: f64,
    /// The difference, with the verdict.
    pub change: Change,
    /// What else may explain a difference.
    pub remark: Option<String>,
}

/// The engine stops batching at a millisecond, so a slowdown can itself change the method. Batching
/// saves about 2 us, which decides nothing from this time up.
const BATCHING_IS_MOOT_US: f64 = 500.0;

fn are_timed_alike(old: &Timing, new: &Timing) -> bool {
    let unbatched = |it: &Timing| it.method.replace("graph", "events").replace("batch", "events");
    let is_long = old.estimate.value.max(new.estimate.value) >= BATCHING_IS_MOOT_US;
    old.cold == new.cold
        && (old.method == new.method || is_long && unbatched(old) == unbatched(new))
}

impl Pair {
    pub(super) fn of(old: &Timing, new: &Timing) -> Self {
        let mut change = Change::between(old.estimate, new.estimate, Thresholds::default());
        let remark = if !are_timed_alike(old, new) {
            // Methods differ by more than most regressions do.
            change = Change { verdict: Verdict::Unsure, interval: None, ..change };
            Some(format!("timed in different ways: {}, then {}", old.method, new.method))
        } else if old.estimate.uncertainty.is_none() || new.estimate.uncertainty.is_none() {
            Some("too few samples".into())
        } else {
            match (old.throttled, new.throttled) {
                (true, false) => Some("the old run was throttled".into()),
                (false, true) => Some("the new run was throttled".into()),
                _ => None,
            }
        };
        let (old_us, new_us) = (old.estimate.value, new.estimate.value);
        Self { name: new.name.clone(), device: new.device.clone(), old_us, new_us, change, remark }
    }
}

/// The verdicts on a set of benchmarks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Comparison {
    /// Those that both sides have, in the order of the later.
    pub pairs: Vec<Pair>,
    /// Those that only the earlier of two files has.
    pub only_old: Vec<String>,
    /// Those that only the later side has.
    pub only_new: Vec<String>,
}

impl Comparison {
    /// How many benchmarks got `verdict`.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.pairs.iter().filter(|pair| pair.change.verdict == verdict).count()
    }

    /// Whether nothing is slower.
    pub fn holds(&self) -> bool {
        self.count(Verdict::Slower) == 0
    }
}
