//! What `trace_info.toml` adds to the CSV files that we wrote.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use crate::import::malformed;
use crate::import::stored::{Record, Stored, What};
use crate::model::{Domain, MarkerKind};
use crate::{Error, Result};

/// Sets hold correlation ids, and lists follow the lines of their file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Sidecar {
    started: FxHashSet<u64>,
    empty: FxHashSet<u64>,
    /// Each dispatch's id, and its launch.
    launches: Vec<(u64, u64)>,
    copies: Vec<CopyExtra>,
    allocation_threads: Vec<u32>,
    scratch_ids: Vec<u64>,
    open: BTreeMap<Domain, FxHashSet<u64>>,
}

#[derive(Deserialize)]
struct CopyExtra {
    thread: u32,
    launch: u64,
    bytes: Option<u64>,
    #[serde(default)]
    internal: bool,
}

impl Sidecar {
    /// With its process, which has no records yet. `None` if there is no such file.
    pub(super) fn read(path: &Path) -> Result<Option<(Self, Stored)>> {
        if !path.exists() {
            return Ok(None);
        }
        let text = fs::read_to_string(path).map_err(Error::reading(path))?;
        let invalid = |error: toml::de::Error| malformed(path, error);
        let mut stored = Stored::new(0);
        stored
            .adopt(toml::from_str(&text).map_err(invalid)?)
            .map_err(|reason| malformed(path, reason))?;
        // `pid` is written after `simulated`, whose absence must not pass for `false`.
        if stored.process.pid == 0 {
            return Err(malformed(path, "it has no `pid`, so it may be cut off"));
        }
        Ok(Some((toml::from_str(&text).map_err(invalid)?, stored)))
    }

    pub(super) fn restore(self, stored: &mut Stored) {
        let records = &mut stored.records;
        in_order(records, Domain::Copy, self.copies, |Record { stamp, what }, extra| {
            (stamp.thread, stamp.launch) = (extra.thread, Some(extra.launch));
            if let What::Copy(copy) = what {
                (copy.bytes, copy.internal) = (extra.bytes, extra.internal);
            }
        });
        in_order(records, Domain::Allocation, self.allocation_threads, |record, thread| {
            record.stamp.thread = thread;
        });
        in_order(records, Domain::Scratch, self.scratch_ids, |record, correlation| {
            record.stamp.correlation = correlation;
        });
        let launches: FxHashMap<_, _> = self.launches.into_iter().collect();
        for Record { stamp, what } in records {
            let id = &stamp.correlation;
            let is_listed = self.open.get(&what.domain()).is_some_and(|open| open.contains(id));
            match what {
                What::Marker { kind, .. } if self.started.contains(id) => *kind = MarkerKind::Start,
                What::Marker { kind, .. } if is_listed || self.empty.contains(id) => {
                    *kind = MarkerKind::Push;
                }
                What::Kernel(dispatch) | What::Counter { dispatch, .. } => {
                    stamp.launch = launches.get(&dispatch.id).copied();
                }
                _ => {}
            }
            // The work of one graph shares an id, but only what never ended starts at its launch.
            let has_run = stamp.launch.is_some_and(|launch| launch != stamp.span.start);
            stamp.span.closed = !is_listed || has_run;
        }
    }
}

/// Pairs a list with the records of a domain, unless lines have since been added or removed.
fn in_order<T>(
    records: &mut [Record],
    domain: Domain,
    list: Vec<T>,
    pair: impl Fn(&mut Record, T),
) {
    let lines = Vec::from_iter(records.iter_mut().filter(|record| record.what.domain() == domain));
    if lines.len() == list.len() {
        lines.into_iter().zip(list).for_each(|(record, extra)| pair(record, extra));
    }
}
