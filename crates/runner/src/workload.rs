//! Runs the program of a case under the instruments that its expectations need.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use rocspec_bench::results::{RESULTS_VARIABLE, read_published};
use rocspec_check::{Check, Failure, Outcome};
use rocspec_launch::{RUNNING_VARIABLE, unfinished_kernels, why_not_started};
use rocspec_manifest::{Exit, Language, Plan, Workload};
use rocspec_profiler::counters::CounterRun;
use rocspec_profiler::launched::{Launched, launched};
use rocspec_profiler::{Options, Session};
use rocspec_trace::Domain;
use rocspec_trace::filter::Filtered;
use rocspec_trace::join::Joined;
use rocspec_trace::rows::kinds;

use crate::collect::{self, Collected};
use crate::counters::Wanted;
use crate::error::{CaseError, Doing};
use crate::prepare::path_with_rocspec;
use crate::process::{Ended, Stop, Supervisor};
use crate::runtime::Runtime;
use crate::scratch::Scratch;
use crate::tail::tail;
use crate::text::Quoted;
use crate::thread_trace::{self, Observed};
use crate::{measurements, readings};

/// A program that is built and ready to start.
pub(crate) struct Job<'a> {
    pub words: Vec<OsString>,
    pub plan: &'a Plan,
    pub scratch: &'a Scratch,
    pub runtime: &'a Runtime,
    pub supervisor: &'a Supervisor,
}

impl Job<'_> {
    /// The rows of the run, and the failed check if it did not end as stated.
    pub(crate) fn run(&self) -> Result<(Collected, Option<Check>), CaseError> {
        let (mut options, kinds) = (collect::options(self.plan)?, self.plan.kinds());
        let lacking = |&kind| Some((kind, self.runtime.lacks(kind)?));
        let unavailable: Vec<_> = kinds.iter().filter_map(lacking).collect();
        let is_simulated = self.runtime.is_simulated();
        let wanted = Wanted::of(self.plan, &options.counters, is_simulated)?;
        let counts =
            kinds.contains(&&kinds::COUNTER) && unavailable.is_empty() && !wanted.is_all_lacking();
        options.counters.clone_from(&wanted.names);
        // The software GPU counts while it is traced.
        options.domains.extend((counts && is_simulated).then_some(Domain::Counter));
        let latency = self.runtime.rocm().ok().zip(readings::thread_trace(self.plan)?);
        let latency = latency.map(|(launcher, request)| {
            (thread_trace::recorder(launcher, &self.scratch.temporary()), request)
        });
        if counts || matches!(latency, Some((Err(_), _))) {
            options.domains.insert(Domain::Kernel);
        }
        options.lds_addresses = matches!(&latency, Some((Err(_), it)) if it.lds_stride.is_none());
        let (ended, trace) = self.trace(&options)?;
        // Read now, since a second run for counters adds to the file.
        let measurements = (self.plan.is_benchmark || kinds.contains(&&kinds::BENCH))
            .then(|| read_published(&self.scratch.measurements()))
            .transpose()?;
        let mut ending = self.wrong_ending(&ended);
        let unmatched = trace.as_ref().map_or(Vec::new(), |trace| trace.unmatched().to_vec());
        let launched = match (&latency, &trace) {
            (Some((Err(_), _)), Some(trace)) => {
                launched(trace, &self.scratch.trace(), |name| self.locate(name.as_ref()).into())?
            }
            _ => Launched::new(),
        };
        let mut collected = match trace {
            Some(trace) if counts && !is_simulated && ending.is_none() => {
                let (ended, counters) = self.count(&options)?;
                ending = self.wrong_ending(&ended);
                Collected::from_trace(&Joined::new(Box::new(trace), &counters)?)?
            }
            Some(trace) => Collected::from_trace(&trace)?,
            None => Collected::default(),
        };
        collected.notes.extend(unmatched);
        collected.rows.simulated = is_simulated;
        wanted.mark_lacking(&mut collected.rows);
        if let Some(measurements) = measurements {
            measurements::add_rows(&measurements, &mut collected.rows);
        }
        for (kind, reason) in unavailable {
            collected.rows.mark_unavailable(kind, reason);
        }
        for kind in [&kinds::STDOUT, &kinds::STDERR].into_iter().filter(|kind| kinds.contains(kind))
        {
            collected.add_lines(kind, &self.scratch.stream(kind))?;
        }
        collected.arch = self.runtime.rocm().ok().map(|launcher| launcher.target().arch.clone());
        collected.observed = match latency {
            Some((Err(why), _)) => Some(Observed::Untraced { why, launched }),
            Some((Ok(recorder), request)) if ending.is_none() => {
                // Like counting, this displaces our tracing tool, so it is a run of its own.
                let folder = self.scratch.thread_trace();
                let recording = recorder.record(&folder, request.kernel.as_deref(), |before| {
                    ending = self.wrong_ending(&self.start(&mut self.command_behind(&before)?)?);
                    Ok::<_, CaseError>(ending.is_none())
                });
                Some(Observed::Traced(recording?))
            }
            _ => None,
        };
        Ok((collected, ending))
    }

    fn trace(&self, options: &Options) -> Result<(Ended, Option<Filtered>), CaseError> {
        let mut command = self.command()?;
        let launcher = match self.runtime {
            Runtime::Rocm(launcher) if !options.domains.is_empty() => launcher,
            _ => return Ok((self.start(&mut command)?, None)),
        };
        let session = Session::with_options(launcher, &self.scratch.trace(), options)?;
        session.prepare(&mut command);
        let ended = self.start(&mut command)?;
        let trace = session.finish(ended.status)?;
        Ok((ended, Some(trace)))
    }

    /// A card cannot be traced while it counts, so this runs the program a second time.
    fn count(&self, options: &Options) -> Result<(Ended, Filtered), CaseError> {
        let names: Vec<_> =
            options.counters.iter().filter(|name| !name.contains(['*', '?'])).collect();
        if names.is_empty() {
            let message = "a card collects only counters that are named in full, in a selector or after `--pmc`";
            return Err(CaseError::new(message));
        }
        let run = CounterRun::create(self.runtime.rocm()?, &self.scratch.counters())?;
        let run = run.start_paused(options.start_paused);
        let mut command = self.command()?;
        run.prepare(&mut command, &names);
        let ended = self.start(&mut command)?;
        let counters = options.filter.apply(Box::new(run.finish(ended.status)?))?;
        Ok((ended, counters))
    }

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
    fn locate(&self, name: &OsStr) -> OsString {
        let variables = self.variables().unwrap_or_default();
        let path = variables.iter().rfind(|(name, _)| *name == "PATH").map(|(_, path)| path);
        which::which_in(name, path, &self.plan.cwd).map_or(name.into(), Into::into)
    }

    fn command(&self) -> Result<Command, CaseError> {
        self.command_behind(&[])
    }

    /// `before` are the words of a program that starts the workload.
    fn command_behind(&self, before: &[OsString]) -> Result<Command, CaseError> {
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

    fn start(&self, command: &mut Command) -> Result<Ended, CaseError> {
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

    fn wrong_ending(&self, ended: &Ended) -> Option<Check> {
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
