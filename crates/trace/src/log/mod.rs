//! The crash-safe log of a run, read as a trace.
//!
//! Opening it surveys every record for the metadata; each stream then reads them again. Memory
//! grows with the threads, the kernels and what is open at one time, never with the events.

mod calls;
mod names;
mod ranges;
mod replay;
mod run;
mod survey;
#[cfg(test)]
mod tests;

use std::path::Path;

use rocspec_record::{self as record, Log};
pub use run::Run;

use self::survey::Program;
use crate::Result;
use crate::model::{Domain, Metadata, Sink, Source};

/// A log folder that is open for reading.
#[derive(Debug)]
pub struct LogTrace {
    log: Log,
    metadata: Metadata,
    /// For each process, the programs that it ran.
    programs: Vec<Vec<Program>>,
}

impl LogTrace {
    /// Opens the log that a run left in `folder`.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::of_run(folder, &Run::load(folder)?)
    }

    /// Opens the log of a run that the caller knows. What is recorded from now on is left out.
    pub fn of_run(folder: &Path, run: &Run) -> Result<Self> {
        let log = Log::open(folder)?;
        let (processes, programs) = survey::processes(&log, run).into_iter().unzip();
        let metadata = Metadata {
            domains: run.domains.clone(),
            simulated: run.simulated,
            hostname: run.hostname.clone(),
            signal: run.signal,
            lost: log.lost(),
            processes,
        };
        Ok(Self { log, metadata, programs })
    }
}

impl Source for LogTrace {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> Result<()> {
        let traced = &self.metadata.processes[process];
        let mut markers = self.programs[process].last().map_or(0, |last| last.correlations.end);
        self.programs[process].iter().try_for_each(|program| {
            let records = self.log.processes()[program.index].records();
            replay::replay(records, traced, program, &self.metadata.domains, &mut markers, sink)
        })
    }
}

/// What the preloaded tool must record for a domain.
impl From<Domain> for record::Domain {
    fn from(domain: Domain) -> Self {
        match domain {
            Domain::Marker => Self::Marker,
            Domain::Omp => Self::Omp,
            Domain::HipRuntime => Self::Hip,
            Domain::HipCompiler => Self::HipCompiler,
            Domain::HsaCore | Domain::HsaAmd | Domain::HsaImage | Domain::HsaFinalizer => Self::Hsa,
            Domain::Allocation | Domain::Scratch => Self::Allocation,
            Domain::Kernel => Self::Kernel,
            Domain::Copy => Self::Copy,
            Domain::Counter => Self::Counter,
        }
    }
}

impl Domain {
    /// What the preloaded tool must record for this domain.
    #[deprecated = "the tool serves every domain; use `into`"]
    pub fn recorded(self) -> Option<record::Domain> {
        Some(self.into())
    }
}

fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}
