//! One traced run, from an empty log to its trace.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use rocspec_launch::Launcher;
use rocspec_record::{self as record, HIP_PROOFS_VAR, RUNTIME_ENVIRONMENT, Settings};
use rocspec_trace::filter::{Filter, Filtered};
use rocspec_trace::log::{LogTrace, Run};
use rocspec_trace::{Domain, Domains, Result};

use crate::{Options, counters};

/// A log that is ready for one workload.
#[derive(Debug)]
pub struct Session {
    /// Absolute, as the workload may run elsewhere.
    folder: PathBuf,
    run: Run,
    tool: PathBuf,
    hip_proofs: PathBuf,
    start_paused: bool,
    /// What the tool records, which is more than the trace shows.
    recorded: record::Domains,
    counters: Vec<String>,
    filter: Filter,
}

impl Session {
    /// Makes a log in `folder`, in place of any earlier one. [`LogTrace::open`] reads it later.
    pub fn create(launcher: &Launcher, folder: &Path, domains: Domains) -> Result<Self> {
        Self::with_options(launcher, folder, &Options { domains, ..Options::default() })
    }

    /// As [`Session::create`], for a trace that is paused or filtered. The log itself is not
    /// filtered.
    pub fn with_options(launcher: &Launcher, folder: &Path, options: &Options) -> Result<Self> {
        let Options { mut domains, start_paused, mut filter, counters, lds_addresses } =
            options.clone();
        if filter.kernels.rename && domains.insert(Domain::Marker) {
            filter.hidden.insert(Domain::Marker);
        }
        let run = new_run(launcher, domains);
        let domains = run.domains.iter().copied().map(record::Domain::from);
        let mut recorded: record::Domains =
            domains.filter(|&domain| run.simulated || domain != record::Domain::Counter).collect();
        if lds_addresses && run.simulated {
            recorded.insert(record::Domain::LdsAddresses);
        }
        Ok(Self {
            folder: run.begin(folder)?,
            run,
            tool: launcher.tool_library(),
            hip_proofs: launcher.toolchain().cache().root().join("hip-proofs"),
            start_paused,
            recorded,
            counters,
            filter,
        })
    }

    /// Makes a command from the same launcher record into the log, its descendants too.
    pub fn prepare(&self, command: &mut Command) {
        let settings = Settings {
            folder: self.folder.clone(),
            domains: self.recorded,
            start_paused: self.start_paused,
        };
        if self.recorded.contains(record::Domain::Counter) {
            let counting = counters::settings(&self.folder, &self.counters, self.start_paused);
            command.envs(counting.variables());
        }
        rocspec_launch::preload(command, &self.tool);
        command.envs(settings.variables()).envs(RUNTIME_ENVIRONMENT);
        command.env(HIP_PROOFS_VAR, &self.hip_proofs);
    }

    /// Opens the trace of a workload that has ended. Ask its metadata for its problems.
    pub fn finish(self, status: ExitStatus) -> Result<Filtered> {
        let run = Run { exit_code: status.code(), signal: status.signal(), ..self.run };
        // On a full disk the trace matters more. Reopened, it would just not know how it ended.
        let _ = run.save(&self.folder);
        self.filter.apply(Box::new(LogTrace::of_run(&self.folder, &run)?))
    }
}

/// A run that this process is about to start.
pub(crate) fn new_run(launcher: &Launcher, domains: Domains) -> Run {
    let hostname = std::fs::read_to_string("/proc/sys/kernel/hostname");
    Run {
        simulated: launcher.target().is_simulated(),
        hostname: hostname.as_deref().map_or("localhost", str::trim).to_owned(),
        domains,
        profiler_pid: std::process::id(),
        exit_code: None,
        signal: None,
    }
}
