//! What must be known about a trace, but has no place in AMD's formats.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Detail, Domains, Event, Metadata, Note, Process};

/// What every format says about its process, under the key `rocspec` or in `trace_info.toml`.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Info {
    /// The version of everything that we add to AMD's formats.
    pub(crate) schema: u32,
    pub(crate) simulated: bool,
    pub(crate) hostname: String,
    pub(crate) pid: u32,
    pub(crate) ppid: u32,
    pub(crate) rank: Option<u32>,
    pub(crate) command: Vec<String>,
    pub(crate) start: u64,
    pub(crate) end: u64,
    pub(crate) ended: bool,
    pub(crate) domains: Domains,
    pub(crate) incomplete: bool,
    pub(crate) signal: Option<i32>,
    pub(crate) lost: u64,
    pub(crate) notes: Vec<String>,
    /// Those of the notes that cost records.
    pub(crate) losses: Vec<String>,
    pub(crate) thread_names: BTreeMap<String, String>,
    pub(crate) stream_names: BTreeMap<String, String>,
}

impl Info {
    pub(crate) const SCHEMA: u32 = 1;

    pub(super) fn new(metadata: &Metadata, process: &Process) -> Self {
        let losses = process.notes.iter().filter(|note| note.records_missing);
        let (threads, streams) = (process.threads.iter(), process.stream_names.iter());
        Self {
            schema: Self::SCHEMA,
            simulated: metadata.simulated,
            hostname: metadata.hostname.clone(),
            pid: process.pid,
            ppid: process.ppid,
            rank: process.rank,
            command: process.command.clone(),
            start: process.start,
            end: process.end,
            ended: process.ended,
            domains: metadata.domains.clone(),
            incomplete: !process.ended || metadata.signal.is_some() || metadata.least_missing() > 0,
            signal: metadata.signal,
            lost: metadata.lost,
            notes: process.notes.iter().map(|note| note.text.clone()).collect(),
            losses: losses.map(|note| note.text.clone()).collect(),
            thread_names: threads
                .filter_map(|(id, thread)| Some((id.to_string(), thread.name.clone()?)))
                .collect(),
            stream_names: streams.map(|(id, name)| (id.to_string(), name.clone())).collect(),
        }
    }

    /// Fills in what a reader knows of a run and of the process from it.
    pub(crate) fn apply(self, metadata: &mut Metadata, process: &mut Process) {
        metadata.domains.extend(self.domains);
        metadata.simulated |= self.simulated;
        metadata.hostname = self.hostname;
        metadata.signal = self.signal.or(metadata.signal);
        metadata.lost = metadata.lost.max(self.lost);
        (process.pid, process.ppid, process.rank) = (self.pid, self.ppid, self.rank);
        (process.command, process.start, process.end) = (self.command, self.start, self.end);
        process.ended = self.ended || !self.incomplete;
        let note = |text| Note { records_missing: self.losses.contains(&text), text };
        process.notes.extend(self.notes.into_iter().map(note));
        for (id, name) in self.thread_names {
            let Ok(id) = id.parse() else { continue };
            process.threads.entry(id).or_default().name = Some(name);
        }
        let streams = self.stream_names.into_iter();
        process
            .stream_names
            .extend(streams.filter_map(|(id, name)| Some((id.parse().ok()?, name))));
    }
}

/// What one record of the JSON or the database adds to AMD's fields.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Extra {
    /// It never ended.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) open: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) depth: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) launch: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) internal: bool,
    /// Its size reads 0 because it is not known.
    #[serde(rename = "unsized", skip_serializing_if = "is_default")]
    pub(crate) size_unknown: bool,
    /// A dispatch that was not traced, and is in the database only to carry its counters.
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) counted: bool,
}

impl Extra {
    pub(super) fn of(event: &Event<'_>) -> Self {
        let extra = Self { open: !event.span.closed, ..Self::default() };
        let launch = Some(event.launch());
        match event.detail {
            Detail::Marker(marker) => Self { depth: marker.depth, ..extra },
            Detail::Call(_) => extra,
            Detail::Kernel(_) | Detail::Counter(_) => Self { launch, ..extra },
            Detail::Copy(copy) => {
                let size_unknown = copy.bytes.is_none();
                Self { launch, internal: copy.internal, size_unknown, ..extra }
            }
            Detail::Allocation(memory) => Self { size_unknown: memory.bytes.is_none(), ..extra },
        }
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
