//! A whole run: loads the cases, hands them to libtest-mimic, and concludes.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use libtest_mimic::{Completion, FormatSetting, Trial};
use rocspec_launch::{Launcher, Target};
use rocspec_manifest::{Case, Folders, LoadError, Machine};

use crate::error::Doing;
use crate::execute::Executor;
use crate::prepare::Builder;
use crate::process::Supervisor;
use crate::report::{Caveats, Explanation};
use crate::result::{CaseResult, Verdict};
use crate::{Error, Options, collect};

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

/// Runs or lists the cases that `options` select, and prints what comes of them.
pub fn run(options: &Options) -> Result<Conclusion, Error> {
    let libtest = &options.libtest;
    let targets = Target::resolve(options.backend, &options.archs)?;
    let machines: Vec<_> = targets.iter().map(|target| Arc::new(machine(target))).collect();
    let is_selected = |case: &Case| !libtest.is_filtered_out(&listing(case));
    let cases = rocspec_manifest::load(&options.manifests, &machines, is_selected)?;
    if libtest.list {
        let _ = libtest_mimic::run(libtest, cases.iter().map(listing).collect());
        return Ok(Conclusion::Held);
    }
    if !cases.iter().any(is_selected) {
        return Err(Error::NothingSelected { total: cases.len() });
    }
    if let Some(path) = &libtest.logfile {
        std::fs::File::create(path).doing(|| format!("write {path}"))?;
    }

    let selected: Vec<_> = cases.iter().filter(|case| is_selected(case)).collect();
    selected.iter().try_for_each(|case| check_trace_flags(case))?;
    let needed = targets.iter().filter(|_| selected.iter().any(|case| case.needs_gpu()));
    let launchers = needed.map(Launcher::new).collect::<Result<Vec<_>, _>>()?;
    let folder = run_folder()?;
    let supervisor = Supervisor::start();
    let on_signal = Arc::clone(&supervisor);
    ctrlc::set_handler(move || on_signal.interrupt())
        .map_err(std::io::Error::other)
        .doing(|| "handle Ctrl-C".to_owned())?;
    let builder = Builder::new(Arc::clone(&supervisor));
    let executor = Executor { launchers, supervisor: Arc::clone(&supervisor), builder };

    let results = run_trials(cases, executor, options, &folder);
    supervisor.sweep();
    // It is empty, and so goes, unless a case that failed keeps its folder there.
    let _ = std::fs::remove_dir(&folder);
    if libtest.format == Some(FormatSetting::Json) {
        eprint!("{}", Caveats(&results));
    } else {
        print!("{}", Caveats(&results));
    }
    Ok(results.iter().map(|result| conclusion(&result.verdict)).max().unwrap_or(Conclusion::Held))
}

fn machine(target: &Target) -> Machine {
    let Target { backend, arch, gpu, gpus, wave, .. } = target.clone();
    Machine { backend: backend.name().to_owned(), arch, gpu, gpus, wave }
}

/// A trial that is only listed or matched against the filters.
fn listing(case: &Case) -> Trial {
    Trial::ignorable_test(case.name(), || Ok(Completion::ignored()))
        .with_ignored_flag(case.skip_reason().is_some())
}

/// The manifest crate cannot tell whether the flags of `trace` are right.
fn check_trace_flags(case: &Case) -> Result<(), LoadError> {
    if case.skip_reason().is_some() {
        return Ok(());
    }
    let options = collect::options(&case.plan(&Folders::placeholders())?);
    options
        .map(drop)
        .map_err(|error| case.error(error.span.unwrap_or(case.span()), &error.message).into())
}

fn run_folder() -> Result<PathBuf, Error> {
    let within = |parent: PathBuf| tempfile::Builder::new().prefix("rocspec-").tempdir_in(parent);
    let folder = within(std::env::temp_dir()).or_else(|_| within("/tmp".into()));
    Ok(folder
        .doing(|| "create a folder for the run; set TMPDIR to one that can be written".to_owned())?
        .keep())
}

/// The results, in the order of the cases.
fn run_trials(
    cases: Vec<Case>,
    executor: Executor,
    options: &Options,
    folder: &std::path::Path,
) -> Vec<CaseResult> {
    let libtest = &options.libtest;
    let runs_skipped = libtest.ignored || libtest.include_ignored;
    let shared = Arc::new((executor, options.clone()));
    let (sender, receiver) = mpsc::channel();
    let trials = cases.into_iter().enumerate().map(|(index, case)| {
        let (shared, sender, scratch) =
            (Arc::clone(&shared), sender.clone(), folder.join(index.to_string()));
        // A skip is decided inside the trial, since only then does libtest show its reason.
        let is_flagged = runs_skipped && case.skip_reason().is_some();
        let trial = Trial::ignorable_test(case.name().to_owned(), move || {
            let (executor, options) = &*shared;
            let result = match case.skip_reason().filter(|_| !runs_skipped) {
                Some(reason) => CaseResult::unchecked(&case, Verdict::Ignored(reason.to_owned())),
                None => executor.run(&case, scratch),
            };
            let completion = match &result.verdict {
                Verdict::Passed | Verdict::Partial | Verdict::FailedAsExpected(_) => {
                    Ok(Completion::Completed)
                }
                Verdict::Ignored(reason) => Ok(Completion::ignored_with(reason)),
                Verdict::Interrupted => Ok(Completion::ignored_with("interrupted")),
                Verdict::Failed | Verdict::Error(_) => {
                    Err(Explanation { result: &result, options }.into())
                }
            };
            sender.send((index, result))?;
            completion
        });
        trial.with_ignored_flag(is_flagged)
    });
    let summary = libtest_mimic::run(libtest, trials.collect());
    let mut results: Vec<_> = receiver.try_iter().collect();
    // A trial that panicked sent no result, and must not go by as if it had held.
    let explained = results
        .iter()
        .filter(|(_, result)| matches!(result.verdict, Verdict::Failed | Verdict::Error(_)));
    assert_eq!(explained.count() as u64, summary.num_failed, "a case ended without a result");
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

fn conclusion(verdict: &Verdict) -> Conclusion {
    match verdict {
        Verdict::Failed => Conclusion::Failed,
        Verdict::Error(_) => Conclusion::Error,
        Verdict::Interrupted => Conclusion::Interrupted,
        _ => Conclusion::Held,
    }
}
