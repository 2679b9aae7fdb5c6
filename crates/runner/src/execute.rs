//! One case, from its plan to its verdict.

use std::path::PathBuf;
use std::sync::Arc;

use rocspec_check::{Baseline, Check, Figures};
use rocspec_launch::Launcher;
use rocspec_manifest::{Case, Folders, Plan, Workload};
use rocspec_trace::rows::kinds;

use crate::collect::Collected;
use crate::error::CaseError;
use crate::prepare::Builder;
use crate::process::Supervisor;
use crate::result::{CaseResult, Evidence, Tail, Verdict};
use crate::scratch::Scratch;
use crate::workload::Job;

/// What the cases of a run share.
pub(crate) struct Executor {
    /// Empty if no case runs a program.
    pub launchers: Vec<Launcher>,
    pub supervisor: Arc<Supervisor>,
    pub builder: Builder,
}

impl Executor {
    /// Runs `case` in the folder `scratch`, which does not exist yet.
    pub(crate) fn run(&self, case: &Case, scratch: PathBuf) -> CaseResult {
        if self.supervisor.is_interrupted() {
            return CaseResult::unchecked(case, Verdict::Interrupted);
        }
        self.try_run(case, scratch).unwrap_or_else(|error| {
            let was_cut_short = self.supervisor.is_interrupted();
            CaseResult::unchecked(
                case,
                if was_cut_short { Verdict::Interrupted } else { Verdict::Error(error) },
            )
        })
    }

    fn try_run(&self, case: &Case, scratch: PathBuf) -> Result<CaseResult, CaseError> {
        let mut scratch = Scratch::create(scratch)?;
        let (plan, mut collected, ending) = self.collect(case, &scratch)?;
        collected.run_queries(&plan)?;
        let mut checks = Vec::from_iter(ending);
        checks.extend(rocspec_check::check(
            &plan.expect,
            &collected.rows,
            &mut Baseline::Compare(&Figures::new()),
        ));

        let mut result = CaseResult::judge(case, checks, plan.xfail.as_ref());
        if matches!(result.verdict, Verdict::Failed) && case.needs_gpu() {
            scratch.keep();
            result.evidence = Some(Evidence {
                stdout: Tail::of(&scratch.stream(&kinds::STDOUT)),
                stderr: Tail::of(&scratch.stream(&kinds::STDERR)),
                notes: collected.notes,
                folder: scratch.path().to_owned(),
                trace: Some(scratch.trace()).filter(|trace| trace.exists()),
            });
        }
        Ok(result)
    }

    fn collect(
        &self,
        case: &Case,
        scratch: &Scratch,
    ) -> Result<(Plan, Collected, Option<Check>), CaseError> {
        let outline = case.plan(&Folders::placeholders())?;
        if let Workload::Recording(paths) = &outline.workload.value {
            let collected = Collected::from_recording(paths, &outline);
            let collected = collected.map_err(|error| error.with_span(outline.workload.span))?;
            return Ok((outline, collected, None));
        }
        let launcher = (self.launchers.iter())
            .find(|launcher| launcher.target().arch == case.machine().arch)
            .expect("cases are expanded for the targets of the launchers");
        let folders =
            Folders { build: Builder::build_folder(case, &outline, launcher)?, out: scratch.out() };
        let plan = case.plan(&folders)?;
        let words = self.builder.program(case, &plan, &folders, launcher)?;
        let (collected, ending) =
            Job { words, plan: &plan, scratch, launcher, supervisor: &self.supervisor }.run()?;
        Ok((plan, collected, ending))
    }
}
