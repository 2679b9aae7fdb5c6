//! What the reader of a trace must be told before trusting it.

use std::fmt;

use super::{Domain, Metadata, Note, Process};

/// A way in which a trace may fall short of what happened.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem<'a> {
    /// A signal ended the workload.
    Signal(i32),
    /// This many records could not be stored.
    Lost(u64),
    /// The processes with these ids were not seen to end.
    Unended(Vec<u32>),
    /// GPU work was to be traced, but no GPU runtime was seen to start.
    NoRuntime,
    /// Something was noted about the process with this id.
    Note(u32, &'a Note),
}

impl Metadata {
    /// Every way in which the trace may fall short. Empty for a whole trace.
    pub fn problems(&self) -> Vec<Problem<'_>> {
        let mut problems = Vec::from_iter(self.signal.map(Problem::Signal));
        problems.extend((self.lost > 0).then_some(Problem::Lost(self.lost)));
        let unended = self.processes.iter().filter(|process| !process.ended);
        let unended: Vec<_> = unended.map(|process| process.pid).collect();
        if self.signal.is_none() && !unended.is_empty() {
            problems.push(Problem::Unended(unended));
        }
        let wants_gpu = self.domains.iter().any(|&domain| domain != Domain::Marker);
        let saw_none = |process: &Process| {
            process.agents.is_empty() && !process.unstated.contains(&(Domain::Kernel, "device"))
        };
        if wants_gpu && self.processes.iter().all(saw_none) {
            problems.push(Problem::NoRuntime);
        }
        for process in &self.processes {
            problems.extend(process.notes.iter().map(|note| Problem::Note(process.pid, note)));
        }
        problems
    }

    /// At least how many records are missing. A loss of unknown size counts as one.
    pub fn least_missing(&self) -> u64 {
        let notes = self.processes.iter().flat_map(|process| &process.notes);
        self.lost.saturating_add(notes.filter(|note| note.records_missing).count() as u64)
    }
}

impl fmt::Display for Problem<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INCOMPLETE: &str = "the trace is incomplete";
        match self {
            Self::Signal(signal) => write!(f, "{INCOMPLETE}: signal {signal} ended the workload"),
            Self::Lost(count) => {
                write!(
                    f,
                    "{INCOMPLETE}: {count} records were lost, as the log could not be written"
                )
            }
            Self::Unended(pids) => {
                write!(f, "the trace may be incomplete: process ")?;
                write!(f, "{}", pids.first().copied().unwrap_or_default())?;
                if pids.len() > 1 {
                    write!(f, " (and {} more)", pids.len() - 1)?;
                }
                write!(f, " still runs, or ended without its exit handlers")
            }
            Self::NoRuntime => f.write_str(
                "no GPU work was traced: no GPU runtime started, or it did not load the profiler",
            ),
            Self::Note(pid, Note { text, records_missing: true }) => {
                write!(f, "{INCOMPLETE}: process {pid}: {text}")
            }
            Self::Note(pid, Note { text, .. }) => write!(f, "process {pid}: {text}"),
        }
    }
}
