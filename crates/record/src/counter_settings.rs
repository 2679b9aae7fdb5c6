//! What the profiler tells the tool that counts, through environment variables.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

const FOLDER: &str = "ROCSPEC_COUNTER_FOLDER";
const NAMES: &str = "ROCSPEC_COUNTER_NAMES";
const PAUSED: &str = "ROCSPEC_COUNTER_START_PAUSED";

/// The settings of the counter tool. On the software GPU the main tool reads the names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CounterSettings {
    /// The log, made by [`Log::create`](crate::Log::create). Absolute, as a workload may `chdir`.
    pub folder: PathBuf,
    /// The counters to collect. A name holds no blank.
    pub names: Vec<String>,
    /// Whether each process counts nothing until it calls `roctxProfilerResume`.
    pub start_paused: bool,
}

impl CounterSettings {
    /// The variables to give to the workload.
    pub fn variables(&self) -> [(&'static str, OsString); 3] {
        [
            (FOLDER, self.folder.clone().into()),
            (NAMES, self.names.join(" ").into()),
            (PAUSED, if self.start_paused { "1" } else { "0" }.into()),
        ]
    }

    /// The settings that this process was given, if any.
    pub fn from_environment() -> Option<Self> {
        Some(Self {
            folder: env::var_os(FOLDER)?.into(),
            names: env::var(NAMES).ok()?.split_whitespace().map(String::from).collect(),
            start_paused: env::var_os(PAUSED).is_some_and(|value| value == "1"),
        })
    }
}
