//! Starts the program of a case, and judges how it ended.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rocspec_bench::results::RESULTS_VARIABLE;
use rocspec_check::{Check, Failure, Outcome};
use rocspec_launch::{RUNNING_VARIABLE, unfinished_kernels, why_not_started};
use rocspec_manifest::{Exit, Language, Workload};
use rocspec_trace::rows::kinds;

use super::Job;
use crate::error::{CaseError, Doing};
use crate::prepare::path_with_rocspec;
use crate::process::{Ended, Stop};
use crate::readings;
use crate::tail::tail;
use crate::text::Quoted;

impl Job<'_> {
    fn variables(&self) -> Result<Vec<(&str, OsString)>, CaseError> {
        let Self { plan, scratch, .. } = self;
        // The test's own variables come last, so that they win.
        let own = plan.env.iter().map(|(name, value)| (name.as_str(), OsString::from(value)));
        let ours = [
            ("TMPDIR", scratch.temporary().into()),
            (RESULTS_VARIABLE, scratch.measurements().into()),
            (RUNNING_VARIABLE, scratch.running().into()),
            ("PATH", path_with_rocspec()?),
            ("ROCSPEC_BACKEND", self.runtime.backend().into()),
        ];
        Ok(ours.into_iter().chain(own).collect())
    }

    /// The file that the workload starts by this name, or else the name.
    pub(super) fn locate(&self, name: &OsStr) -> OsString {
        let variables = self.variables().unwrap_or_default();
        let path = variables.iter().rfind(|(name, _)| *name == "PATH").map(|(_, path)| path);
        which::which_in(name, path, &self.plan.cwd).map_or(name.into(), Into::into)
    }

    pub(super) fn command(&self) -> Result<Command, CaseError> {
        self.command_behind(&[])
    }

    /// `before` are the words of a program that starts the workload.
    pub(super) fn command_behind(&self, before: &[OsString]) -> Result<Command, CaseError> {
        let Self { plan, scratch, .. } = self;
        let words = [before, &self.words].concat();
        // Left to search a changed `PATH` itself, `Command` would copy this whole process to start it.
        let mut command = self.runtime.command(self.locate(&words[0]), self.variables()?);
        command.arg0(&words[0]);
        let is_openmp =
            matches!(plan.workload.value, Workload::Compiled { language: Language::OpenMp, .. });
        if is_openmp && !plan.env.iter().any(|(name, _)| name == "OMP_TARGET_OFFLOAD") {
            rocspec_launch::require_offload(&mut command);
        }
        fs::metadata(&plan.cwd).doing(|| format!("enter {}", plan.cwd.display()))?;
        // Files, since a descendant that lives on would keep a pipe open.
        let create = |kind| {
            File::create(scratch.stream(kind))
                .doing(|| format!("write to {}", scratch.path().display()))
        };
        command.args(&words[1..]).args(&plan.args).current_dir(&plan.cwd);
        command
            .stdin(Stdio::null())
            .stdout(create(&kinds::STDOUT)?)
            .stderr(create(&kinds::STDERR)?);
        Ok(command)
    }

    pub(super) fn start(&self, command: &mut Command) -> Result<Ended, CaseError> {
        let message = match self.supervisor.run(command, Some(self.plan.timeout.value)) {
            Ok(Ended { stop: Some(Stop::Interrupted), .. }) => "interrupted".to_owned(),
            Ok(ended) if readings::refused_input(self.plan, ended.status.into()) => {
                let errors = tail(&self.scratch.stream(&kinds::STDERR));
                format!("the command could not run\n{}", Quoted(&errors))
            }
            Ok(ended) => return Ok(ended),
            Err(cause) => {
                let program = &self.words[0];
                format!("cannot run `{}`: {}", program.display(), why_not_started(program, &cause))
            }
        };
        Err(CaseError::at(self.plan.workload.span, message))
    }

    pub(super) fn wrong_ending(&self, ended: &Ended) -> Option<Check> {
        let (plan, exit) = (self.plan, Exit::from(ended.status));
        let (span, expected, found) = if ended.stop == Some(Stop::TimedOut) {
            let limit = plan.timeout.value;
            let kernels = unfinished_kernels(&self.scratch.running());
            let running: String = kernels
                .iter()
                .map(|name| format!(", with kernel `{name}` still running"))
                .collect();
            (
                plan.timeout.span,
                format!("an end within {limit:?}"),
                format!("that it timed out after {limit:?}{running}"),
            )
        } else if exit != plan.exit.value && !readings::gave_a_verdict(plan, exit) {
            (plan.exit.span, plan.exit.value.to_string(), exit.to_string())
        } else {
            return None;
        };
        Some(Check { span: Some(span), expected, outcome: Outcome::Failed(Failure::new(found)) })
    }
}
