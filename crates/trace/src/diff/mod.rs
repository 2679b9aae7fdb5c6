//! How two traces differ, by kind and name: in what occurs, how often, for how long, and in what
//! their counters counted.

mod text;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Result;
use crate::model::{Counter, Detail, Event, Source};

/// How two traces, `a` and `b`, differ. It is displayed as a table and a verdict.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diff {
    /// The first trace.
    pub a: Side,
    /// The second.
    pub b: Side,
    /// By how many percent a mean time had to move to count. `None` if times were not compared.
    pub threshold_percent: Option<f64>,
    /// The same for the mean value of a counter.
    pub counter_threshold_percent: Option<f64>,
    /// How many names are alike in both.
    pub unchanged: usize,
    /// The others, by kind and name.
    pub differences: Vec<Difference>,
}

/// What must be known about one of the traces.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Side {
    /// Whether its times come from the software GPU.
    pub simulated: bool,
    /// At least how many of its records are missing.
    pub lost: u64,
    /// The kinds that it is known to have traced.
    pub kinds: BTreeSet<&'static str>,
}

/// One name that is not alike in both traces.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Difference {
    /// The kind of its rows.
    pub kind: &'static str,
    /// The name of its rows.
    pub name: String,
    /// For a counter, the kernel that was counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<String>,
    /// What happened to it.
    pub changes: Vec<Change>,
    /// In the first trace.
    pub a: Figures,
    /// In the second.
    pub b: Figures,
}

/// What happened to a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// Only the second trace has it.
    Appeared,
    /// Only the first has it.
    Vanished,
    /// It occurs more or less often.
    Count,
    /// Its mean time rose by more than the threshold.
    Slower,
    /// Its mean time fell by more than the threshold.
    Faster,
    /// The counter's mean value rose by more than its threshold.
    Higher,
    /// The counter's mean value fell by more than its threshold.
    Lower,
}

/// The rows of one name in one trace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Figures {
    /// How many there are.
    pub count: u64,
    /// The mean of those that have a duration.
    pub mean_ns: Option<f64>,
    /// For a counter, the mean of their values.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mean_value: Option<f64>,
}

/// Compares two traces. Times are compared only if there is a threshold and both were measured.
/// The values of counters are compared, exactly, if both come from the software GPU.
pub fn compare(a: &dyn Source, b: &dyn Source, threshold_percent: Option<f64>) -> Result<Diff> {
    compare_with(a, b, threshold_percent, None)
}

/// As [`compare`]. With a threshold for counters, their values are compared wherever they come from.
pub fn compare_with(
    a: &dyn Source,
    b: &dyn Source,
    threshold_percent: Option<f64>,
    counter_threshold_percent: Option<f64>,
) -> Result<Diff> {
    let mut names = BTreeMap::<_, [Figures; 2]>::new();
    for (side, source) in [a, b].into_iter().enumerate() {
        for (key, sums) in sums(source)? {
            names.entry(key).or_default()[side] = sums.figures();
        }
    }
    let [a, b] = [a, b].map(Source::metadata).map(|metadata| Side {
        simulated: metadata.simulated,
        lost: metadata.least_missing(),
        kinds: metadata.domains.iter().map(|domain| domain.kind().name).collect(),
    });
    let threshold_percent = threshold_percent.filter(|_| !a.simulated && !b.simulated);
    let counter_threshold_percent =
        counter_threshold_percent.or((a.simulated && b.simulated).then_some(0.0));
    let total = names.len();
    let differences = names.into_iter().filter_map(|((kind, kernel, name), [a, b])| {
        let changes = changes(a, b, threshold_percent, counter_threshold_percent);
        (!changes.is_empty()).then_some(Difference { kind, name, kernel, changes, a, b })
    });
    let differences: Vec<_> = differences.collect();
    let unchanged = total - differences.len();
    Ok(Diff { a, b, threshold_percent, counter_threshold_percent, unchanged, differences })
}

/// Unlike statistics, these count the rows that have no duration too.
#[derive(Default)]
struct Sums {
    count: u64,
    timed: u64,
    nanoseconds: u128,
    /// A counter's values. CSV keeps six decimals, and whole numbers add up alike in any order.
    millionths: Option<i128>,
}

impl Sums {
    fn add(&mut self, event: &Event<'_>) {
        self.count += 1;
        // A counter's time is that of its kernel.
        if let Detail::Counter(Counter { value, .. }) = event.detail {
            let fraction = (value.fract() * 1e6).round_ties_even() as i128;
            *self.millionths.get_or_insert(0) += i128::from(value as i64) * 1_000_000 + fraction;
        } else if let Some(duration) = event.span.duration() {
            self.timed += 1;
            self.nanoseconds += u128::from(duration);
        }
    }

    fn figures(&self) -> Figures {
        Figures {
            count: self.count,
            mean_ns: (self.timed > 0).then(|| self.nanoseconds as f64 / self.timed as f64),
            mean_value: self.millionths.map(|sum| sum as f64 / self.count as f64 / 1e6),
        }
    }
}

/// A kind, a counter's kernel, and a name.
type Key = (&'static str, Option<String>, String);

fn sums(source: &dyn Source) -> Result<impl Iterator<Item = (Key, Sums)>> {
    let mut groups = BTreeMap::<_, FxHashMap<String, Sums>>::new();
    for process in 0..source.metadata().processes.len() {
        source.stream(process, &mut |event| {
            let kernel = match event.detail {
                Detail::Counter(counter) => Some(counter.kernel.symbol.name.full.clone()),
                _ => None,
            };
            let names = groups.entry((event.domain().kind().name, kernel)).or_default();
            match names.get_mut(event.name()) {
                Some(sums) => sums.add(event),
                None => names.entry(event.name().to_owned()).or_default().add(event),
            }
            Ok(())
        })?;
    }
    let of_group = |((kind, kernel), names): ((_, Option<String>), FxHashMap<_, _>)| {
        names.into_iter().map(move |(name, sums)| ((kind, kernel.clone(), name), sums))
    };
    Ok(groups.into_iter().flat_map(of_group))
}

fn changes(a: Figures, b: Figures, of_time: Option<f64>, of_value: Option<f64>) -> Vec<Change> {
    let count = match (a.count, b.count) {
        (0, _) => Some(Change::Appeared),
        (_, 0) => Some(Change::Vanished),
        (a, b) => (a != b).then_some(Change::Count),
    };
    let moved = |percent: Option<f64>, means: Option<(f64, f64)>, [up, down]: [Change; 2]| {
        let (percent, (a, b)) = percent.zip(means)?;
        ((b - a).abs() * 100.0 > a.abs() * percent).then_some(if b > a { up } else { down })
    };
    let time = moved(of_time, a.mean_ns.zip(b.mean_ns), [Change::Slower, Change::Faster]);
    let value = moved(of_value, a.mean_value.zip(b.mean_value), [Change::Higher, Change::Lower]);
    [count, time, value].into_iter().flatten().collect()
}
