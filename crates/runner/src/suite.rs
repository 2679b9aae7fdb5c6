//! A whole run: loads the cases, hands them to libtest-mimic, and tells the reporters what happens.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use libtest_mimic::{Arguments, Completion, FormatSetting, Trial};
use rocspec_launch::{BackendChoice, Launcher};
use rocspec_manifest::Case;

use crate::error::Doing;
use crate::execute::Executor;
use crate::prepare::Builder;
use crate::process::Supervisor;
use crate::results::{CaseResult, Conclusion, Event, Reporter, Results, Run, Status};
use crate::runtime::Runtime;
use crate::selection::{Selection, listing};
use crate::terminal::Terminal;
use crate::text::{Caveats, Explanation};
use crate::{Error, Options, validate};

/// Runs or lists the cases that `options` select, and reports what comes of them.
pub fn run(options: &Options) -> Result<Conclusion, Error> {
    let selection = Selection::new(options)?;
    let (targets, machines) = options.suite.targets()?;
    let wanted = |case: &Case| selection.wants(case);
    let mut cases = rocspec_manifest::load(
        &options.suite.paths(),
        &machines,
        wanted,
        validate::wrong_arguments,
    )?;
    let total = cases.len();
    cases.retain(wanted);
    if cases.is_empty() && !options.libtest.list {
        return Err(Error::NothingSelected { total });
    }
    let mut names = blake3::Hasher::new();
    cases.iter().for_each(|case| _ = names.update(case.name().as_bytes()).update(b"\n"));
    if let Some(shard) = selection.shard {
        cases = shard.of(cases);
    }
    if let Some(path) = &options.libtest.logfile {
        std::fs::File::create(path).doing(|| format!("write {path}"))?;
    }
    if options.libtest.list {
        let _ = libtest_mimic::run(&options.libtest, cases.iter().map(listing).collect());
        return Ok(Conclusion::Held);
    }

    let reporters = match options.libtest.format {
        Some(FormatSetting::Json) => options.outputs.reporters_off_stdout(),
        _ => options.outputs.reporters(),
    };
    let reporters = reporters.doing(|| "begin a report".to_owned())?;
    let needed = targets.iter().filter(|_| cases.iter().any(Case::needs_gpu));
    let rocm = needed.map(|target| Ok(Runtime::Rocm(Box::new(Launcher::new(target)?))));
    let nvidia = (options.suite.backend == BackendChoice::Nvidia).then_some(Ok(Runtime::Nvidia));
    let runtimes = rocm.chain(nvidia).collect::<Result<_, Error>>()?;
    let supervisor = Supervisor::of_this_process().doing(|| "handle Ctrl-C".to_owned())?;
    let builder = Builder::new(Arc::clone(&supervisor));
    let executor =
        Executor { options: options.clone(), runtimes, supervisor, builder, folder: run_folder()? };
    let run = Run {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        selection: names.finalize().to_hex()[..16].to_owned(),
        shard: selection.shard,
        case_count: cases.len(),
    };
    run_cases(cases, run, executor, reporters)
}

fn run_folder() -> Result<PathBuf, Error> {
    let within = |parent: PathBuf| tempfile::Builder::new().prefix("rocspec-").tempdir_in(parent);
    let folder = within(std::env::temp_dir()).or_else(|_| within("/tmp".into()));
    let action = || "create a folder for the run; set TMPDIR to one that can be written".to_owned();
    std::path::absolute(folder.doing(action)?.keep()).doing(action)
}

/// The one stream of events, and what has come of it so far.
struct Stream {
    reporters: Vec<Box<dyn Reporter>>,
    results: Vec<Option<CaseResult>>,
    first_error: Option<io::Error>,
}

impl Stream {
    /// A report that cannot be written stops neither the run nor the other reports.
    fn send(&mut self, event: Event<'_>) {
        for reporter in &mut self.reporters {
            self.first_error = self.first_error.take().or(reporter.event(&event).err());
        }
    }
}

fn run_cases(
    cases: Vec<Case>,
    run: Run,
    executor: Executor,
    mut reporters: Vec<Box<dyn Reporter>>,
) -> Result<Conclusion, Error> {
    let given = &executor.options.libtest;
    // The cases are chosen already.
    let mut libtest =
        Arguments { filter: None, skip: Vec::new(), ignored: false, bench: false, ..given.clone() };
    let is_pretty = !given.quiet
        && given.logfile.is_none()
        && given.format.unwrap_or_default() == FormatSetting::Pretty;
    if is_pretty {
        // libtest's own lines know of no partial or flaky case, and would tear the progress line.
        libtest.logfile = Some("/dev/null".to_owned());
        let width = cases.iter().map(|case| case.name().chars().count()).max().unwrap_or(0);
        reporters.insert(0, Box::new(Terminal::new(given.color, width.min(100))));
    }
    let began = Instant::now();
    let mut stream = Stream { reporters, results: vec![None; cases.len()], first_error: None };
    stream.send(Event::RunStarted(&run));
    let shared = Arc::new((executor, Mutex::new(stream)));
    let trials = cases.into_iter().enumerate().map(|(number, case)| {
        let shared = Arc::clone(&shared);
        Trial::ignorable_test(case.name().to_owned(), move || {
            let stream = || shared.1.lock().unwrap_or_else(PoisonError::into_inner);
            stream().send(Event::CaseStarted(case.name()));
            let result = shared.0.run(&case, number);
            let mut stream = stream();
            stream.send(Event::CaseFinished(&result));
            completion(stream.results[number].insert(result))
        })
    });
    let _ = libtest_mimic::run(&libtest, trials.collect());

    let (executor, stream) = &*shared;
    executor.supervisor.sweep();
    // It is empty, and so goes, unless a case that failed keeps its folder there.
    let _ = std::fs::remove_dir(&executor.folder);
    let mut stream = stream.lock().unwrap_or_else(PoisonError::into_inner);
    let cases = stream.results.drain(..).collect::<Option<_>>().ok_or(Error::Unfinished)?;
    let results =
        Results { schema: Results::SCHEMA, run, seconds: began.elapsed().as_secs_f64(), cases };
    if !is_pretty {
        eprint!("{}", Caveats(&results));
    }
    stream.send(Event::RunFinished(&results));
    stream
        .first_error
        .take()
        .map_or(Ok(results.conclusion()), Err)
        .doing(|| "write a report".to_owned())
}

fn completion(result: &CaseResult) -> Result<Completion, libtest_mimic::Failed> {
    match result.status {
        Status::Passed | Status::Partial | Status::Flaky | Status::FailedAsExpected => {
            Ok(Completion::Completed)
        }
        Status::Ignored => Ok(Completion::Ignored { reason: result.reason.clone() }),
        Status::Interrupted => Ok(Completion::ignored_with("interrupted")),
        Status::Failed | Status::Error => Err(Explanation(result).into()),
    }
}
