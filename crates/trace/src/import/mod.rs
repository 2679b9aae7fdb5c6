//! Opens a stored trace: our log, or the CSV, JSON or rocpd files that we or `rocprofv3` wrote.
//!
//! A log is streamed. The other formats are read once into compact records, since what they leave
//! unsaid has to be worked out from records that may lie anywhere in them.

mod complete;
mod csv;
mod find;
mod json;
mod labels;
mod rocpd;
mod stored;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::path::Path;

use rustc_hash::FxHashSet;

use self::find::Input;
use crate::log::LogTrace;
use crate::model::{Metadata, Sink};
use crate::{Error, Result, Source};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Opens the trace that these paths hold together. Each is a file, a folder to search, or the
/// start of some files' names, such as `out` for `out_kernel_trace.csv`. A process that is there in
/// several formats is read from the one that says most.
pub fn open(paths: &[impl AsRef<Path>]) -> Result<Box<dyn Source>> {
    let mut joined = Joined::default();
    let mut seen = FxHashSet::default();
    for input in find::inputs(paths)? {
        let processes = match input {
            Input::Log(folder) => {
                joined.add(Box::new(LogTrace::open(&folder)?));
                continue;
            }
            Input::Rocpd(file) => rocpd::read(&file)?,
            Input::Json(file) => json::read(&file)?,
            Input::Csv { prefix, files, is_whole } => csv::read(&prefix, &files, is_whole)?,
        };
        for process in processes {
            // `rocpd convert` writes a run again under another name.
            let prints = process.fingerprints();
            if prints.is_empty() || !prints.iter().all(|print| seen.contains(print)) {
                seen.extend(prints);
                joined.add(Box::new(complete::finish(process)));
            }
        }
    }
    joined.order_processes();
    Ok(Box::new(joined))
}

fn malformed(path: &Path, reason: impl Display) -> Error {
    Error::Malformed { path: path.to_owned(), reason: reason.to_string() }
}

/// Several sources as one.
#[derive(Default)]
struct Joined {
    metadata: Metadata,
    sources: Vec<Box<dyn Source>>,
    /// For each process, its source and its index there.
    places: Vec<(usize, usize)>,
}

impl Joined {
    fn add(&mut self, source: Box<dyn Source>) {
        let (whole, part) = (&mut self.metadata, source.metadata());
        whole.domains.extend(&part.domains);
        whole.simulated |= part.simulated;
        whole.signal = whole.signal.or(part.signal);
        // The files of each process repeat the loss of the whole run.
        whole.lost = whole.lost.max(part.lost);
        if whole.hostname.is_empty() {
            whole.hostname.clone_from(&part.hostname);
        }
        self.places.extend((0..part.processes.len()).map(|index| (self.sources.len(), index)));
        self.sources.push(source);
    }

    fn order_processes(&mut self) {
        let process =
            |&(source, index): &(usize, usize)| &self.sources[source].metadata().processes[index];
        self.places.sort_by_key(|place| process(place).start);
        self.metadata.processes = self.places.iter().map(process).cloned().collect();
    }
}

impl Source for Joined {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        let (source, index) = self.places[process];
        self.sources[source].stream(index, sink)
    }
}
