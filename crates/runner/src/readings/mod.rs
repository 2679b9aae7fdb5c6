//! The instruments that read a program's output or stored data: where each finds its input.

mod instructions;
mod json;
mod solutions;

use std::path::{Component, Path, PathBuf};

use rocspec_latency::Request;
use rocspec_manifest::{Exit, Instrument, Plan, Reading, Workload};

use crate::collect::Collected;
use crate::error::CaseError;

/// What an instrument reads.
enum Input {
    /// A file that is there before the test.
    Stored(PathBuf),
    /// A file that the workload was to write.
    Written(PathBuf),
    /// Whatever the instrument takes from a run of the workload.
    Run,
    /// The JSON that the instrument's own command printed.
    OwnReport,
}

impl Input {
    /// `path` is the one among the arguments of `reading`.
    fn of(reading: &Reading, plan: &Plan, path: Option<&Path>) -> Result<Self, CaseError> {
        let key = reading.instrument.key();
        let is_fresh = |path: &Path| {
            let below = path.strip_prefix(&reading.out);
            below.is_ok_and(|rest| rest.components().all(|part| part != Component::ParentDir))
        };
        match (&plan.workload.value, path) {
            (Workload::Instrument(own), _) if *own == reading.instrument => Ok(Self::OwnReport),
            (Workload::Readings, Some(path)) => Ok(Self::Stored(reading.folder.join(path))),
            (Workload::Readings, None) => {
                Err(CaseError::new(format!("with no workload, `{key}` must name a file to read")))
            }
            (_, Some(path)) if is_fresh(path) => Ok(Self::Written(path.to_owned())),
            (_, Some(path)) => Err(CaseError::new(format!(
                "beside a workload, `{key}` reads only a path under `{{out}}`, so that it cannot \
                 be stale; {} is not one",
                path.display()
            ))),
            (_, None) => Ok(Self::Run),
        }
    }
}

/// Finds what is wrong with the arguments, and gives the files that must be there before the test.
pub(crate) fn inspect(reading: &Reading, plan: &Plan) -> Result<Vec<PathBuf>, CaseError> {
    match reading.instrument {
        Instrument::Perf => solutions::inspect(reading, plan),
        Instrument::Latency => instructions::inspect(reading, plan),
    }
}

/// Adds the rows of each instrument. `stdout` holds that of the workload, if there was one.
pub(crate) fn add_rows(
    plan: &Plan,
    stdout: &Path,
    collected: &mut Collected,
) -> Result<(), CaseError> {
    plan.readings.iter().try_for_each(|reading| {
        let added = match reading.instrument {
            Instrument::Perf => solutions::add_rows(reading, plan, stdout, collected),
            Instrument::Latency => instructions::add_rows(reading, plan, collected),
        };
        added.map_err(|error| error.with_span(reading.span))
    })
}

/// The arguments of `latency`, if the workload is to run under a thread trace.
pub(crate) fn thread_trace(plan: &Plan) -> Result<Option<Request>, CaseError> {
    let reading = plan.readings.iter().find(|one| one.instrument == Instrument::Latency);
    reading.map_or(Ok(None), |reading| instructions::of_run(reading, plan))
}

/// The arguments of `rocspec` for a test whose workload is the instrument itself.
pub(crate) fn command(instrument: Instrument, plan: &Plan) -> impl Iterator<Item = &str> {
    let own = plan.readings.iter().filter(move |reading| reading.instrument == instrument);
    let args = own.flat_map(|reading| &reading.args).map(String::as_str);
    [instrument.key(), "--format=json"].into_iter().chain(args)
}

/// An instrument exits with 1 when it dislikes a result, but in a test the expectations judge those.
pub(crate) fn gave_a_verdict(plan: &Plan, exit: Exit) -> bool {
    matches!(plan.workload.value, Workload::Instrument(_)) && exit == Exit::Code(1)
}

/// Whether the instrument's own command refused its input, which is an error and no failure.
pub(crate) fn refused_input(plan: &Plan, exit: Exit) -> bool {
    matches!(plan.workload.value, Workload::Instrument(_)) && exit == Exit::Code(2)
}

fn parse<Arguments: clap::Parser>(reading: &Reading) -> Result<Arguments, CaseError> {
    let command = Arguments::command().disable_help_flag(true);
    let matches = command.try_get_matches_from(&reading.args);
    matches.and_then(|matches| Arguments::from_arg_matches(&matches)).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        CaseError::new(format!("`{}`: {cause}", reading.instrument.key()))
    })
}
