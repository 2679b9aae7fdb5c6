//! Counters, collected in a run of their own: a card's through rocprofiler-sdk, and the software
//! GPU's by the main tool.
//!
//! The sdk runs dispatches one at a time and displaces the main tool, so a [`CounterRun`] never
//! shares a command with a [`Session`](crate::Session). One run is one pass.

mod names;

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use rocprofiler_sys::Abi;
use rocspec_launch::{Launcher, preload};
use rocspec_record::{self as record, CounterSettings, RUNTIME_ENVIRONMENT, Settings};
use rocspec_trace::log::{LogTrace, Run};
use rocspec_trace::model::{Metadata, Note, Sink};
use rocspec_trace::{Domain, Source};

pub use self::names::{NameError, check_name, expand, listing};

/// Why a backend cannot supply counters.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    /// It is the software GPU, and the counter is one that only hardware has.
    #[error(
        "the software GPU has no cycles or caches, and counts only what `rocspec trace -L` lists"
    )]
    Simulated,
    /// The ROCm whose libraries are in this folder has no sdk that we can use.
    #[error("counters need rocprofiler-sdk 0.5, 0.6 or 1.x (from ROCm 6.3), and {0} has none")]
    NoSdk(PathBuf),
}

/// Why a run gave no counters.
#[derive(Debug, thiserror::Error)]
pub enum CounterError {
    /// The backend has none.
    #[error(transparent)]
    Unavailable(#[from] Unavailable),
    /// One of the names is not the backend's.
    #[error(transparent)]
    Name(#[from] NameError),
    /// The workload ran, but not one value was recorded, for this reason.
    #[error("no counter values were collected: {0}")]
    NoValues(String),
    /// The log could not be made or read.
    #[error(transparent)]
    Trace(#[from] rocspec_trace::Error),
}

/// Whether the launcher's backend can supply counters. Starts nothing.
pub fn availability(launcher: &Launcher) -> Result<(), Unavailable> {
    sdk_of(launcher).map(drop)
}

/// The software GPU needs none.
fn sdk_of(launcher: &Launcher) -> Result<Option<PathBuf>, Unavailable> {
    let is_card = !launcher.target().is_simulated();
    is_card.then(|| sdk_in(launcher.toolchain().library_dir())).transpose()
}

/// Each of `names` may hold several, with blanks between them. Each is collected once.
pub(crate) fn settings(
    folder: &Path,
    names: &[impl AsRef<str>],
    start_paused: bool,
) -> CounterSettings {
    let mut seen = BTreeSet::new();
    let names = names.iter().flat_map(|name| name.as_ref().split_whitespace());
    let names = names.filter(|name| seen.insert(*name)).map(String::from).collect();
    CounterSettings { folder: folder.into(), names, start_paused }
}

fn sdk_in(folder: &Path) -> Result<PathBuf, Unavailable> {
    let mut paths = Abi::ALL.iter().map(|abi| folder.join(abi.soname()));
    paths.find(|path| path.exists()).ok_or_else(|| Unavailable::NoSdk(folder.into()))
}

/// A log that is ready for the counters of one workload.
#[derive(Debug)]
pub struct CounterRun {
    folder: PathBuf,
    run: Run,
    tool: PathBuf,
    /// None on the software GPU.
    sdk: Option<PathBuf>,
    start_paused: bool,
}

impl CounterRun {
    /// Makes a log in `folder`, in place of any earlier one.
    pub fn create(launcher: &Launcher, folder: &Path) -> Result<Self, CounterError> {
        Self::new(launcher, sdk_of(launcher)?, folder)
    }

    /// As [`CounterRun::create`], with the sdk's library named rather than found.
    pub fn with_sdk(
        launcher: &Launcher,
        sdk: PathBuf,
        folder: &Path,
    ) -> Result<Self, CounterError> {
        Self::new(launcher, Some(sdk), folder)
    }

    fn new(launcher: &Launcher, sdk: Option<PathBuf>, folder: &Path) -> Result<Self, CounterError> {
        let run = crate::session::new_run(launcher, [Domain::Counter].into());
        let tool = if sdk.is_some() { launcher.counter_library() } else { launcher.tool_library() };
        Ok(Self { folder: run.begin(folder)?, run, tool, sdk, start_paused: false })
    }

    /// Whether each process counts nothing until it calls `roctxProfilerResume`.
    pub fn start_paused(self, start_paused: bool) -> Self {
        Self { start_paused, ..self }
    }

    /// Makes a command from the same launcher count `names` in each dispatch, its descendants too.
    pub fn prepare(&self, command: &mut Command, names: &[impl AsRef<str>]) {
        let (folder, start_paused) = (self.folder.clone(), self.start_paused);
        command.envs(settings(&folder, names, start_paused).variables());
        let tool = preload(command, &self.tool);
        let Some(sdk) = &self.sdk else {
            let domains = [record::Domain::Kernel, record::Domain::Counter].into_iter().collect();
            command.envs(Settings { folder, domains, start_paused }.variables());
            command.envs(RUNTIME_ENVIRONMENT);
            return;
        };
        command.env_remove(Settings::FOLDER_VARIABLE);
        for (switches_the_sdk_off, _) in RUNTIME_ENVIRONMENT {
            command.env_remove(switches_the_sdk_off);
        }
        preload(command, sdk);
        command.env("ROCP_TOOL_LIBRARIES", tool);
    }

    /// Opens the counters of a workload that has ended. It is an error if there are none; if only
    /// some are missing, the metadata's problems say so.
    pub fn finish(self, status: ExitStatus) -> Result<CounterTrace, CounterError> {
        let run = Run { exit_code: status.code(), signal: status.signal(), ..self.run };
        // On a full disk the values matter more.
        let _ = run.save(&self.folder);
        let log = LogTrace::of_run(&self.folder, &run)?;
        let mut metadata = log.metadata().clone();
        let mut has_values = false;
        for (index, process) in metadata.processes.iter_mut().enumerate() {
            let mut unfinished = 0;
            log.stream(index, &mut |event| {
                has_values |= event.domain() == Domain::Counter;
                unfinished += u64::from(!event.span.closed);
                Ok(())
            })?;
            if unfinished > 0 {
                let text = format!("no counters arrived for {unfinished} of its dispatches");
                process.notes.push(Note { text, records_missing: true });
            }
        }
        if !has_values {
            return Err(CounterError::NoValues(why_empty(&metadata, status)));
        }
        Ok(CounterTrace { log, metadata })
    }
}

fn why_empty(metadata: &Metadata, status: ExitStatus) -> String {
    let notes = metadata.processes.iter().flat_map(|process| &process.notes);
    let mut reasons = Vec::from_iter(notes.map(|note| &*note.text).collect::<BTreeSet<_>>());
    if metadata.lost > 0 {
        reasons.push("the log could not be written");
    }
    if reasons.is_empty() {
        reasons.push(match metadata.processes[..] {
            [] if metadata.simulated => "no GPU runtime started",
            [] => "no GPU runtime started, or it did not load rocprofiler-sdk",
            _ => "no kernel was launched, or counting was paused at every launch",
        });
    }
    let failure = format!("the workload ended with {status}");
    reasons.extend((!status.success()).then_some(&*failure));
    reasons.join("; ")
}

/// The counters of a run: a `Detail::Counter` event for each counter of each dispatch.
#[derive(Debug)]
pub struct CounterTrace {
    log: LogTrace,
    metadata: Metadata,
}

impl Source for CounterTrace {
    fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    fn stream(&self, process: usize, sink: &mut Sink<'_>) -> rocspec_trace::Result<()> {
        self.log.stream(process, &mut |event| match event.domain() {
            Domain::Counter => sink(event),
            _ => Ok(()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_known_sdk_is_taken() {
        let folder = tempfile::tempdir().unwrap();
        let add = |major| {
            let path = folder.path().join(format!("librocprofiler-sdk.so.{major}"));
            std::fs::write(&path, "").unwrap();
            path
        };
        add(2);
        assert_eq!(sdk_in(folder.path()), Err(Unavailable::NoSdk(folder.path().into())));
        for major in [0, 1] {
            assert_eq!(Ok(add(major)), sdk_in(folder.path()));
        }
    }
}
