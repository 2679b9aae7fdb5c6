//! One case, from its plan to its checks.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use rocspec_check::{Baseline, Check, Failure, Figures, Outcome};
use rocspec_launch::Launcher;
use rocspec_manifest::{Case, Exit, Folders, Language, Plan, Workload};
use rocspec_profiler::Session;
use rocspec_trace::rows::{Kind, Rows, Value, kinds};
use rocspec_trace::{Domain, Source};

use crate::error::{CaseError, Doing};
use crate::prepare::Builder;
use crate::process::{Ended, Stop, Supervisor};
use crate::result::{CaseResult, Evidence, Tail, Verdict};

/// The most output of one stream that is turned into rows.
const MAX_OUTPUT_BYTES: u64 = 1 << 30;

/// What the cases of a run share.
pub(crate) struct Executor {
    pub launchers: Vec<Launcher>,
    pub supervisor: Arc<Supervisor>,
    pub builder: Builder,
}

/// The folder of one case. It is kept only if the case fails.
struct Scratch(PathBuf);

impl Scratch {
    fn create(path: PathBuf) -> Result<Self, CaseError> {
        let scratch = Self(path);
        for folder in [&scratch.0, &scratch.out(), &scratch.temporary()] {
            fs::create_dir(folder).doing(|| format!("create {}", folder.display()))?;
        }
        Ok(scratch)
    }

    fn out(&self) -> PathBuf {
        self.0.join("out")
    }

    fn temporary(&self) -> PathBuf {
        self.0.join("tmp")
    }

    fn trace(&self) -> PathBuf {
        self.0.join("trace")
    }

    fn stream(&self, kind: &Kind) -> PathBuf {
        self.0.join(kind.name)
    }
}

impl Executor {
    /// Runs `case` in the folder `scratch`, which does not exist yet.
    pub(crate) fn run(&self, case: &Case, scratch: PathBuf) -> CaseResult {
        if self.supervisor.is_interrupted() {
            return CaseResult::unchecked(case, Verdict::Interrupted);
        }
        let result =
            Scratch::create(scratch.clone()).and_then(|scratch| self.run_in(case, &scratch));
        let result = result.unwrap_or_else(|error| {
            let was_cut_short = self.supervisor.is_interrupted();
            CaseResult::unchecked(
                case,
                if was_cut_short { Verdict::Interrupted } else { Verdict::Error(error) },
            )
        });
        // What cannot be removed is left to whatever cleans the temporary folder.
        let _ = fs::remove_dir_all(match result.evidence {
            Some(_) => Scratch(scratch).temporary(),
            None => scratch,
        });
        result
    }

    fn run_in(&self, case: &Case, scratch: &Scratch) -> Result<CaseResult, CaseError> {
        let launcher = (self.launchers.iter())
            .find(|launcher| launcher.target().arch == case.machine().arch)
            .expect("cases are expanded for the targets of the launchers");
        let folders = Folders { build: Builder::build_folder(case, launcher)?, out: scratch.out() };
        let plan = case.plan(&folders)?;
        let words = self.builder.program(case, &plan, &folders, launcher)?;
        let mut command = command(&words, &plan, scratch, launcher)?;

        let kinds = plan.kinds();
        let domains = Domain::for_kinds(kinds.iter().copied());
        let session =
            (!domains.is_empty()).then(|| Session::create(launcher, &scratch.trace(), domains));
        let session = session.transpose()?;
        session.iter().for_each(|session| session.prepare(&mut command));
        let ended =
            self.supervisor.run(&mut command, Some(plan.timeout.value)).map_err(|cause| {
                CaseError::at(
                    plan.workload.span,
                    format!("cannot run `{}`: {cause}", words[0].display()),
                )
            })?;
        if ended.stop == Some(Stop::Interrupted) {
            return Ok(CaseResult::unchecked(case, Verdict::Interrupted));
        }

        let trace = session.map(|session| session.finish(ended.status)).transpose()?;
        let mut rows = trace.as_ref().map(|trace| rocspec_trace::to_rows(trace)).transpose()?.unwrap_or_default();
        rows.simulated = launcher.target().is_simulated();
        for kind in [&kinds::STDOUT, &kinds::STDERR].into_iter().filter(|kind| kinds.contains(kind))
        {
            add_lines(&mut rows, kind, &scratch.stream(kind))?;
        }
        let mut checks = Vec::from_iter(wrong_ending(&plan, &ended));
        checks.extend(rocspec_check::check(
            &plan.expect,
            &rows,
            &mut Baseline::Compare(&Figures::new()),
        ));

        let mut result = CaseResult::judge(case, checks, plan.xfail.as_ref());
        if matches!(result.verdict, Verdict::Failed) {
            let problems = trace.iter().flat_map(|trace| trace.metadata().problems());
            result.evidence = Some(Evidence {
                stdout: Tail::of(&scratch.stream(&kinds::STDOUT)),
                stderr: Tail::of(&scratch.stream(&kinds::STDERR)),
                notes: problems.map(|problem| problem.to_string()).collect(),
                folder: scratch.0.clone(),
                trace: trace.is_some().then(|| scratch.trace()),
            });
        }
        Ok(result)
    }
}

fn command(
    words: &[OsString],
    plan: &Plan,
    scratch: &Scratch,
    launcher: &Launcher,
) -> Result<Command, CaseError> {
    // The test's own variables come last, so that they win.
    let own = plan.env.iter().map(|(name, value)| (name.as_str(), OsString::from(value)));
    let variables = [("TMPDIR", scratch.temporary().into())].into_iter().chain(own);
    let mut command = launcher.command_with_env(&words[0], variables);
    let is_openmp =
        matches!(plan.workload.value, Workload::Compiled { language: Language::OpenMp, .. });
    if is_openmp && !plan.env.iter().any(|(name, _)| name == "OMP_TARGET_OFFLOAD") {
        rocspec_launch::require_offload(&mut command);
    }
    fs::metadata(&plan.cwd).doing(|| format!("enter {}", plan.cwd.display()))?;
    // Files, since a descendant that lives on would keep a pipe open.
    let create = |kind| {
        File::create(scratch.stream(kind)).doing(|| format!("write to {}", scratch.0.display()))
    };
    command.args(&words[1..]).args(&plan.args).current_dir(&plan.cwd);
    command.stdin(Stdio::null()).stdout(create(&kinds::STDOUT)?).stderr(create(&kinds::STDERR)?);
    Ok(command)
}

/// The failed check, if the workload did not end as stated.
fn wrong_ending(plan: &Plan, ended: &Ended) -> Option<Check> {
    let exit = Exit::from(ended.status);
    let (span, expected, found) = if ended.stop == Some(Stop::TimedOut) {
        let limit = plan.timeout.value;
        (
            plan.timeout.span,
            format!("an end within {limit:?}"),
            format!("that it timed out after {limit:?}"),
        )
    } else if exit != plan.exit.value {
        (plan.exit.span, plan.exit.value.to_string(), exit.to_string())
    } else {
        return None;
    };
    Some(Check { span: Some(span), expected, outcome: Outcome::Failed(Failure::new(found)) })
}

fn add_lines(rows: &mut Rows, kind: &'static Kind, path: &Path) -> Result<(), CaseError> {
    let reading = || format!("read {}", path.display());
    let mut reader = BufReader::new(File::open(path).doing(reading)?.take(MAX_OUTPUT_BYTES));
    rows.table_mut(kind);
    for (id, line) in (1..).zip(reader.by_ref().split(b'\n')) {
        let line = line.doing(reading)?;
        let text =
            rows.texts.intern(&String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line)));
        rows.table_mut(kind).push([Value::Text(text), Value::Int(id)]);
    }
    if reader.get_ref().limit() == 0 {
        let message = format!("{} is past the limit of {} GiB", kind.name, MAX_OUTPUT_BYTES >> 30);
        return Err(CaseError { span: None, message });
    }
    Ok(())
}
