//! The software GPU's checking mode, from outside: sets it up for a run, and reports what it found.

mod findings;
mod lines;

use std::fs;
use std::path::{self, Path};

use rocspec_check::{Check, Failure, Outcome};
use rocspec_launch::Launcher;
use rocspec_manifest::{Case, Plan};
use tempfile::TempDir;

pub use self::findings::Findings;
use crate::Error;
use crate::error::Doing;
use crate::runtime::Runtime;

/// One program that is run outside a test.
pub struct CheckedRun {
    launcher: Launcher,
    folder: TempDir,
}

impl CheckedRun {
    /// Fails unless `launcher` is for the software GPU.
    pub fn start(launcher: &Launcher) -> Result<Self, Error> {
        let folder = TempDir::with_prefix("rocspec-check-")
            .doing(|| format!("create a folder in {}", std::env::temp_dir().display()))?;
        Ok(Self { launcher: prepare(launcher, folder.path())?, folder })
    }

    /// What starts the program.
    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }

    /// What was found in the program and its descendants.
    pub fn finish(self) -> Result<Findings, Error> {
        Findings::read(self.folder.path(), &self.launcher)
    }
}

/// A launcher whose programs leave their findings in `folder`.
pub(crate) fn prepare(launcher: &Launcher, folder: &Path) -> Result<Launcher, Error> {
    let created = fs::create_dir_all(folder).and_then(|()| path::absolute(folder));
    Ok(launcher.checking(created.doing(|| format!("create {}", folder.display()))?)?)
}

/// A failed check for each report. With none, one check: skipped if nothing could be checked.
pub(crate) fn checks(
    runtime: Option<&Runtime>,
    folder: &Path,
    case: &Case,
    plan: &Plan,
) -> Result<Vec<Check>, Error> {
    let span = plan.check.unwrap_or(case.span());
    let check =
        |outcome| Check { span: Some(span), expected: "no bug in a kernel".into(), outcome };
    let findings = match runtime {
        None => Findings { reports: None },
        Some(it @ Runtime::Rocm(launcher)) if it.is_simulated() => {
            Findings::read(folder, launcher)?
        }
        Some(_) => {
            let reason = "only the software GPU has the checking mode";
            return Ok(vec![check(Outcome::Skipped(reason.into()))]);
        }
    };
    Ok(match findings.reports {
        // `--check` is for a whole suite, not all of whose tests use the GPU.
        None if plan.check.is_none() => Vec::new(),
        None => vec![check(Outcome::Skipped(findings::NO_KERNEL.into()))],
        Some(reports) if reports.is_empty() => vec![check(Outcome::Held)],
        Some(reports) => (reports.into_iter())
            .map(|it| check(Outcome::Failed(Failure::with_details(it.headline, it.details))))
            .collect(),
    })
}
