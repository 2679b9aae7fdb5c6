//! The statistics of `rocprofv3`: how often each name occurs in each domain, and for how long.
//!
//! Memory grows with the distinct names, never with the events.

mod summary;
mod tally;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
pub use summary::{DomainPattern, Summary, Unit};
pub use tally::Tally;

use crate::Result;
use crate::model::{Detail, Domain, Event, Source};

/// The durations of some events, by domain and name. Counters have none.
#[derive(Debug, Clone, Default)]
pub struct Statistics {
    /// By the first domain of each [family](Domain::family).
    families: BTreeMap<Domain, FxHashMap<Box<str>, Tally>>,
    /// How many events are not counted, as they never ended or end before they start.
    pub left_out: u64,
}

/// The statistics of the domains that share a [family](Domain::family).
#[derive(Debug, Clone, PartialEq)]
pub struct Group<'a> {
    /// The first domain of the family.
    pub domain: Domain,
    /// What rocprofv3's statistics call the family, such as `HIP_API`.
    pub label: &'static str,
    /// Of all its events.
    pub tally: Tally,
    /// By rocprofv3's name for each event, longest total first.
    pub names: Vec<(&'a str, Tally)>,
}

impl Statistics {
    /// Of every process of a trace together.
    pub fn of(source: &dyn Source) -> Result<Self> {
        let mut statistics = Self::default();
        for process in 0..source.metadata().processes.len() {
            source.stream(process, &mut |event| {
                statistics.add(event);
                Ok(())
            })?;
        }
        Ok(statistics)
    }

    /// Counts one event.
    pub fn add(&mut self, event: &Event<'_>) {
        let name = match event.detail {
            Detail::Counter(_) => return,
            Detail::Copy(copy) => &format!("MEMORY_COPY_{}", copy.direction.name()),
            Detail::Allocation(allocation) => allocation.operation.label(),
            _ => event.name(),
        };
        let Some(duration) = event.span.duration() else {
            self.left_out += 1;
            return;
        };
        let names = self.families.entry(family(event.domain()).0).or_default();
        match names.get_mut(name) {
            Some(tally) => tally.add(duration),
            None => names.entry(name.into()).or_default().add(duration),
        }
    }

    /// The families that have events, longest total first.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let groups = self.families.iter().map(|(&domain, tallies)| {
            let mut names = Vec::from_iter(tallies.iter().map(|(name, &tally)| (&**name, tally)));
            names.sort_unstable_by_key(|&(name, tally)| (Reverse(tally.total), name));
            Group { domain, label: family(domain).1, tally: tallies.values().collect(), names }
        });
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|group| Reverse(group.tally.total));
        groups
    }
}

/// The first domain of a family, and the family's label.
fn family(domain: Domain) -> (Domain, &'static str) {
    match domain {
        Domain::Marker => (domain, "MARKER_API"),
        Domain::HipRuntime | Domain::HipCompiler => (Domain::HipRuntime, "HIP_API"),
        Domain::HsaCore | Domain::HsaAmd | Domain::HsaImage | Domain::HsaFinalizer => {
            (Domain::HsaCore, "HSA_API")
        }
        _ => (domain, domain.label()),
    }
}

/// As C's `%.*e` prints it, with an exponent of at least two digits.
pub(crate) fn scientific(number: f64, decimals: usize) -> String {
    let text = format!("{number:.decimals$e}");
    let Some((digits, exponent)) = text.split_once('e') else { return text };
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}
