//! What a run reports, as plain data: a stream of events, and the stored form of a whole run.
//!
//! Every report is made from these events. [`Results`] is a stored format: add fields with
//! defaults, and rename none.

use std::path::PathBuf;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// Turns the events of a run into one kind of report.
pub trait Reporter: Send {
    /// Takes the next event. An error is shown, and makes the run exit with 2.
    fn event(&mut self, event: &Event<'_>) -> io::Result<()>;
}

/// One step of a run. Cases run in parallel, so their events interleave.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// The first event.
    RunStarted(&'a Run),
    /// The case of this name began.
    CaseStarted(&'a str),
    /// A case came to its end.
    CaseFinished(&'a CaseResult),
    /// The last event, also after an interrupt. It has every case, in the order of the manifests.
    RunFinished(&'a Results),
}

/// A whole run, or several shards of one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of this format: [`Results::SCHEMA`].
    pub schema: u32,
    /// What was to be run.
    #[serde(flatten)]
    pub run: Run,
    /// How long it took.
    pub seconds: f64,
    /// What came of each case.
    pub cases: Vec<CaseResult>,
}

impl Results {
    /// The version that this release writes.
    pub const SCHEMA: u32 = 1;

    /// The worst of the cases.
    pub fn conclusion(&self) -> Conclusion {
        self.cases.iter().map(|case| case.status.conclusion()).max().unwrap_or(Conclusion::Held)
    }
}

/// What is known of a run before its first case.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The version of rocspec.
    pub version: String,
    /// A digest of the names of the cases that were selected, before sharding. The shards of one
    /// split agree in it.
    pub selection: String,
    /// Which part of the selection this is.
    pub shard: Option<Shard>,
    /// How many cases are in this part.
    pub case_count: usize,
}

/// One part of a split run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1.
    pub index: usize,
    /// How many parts there are.
    pub total: usize,
}

/// As `--shard` takes it.
impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.total)
    }
}

/// What came of one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseResult {
    /// Unique in a run.
    pub name: String,
    /// The name without the architecture.
    pub test: String,
    /// What it ran on; absent for a case that only reads stored data.
    pub device: Option<Device>,
    /// The manifest, as it was named to the run.
    pub manifest: PathBuf,
    /// Where its test is named or, for an error, the part that is at fault.
    pub place: Place,
    /// The verdict.
    pub status: Status,
    /// Why it was ignored or expected to fail, or what the error was.
    pub reason: Option<String>,
    /// How long all of its attempts took.
    pub seconds: f64,
    /// How often it was run.
    pub attempts: u32,
    /// Those of its last attempt; for a flaky case, of the last one that failed.
    pub checks: Vec<CheckResult>,
    /// What is kept of an attempt that failed.
    pub evidence: Option<Evidence>,
    /// The shell command that runs it again.
    pub rerun: String,
}

/// What a case ran on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Device {
    /// `sim`, `amd` or `nvidia`.
    pub backend: String,
    /// Such as `gfx942`.
    pub arch: String,
    /// The model.
    pub gpu: String,
    /// Whether it is the software GPU, whose times say nothing about a card.
    pub simulated: bool,
}

/// A line of a manifest.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// From 1.
    pub line: usize,
    /// What stands there.
    pub text: String,
}

/// The verdict on a case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Every check holds.
    Passed,
    /// Some checks were skipped, and the rest hold.
    Partial,
    /// It failed, and then passed when it was tried again.
    Flaky,
    /// It fails, as its `xfail` entry says.
    FailedAsExpected,
    /// It was skipped, or all of its checks were.
    Ignored,
    /// A check does not hold.
    Failed,
    /// It could not be built or started.
    Error,
    /// A signal ended the run before this case had ended.
    Interrupted,
}

impl Status {
    /// What it means for the run.
    pub fn conclusion(self) -> Conclusion {
        match self {
            Self::Failed => Conclusion::Failed,
            Self::Error => Conclusion::Error,
            Self::Interrupted => Conclusion::Interrupted,
            _ => Conclusion::Held,
        }
    }
}

/// How a run ended, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conclusion {
    /// Everything that was checked holds.
    Held,
    /// Something does not hold.
    Failed,
    /// A case could not be built or started.
    Error,
    /// A signal ended the run early.
    Interrupted,
}

impl Conclusion {
    /// The status that a command exits with.
    pub fn exit_code(self) -> std::process::ExitCode {
        match self {
            Self::Held => 0,
            Self::Failed => 1,
            Self::Error => 2,
            Self::Interrupted => 130,
        }
        .into()
    }
}

/// One assertion and what came of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// Where it stands; for what must hold of any run, where the test is named.
    pub place: Place,
    /// What was expected, in words.
    pub expected: String,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: rocspec_check::Outcome,
}

/// What is kept of an attempt that failed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// The last lines of the workload's standard output.
    pub stdout: Vec<String>,
    /// Those of its standard error.
    pub stderr: Vec<String>,
    /// What the profiler has to say about the trace.
    pub notes: Vec<String>,
    /// The case's folder, with all of its output.
    pub folder: Option<PathBuf>,
    /// The trace, which `rocspec query` and `rocspec summary` read.
    pub trace: Option<PathBuf>,
}
