//! Carries out a [`Plan`]: runs the workload for each pass, writes its files and tells the user.

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};

use rocspec_launch::Launcher;
use rocspec_trace::filter::Filtered;
use rocspec_trace::{Source, export};

use crate::counters::{self, CounterError, CounterRun};
use crate::plan::{Level, Pass};
use crate::{Error, Plan, Session, foreground};

impl Plan {
    /// Runs the passes in the [`foreground`] until one fails, and returns the status of the last.
    pub fn run(
        &self,
        launcher: &Launcher,
        program: &OsStr,
        arguments: &[OsString],
    ) -> Result<ExitStatus, Error> {
        let recording = || self.passes.iter().filter(|pass| !pass.is_bystander);
        for name in recording().flat_map(|pass| pass.counters_on(launcher)) {
            counters::check_name(name, launcher.target().is_simulated())
                .map_err(CounterError::from)?;
        }
        if recording().any(|pass| !pass.counters.is_empty()) {
            counters::availability(launcher).map_err(CounterError::from)?;
        }
        for pass in recording() {
            pass.destination.create_folder()?;
        }
        let temporary = self.temporary.clone().unwrap_or_else(std::env::temp_dir);
        let mut status = ExitStatus::default();
        for (index, pass) in self.passes.iter().enumerate() {
            if !status.success() {
                let (left, all) = (self.passes.len() - index, self.passes.len());
                pass.warn(format!("{left} of {all} runs were not made, after {status}"));
                break;
            }
            for variable in self.unknown_variables.iter().filter(|_| index == 0) {
                pass.warn(format!("`{variable}` means nothing to rocspec"));
            }
            pass.settings.iter().for_each(|setting| pass.say(Level::Settings, setting));
            let mut command = pass.command(launcher, program);
            status = pass.run(launcher, command.args(arguments), &temporary)?;
        }
        Ok(status)
    }
}

impl Pass {
    /// Only the software GPU's counters are known beforehand, so only there is a glob expanded.
    fn counters_on(&self, launcher: &Launcher) -> Vec<&str> {
        let names = self.counters.iter().map(String::as_str);
        match launcher.target().is_simulated() {
            true => names.flat_map(counters::expand).collect(),
            false => names.collect(),
        }
    }

    fn command(&self, launcher: &Launcher, program: &OsStr) -> Command {
        let mut libraries = self.preload.clone();
        libraries.extend(std::env::var_os("LD_PRELOAD"));
        let preload =
            (!self.preload.is_empty()).then(|| ("LD_PRELOAD", libraries.join(":".as_ref())));
        launcher.command_with_env(program, preload)
    }

    fn run(
        &self,
        launcher: &Launcher,
        command: &mut Command,
        temporary: &Path,
    ) -> Result<ExitStatus, Error> {
        let start = |command: &mut Command| {
            let status = foreground::run(command);
            status.map_err(|cause| Error::not_started(command.get_program(), cause))
        };
        if self.is_bystander {
            return start(command);
        }
        let log = tempfile::TempDir::with_prefix_in("rocspec-log-", temporary);
        let log = log.map_err(Error::LogFolder)?;
        let (status, trace) = if self.counters.is_empty() {
            let session = Session::with_options(launcher, log.path(), &self.options)?;
            session.prepare(command);
            let status = start(command)?;
            (status, session.finish(status))
        } else {
            let run = CounterRun::create(launcher, log.path())?;
            let run = run.start_paused(self.options.start_paused);
            run.prepare(command, &self.counters_on(launcher));
            let status = start(command)?;
            (status, self.options.filter.apply(Box::new(run.finish(status)?)))
        };
        match trace.and_then(|trace| self.write(&trace)) {
            Ok(()) => Ok(status),
            Err(source) => Err(Error::Unwritten { log: log.keep(), source }),
        }
    }

    fn write(&self, trace: &Filtered) -> rocspec_trace::Result<()> {
        let files = export::write(trace, &self.destination, &self.formats)?;
        let (more, summary) = self.statistics.write(trace, &self.destination)?;
        // Ctrl-C may have ended the reader of a pipe, which is no reason to change our status.
        let _ = match self.summary_on_stdout {
            true => io::stdout().write_all(summary.as_bytes()),
            false => io::stderr().write_all(summary.as_bytes()),
        };
        for file in files.iter().chain(&more) {
            self.say(Level::Info, &format!("wrote {}", file.display()));
        }
        if files.is_empty() {
            self.say(Level::Warning, "nothing was recorded, so no file was written");
        } else if trace.metadata().simulated {
            self.say(
                Level::Warning,
                "this trace is simulated: its times say nothing about a real GPU",
            );
        }
        trace.metadata().problems().iter().for_each(|problem| self.warn(problem));
        trace.unmatched().iter().for_each(|filter| self.warn(filter));
        Ok(())
    }

    fn warn(&self, warning: impl std::fmt::Display) {
        self.say(Level::Warning, &format!("warning: {warning}"));
    }

    fn say(&self, level: Level, line: &str) {
        if level <= self.level {
            // In one write, as the ranks of a job share this stream.
            let _ = io::stderr().write_all(format!("rocspec: {line}\n").as_bytes());
        }
    }
}
