//! How two traces differ, by kind and name: in what occurs, how often, and for how long.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rocspec_report::{Cell, Table, units};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Result;
use crate::model::{Domain, Source};

/// How two traces, `a` and `b`, differ. It is displayed as a table and a verdict.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Diff {
    /// The first trace.
    pub a: Side,
    /// The second.
    pub b: Side,
    /// By how many percent a mean time had to move to count. `None` if times were not compared.
    pub threshold_percent: Option<f64>,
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
}

/// The rows of one name in one trace.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Figures {
    /// How many there are.
    pub count: u64,
    /// The mean of those that have a duration.
    pub mean_ns: Option<f64>,
}

/// Compares two traces. Times are compared only if there is a threshold and both were measured.
pub fn compare(a: &dyn Source, b: &dyn Source, threshold_percent: Option<f64>) -> Result<Diff> {
    let mut names = BTreeMap::<_, [Figures; 2]>::new();
    for (side, source) in [a, b].into_iter().enumerate() {
        for (key, sums) in sums(source)? {
            let mean_ns = (sums.timed > 0).then(|| sums.nanoseconds as f64 / sums.timed as f64);
            names.entry(key).or_default()[side] = Figures { count: sums.count, mean_ns };
        }
    }
    let [a, b] = [a, b].map(Source::metadata).map(|metadata| Side {
        simulated: metadata.simulated,
        lost: metadata.least_missing(),
        kinds: metadata.domains.iter().map(|domain| domain.kind().name).collect(),
    });
    let threshold_percent = threshold_percent.filter(|_| !a.simulated && !b.simulated);
    let total = names.len();
    let differences = names.into_iter().filter_map(|((kind, name), [a, b])| {
        let changes = changes(a, b, threshold_percent);
        (!changes.is_empty()).then_some(Difference { kind, name, changes, a, b })
    });
    let differences: Vec<_> = differences.collect();
    Ok(Diff { a, b, threshold_percent, unchanged: total - differences.len(), differences })
}

/// Unlike statistics, these count the rows that have no duration too.
#[derive(Default)]
struct Sums {
    count: u64,
    timed: u64,
    nanoseconds: u128,
}

fn sums(source: &dyn Source) -> Result<impl Iterator<Item = ((&'static str, String), Sums)>> {
    let mut kinds = BTreeMap::<&str, FxHashMap<String, Sums>>::new();
    for process in 0..source.metadata().processes.len() {
        source.stream(process, &mut |event| {
            let names = kinds.entry(event.domain().kind().name).or_default();
            let sums = match names.get_mut(event.name()) {
                Some(sums) => sums,
                None => names.entry(event.name().to_owned()).or_default(),
            };
            sums.count += 1;
            // A counter's time is that of its kernel.
            let duration = event.span.duration().filter(|_| event.domain() != Domain::Counter);
            sums.timed += u64::from(duration.is_some());
            sums.nanoseconds += u128::from(duration.unwrap_or(0));
            Ok(())
        })?;
    }
    let of_kind = |(kind, names): (_, FxHashMap<_, _>)| {
        names.into_iter().map(move |(name, sums)| ((kind, name), sums))
    };
    Ok(kinds.into_iter().flat_map(of_kind))
}

fn changes(a: Figures, b: Figures, threshold_percent: Option<f64>) -> Vec<Change> {
    let count = match (a.count, b.count) {
        (0, _) => Some(Change::Appeared),
        (_, 0) => Some(Change::Vanished),
        (a, b) => (a != b).then_some(Change::Count),
    };
    let time = threshold_percent.zip(a.mean_ns.zip(b.mean_ns)).and_then(|(percent, (a, b))| {
        let change = if b > a { Change::Slower } else { Change::Faster };
        ((b - a).abs() * 100.0 > a * percent).then_some(change)
    });
    count.into_iter().chain(time).collect()
}

impl Diff {
    fn table(&self) -> Table {
        let mean = |name, side: &Side| {
            format!("mean {name}{}", if side.simulated { " (simulated)" } else { "" })
        };
        let (mean_a, mean_b) = (mean("A", &self.a), mean("B", &self.b));
        let mut table =
            Table::new(["change", "kind", "count A", "count B", &mean_a, &mean_b, "time", "name"]);
        for Difference { kind, name, changes, a, b } in &self.differences {
            let figure = |text: Option<String>| text.map_or(Cell::Missing, Cell::Figure);
            let means = a.mean_ns.zip(b.mean_ns).filter(|_| self.threshold_percent.is_some());
            let growth = means.filter(|&(a, _)| a > 0.0).map(|(a, b)| (b / a - 1.0) * 100.0);
            let changes = Vec::from_iter(changes.iter().map(|change| format!("{change:?}")));
            let mut row = vec![Cell::Text(changes.join(", ").to_lowercase()), (*kind).into()];
            row.extend([a, b].map(|side| Cell::Figure(side.count.to_string())));
            row.extend([a, b].map(|side| figure(side.mean_ns.map(units::time))));
            row.extend([figure(growth.map(|percent| format!("{percent:+.1}%"))), name[..].into()]);
            table.rows.push(row);
        }
        table
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.differences.is_empty() {
            writeln!(f, "{}", self.table())?;
        }
        for (name, one, other) in [("A", &self.a, &self.b), ("B", &self.b, &self.a)] {
            for kind in one.kinds.difference(&other.kinds) {
                writeln!(f, "only {name} is known to have traced `{kind}`")?;
            }
        }
        write!(f, "names that differ: {}; alike: {}; ", self.differences.len(), self.unchanged)?;
        match self.threshold_percent {
            Some(percent) => writeln!(f, "mean times within {percent}% count as alike"),
            None if self.a.simulated || self.b.simulated => {
                writeln!(f, "simulated times are not compared")
            }
            None => writeln!(f, "times are not compared"),
        }
    }
}
