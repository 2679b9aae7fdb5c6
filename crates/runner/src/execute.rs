//! One case, from its plan to its result.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rocspec_check::{Baseline, Check, Figures, check};
use rocspec_manifest::{Case, Expectation, Folders, Plan, Span, Workload};
use rocspec_trace::rows::{Rows, kinds};

use crate::cards::{Need, Pool};
use crate::collect::Collected;
use crate::error::{CaseError, Doing};
use crate::prepare::Builder;
use crate::process::Supervisor;
use crate::results::{CaseResult, CheckResult, Device, Evidence, Place, Status};
use crate::runtime::Runtime;
use crate::scratch::Scratch;
use crate::tail::tail;
use crate::workload::Job;
use crate::{Options, baselines, checking, nvidia, readings, rerun, verdict};

/// What the cases of a run share.
pub(crate) struct Executor {
    pub options: Options,
    /// One for each machine that a case needs.
    pub runtimes: Vec<Runtime>,
    pub supervisor: Arc<Supervisor>,
    pub builder: Builder,
    /// Where the cases have their folders.
    pub folder: PathBuf,
}

/// What came of running a case once.
struct Attempt {
    status: Status,
    reason: Option<String>,
    /// The part of the manifest that an error is about.
    span: Option<Span>,
    checks: Vec<Check>,
    evidence: Option<Evidence>,
}

impl Attempt {
    fn unchecked(status: Status, reason: Option<String>) -> Self {
        Self { status, reason, span: None, checks: Vec::new(), evidence: None }
    }
}

impl Executor {
    /// Runs `case`, whose `number` is unique in the run, as often as its retries allow.
    pub(crate) fn run(&self, case: &Case, number: usize) -> CaseResult {
        let began = Instant::now();
        let runs_skipped = self.options.libtest.ignored || self.options.libtest.include_ignored;
        if let Some(reason) = case.skip_reason().filter(|_| !runs_skipped) {
            return self.result(
                case,
                Attempt::unchecked(Status::Ignored, Some(reason.to_owned())),
                0,
                began,
            );
        }
        let retries = u32::from(self.options.retries.unwrap_or(case.retries()));
        let mut last = self.attempt(case, &self.folder.join(number.to_string()));
        let mut attempts = 1;
        while last.status == Status::Failed && attempts <= retries {
            attempts += 1;
            match self.attempt(case, &self.folder.join(format!("{number}-{attempts}"))) {
                next if matches!(next.status, Status::Failed | Status::Error) => last = next,
                next if next.status == Status::Interrupted => break,
                _ => last.status = Status::Flaky,
            }
        }
        self.result(case, last, attempts, began)
    }

    fn attempt(&self, case: &Case, folder: &Path) -> Attempt {
        if self.supervisor.is_interrupted() {
            return Attempt::unchecked(Status::Interrupted, None);
        }
        self.try_attempt(case, folder).unwrap_or_else(|CaseError { span, message }| {
            if self.supervisor.is_interrupted() {
                return Attempt::unchecked(Status::Interrupted, None);
            }
            Attempt { span, ..Attempt::unchecked(Status::Error, Some(message)) }
        })
    }

    fn try_attempt(&self, case: &Case, folder: &Path) -> Result<Attempt, CaseError> {
        // What `{build}` stands for depends on the build steps, so these are read without it first.
        let outline = case.plan(&Folders::placeholders())?;
        let serves = |runtime: &&Runtime| case.needs_gpu() && runtime.serves(case.machine());
        let runtime = self.runtimes.iter().find(serves);
        if matches!(runtime, Some(Runtime::Nvidia)) && !nvidia::can_run(&outline) {
            return Ok(Attempt::unchecked(Status::Ignored, Some(nvidia::NO_ROCM.to_owned())));
        }
        let mut scratch = Scratch::create(folder.to_owned())?;
        let (plan, mut collected, ending) = match (runtime, &outline.workload.value) {
            (Some(runtime), _) => self.run_workload(case, &outline, runtime, &scratch)?,
            (None, Workload::Recording(paths)) => {
                let collected = Collected::from_recording(paths, &outline);
                let collected =
                    collected.map_err(|error| error.with_span(outline.workload.span))?;
                (outline, collected, None)
            }
            (None, _) => (outline, Collected::default(), None),
        };
        readings::add_rows(&plan, &scratch.stream(&kinds::STDOUT), &mut collected)?;
        collected.run_queries(&plan)?;
        let mut checks = Vec::from_iter(ending);
        checks.append(&mut collected.faults);
        if self.looks_for_bugs(&plan) {
            checks.extend(checking::checks(runtime, &scratch.findings(), case, &plan)?);
        }
        self.check_expectations(case, &plan, &collected.rows, &mut checks)?;

        let (status, reason) =
            verdict::judge(&mut checks, plan.xfail.as_ref(), self.options.strict);
        let evidence = (status == Status::Failed).then(|| {
            let evidence = match (&plan.workload.value, runtime) {
                (Workload::Recording(paths), _) => {
                    Evidence { trace: paths.first().cloned(), ..Evidence::default() }
                }
                (_, None) => Evidence::default(),
                (_, Some(_)) => keep_output(&mut scratch),
            };
            Evidence { notes: collected.notes, ..evidence }
        });
        Ok(Attempt { status, reason, span: None, checks, evidence })
    }

    /// Whether the software GPU's checking mode is asked for.
    fn looks_for_bugs(&self, plan: &Plan) -> bool {
        self.options.check || plan.check.is_some()
    }

    /// Adds to the `checks` of the run itself. Only a sound run gives a baseline.
    fn check_expectations(
        &self,
        case: &Case,
        plan: &Plan,
        rows: &Rows,
        checks: &mut Vec<Check>,
    ) -> Result<(), CaseError> {
        if !self.options.save_baseline {
            let is_needed = plan.expect.iter().any(Expectation::uses_baseline);
            let figures = if is_needed { baselines::load(case)? } else { Figures::new() };
            checks.extend(check(&plan.expect, rows, &mut Baseline::Compare(&figures)));
            return Ok(());
        }
        let ended_well = checks.iter().all(|check| check.outcome.failure().is_none());
        let mut figures = Figures::new();
        checks.extend(check(&plan.expect, rows, &mut Baseline::Save(&mut figures)));
        let trace_is_sound = checks.iter().all(|check| check.span.is_some());
        if ended_well && trace_is_sound && !figures.is_empty() {
            baselines::save(case, figures)?;
        }
        Ok(())
    }

    fn run_workload(
        &self,
        case: &Case,
        outline: &Plan,
        runtime: &Runtime,
        scratch: &Scratch,
    ) -> Result<(Plan, Collected, Option<Check>), CaseError> {
        let build = match (&self.options.build_dir, runtime) {
            (Some(given), _) => given.clone(),
            (None, Runtime::Rocm(launcher)) => Builder::build_folder(case, outline, launcher)?,
            (None, Runtime::Nvidia) => scratch.temporary(),
        };
        let folders = Folders { build, out: scratch.out() };
        let mut plan = case.plan(&folders)?;
        if self.options.build_dir.is_some() {
            plan.build.clear();
        }
        let need = if case.uses_every_gpu() && case.machine().gpus > 1 {
            Need::All
        } else if plan.expect.iter().any(Expectation::reads_time)
            || readings::thread_trace(&plan)?.is_some()
        {
            Need::OneAlone
        } else {
            Need::One
        };
        if let Some(default) = &self.options.launcher {
            plan.launcher.get_or_insert_with(|| default.0.clone());
        }
        let checked = match runtime {
            Runtime::Rocm(launcher) if self.looks_for_bugs(&plan) && runtime.is_simulated() => {
                Some(Runtime::Rocm(Box::new(checking::prepare(launcher, &scratch.findings())?)))
            }
            _ => None,
        };
        let runtime = checked.as_ref().unwrap_or(runtime);
        let words = self.builder.program(case, &plan, &folders, runtime)?;

        let cards = runtime.cards();
        let lease = Pool::of_this_machine().take(&cards, need, || self.supervisor.is_interrupted());
        let lease = lease.doing(|| "reserve a card".to_owned())?;
        let restricted = lease.card.map(|card| runtime.restricted_to(card));
        let resized = restricted.or_else(|| runtime.grown_to(case.machine()));
        let runtime = resized.as_ref().unwrap_or(runtime);
        let (collected, ending) =
            Job { words, plan: &plan, scratch, runtime, supervisor: &self.supervisor }.run()?;
        Ok((plan, collected, ending))
    }

    fn result(&self, case: &Case, attempt: Attempt, attempts: u32, began: Instant) -> CaseResult {
        let place = |span: Option<Span>| {
            let (line, text) = case.source().line(span.unwrap_or(case.span()));
            Place { line, text: text.trim().to_owned() }
        };
        let located = |Check { span, expected, outcome }| CheckResult {
            place: place(span),
            expected,
            outcome,
        };
        let machine = case.machine();
        CaseResult {
            name: case.name().to_owned(),
            test: case.name_without_arch().to_owned(),
            device: case.needs_gpu().then(|| Device {
                backend: machine.backend.clone(),
                arch: machine.arch.clone(),
                gpu: machine.gpu.clone(),
                simulated: machine.backend == rocspec_launch::Backend::Sim.name(),
            }),
            manifest: case.source().path.clone(),
            place: place(attempt.span),
            status: attempt.status,
            reason: attempt.reason,
            seconds: began.elapsed().as_secs_f64(),
            attempts,
            checks: attempt.checks.into_iter().map(located).collect(),
            evidence: attempt.evidence,
            rerun: rerun::command(&self.options, case),
        }
    }
}

fn keep_output(scratch: &mut Scratch) -> Evidence {
    scratch.keep();
    Evidence {
        stdout: tail(&scratch.stream(&kinds::STDOUT)),
        stderr: tail(&scratch.stream(&kinds::STDERR)),
        notes: Vec::new(),
        folder: Some(scratch.path().to_owned()),
        trace: Some(scratch.trace()).filter(|trace| trace.exists()),
    }
}
