//! Finds the errors of manifests without running anything.

use std::path::{Path, PathBuf};

use rocspec_manifest::{Plan, Span, Workload};

use crate::{Error, Suite, collect, readings};

/// Reads every case of `suite` in full, and returns how many there are.
pub fn validate(suite: &Suite) -> Result<usize, Error> {
    let (_, machines) = suite.targets()?;
    let inspect = |plan: &Plan| [wrong_arguments(plan), missing_files(plan)].concat();
    Ok(rocspec_manifest::load(&suite.paths(), &machines, |_| true, inspect)?.len())
}

/// The reader of manifests knows the flags of neither the profiler nor the other instruments.
pub(crate) fn wrong_arguments(plan: &Plan) -> Vec<(Span, String)> {
    let of_trace = plan.trace.as_ref().and_then(|_| collect::options(plan).err());
    let of_readings = plan.readings.iter().filter_map(|reading| {
        Some(readings::inspect(reading, plan).err()?.with_span(reading.span))
    });
    let errors = of_trace.into_iter().chain(of_readings);
    errors.map(|error| (error.span.unwrap_or(plan.workload.span), error.message)).collect()
}

fn missing_files(plan: &Plan) -> Vec<(Span, String)> {
    let files = match &plan.workload.value {
        // A build step may make them.
        _ if !plan.build.is_empty() => &[],
        Workload::Compiled { sources, .. } => &sources[..],
        Workload::Python(script) => std::slice::from_ref(script),
        Workload::Recording(paths) => return unreadable_recording(paths, plan.workload.span),
        Workload::Readings | Workload::Instrument(_) => {
            let inputs = |reading| readings::inspect(reading, plan).unwrap_or_default();
            &plan.readings.iter().flat_map(inputs).collect::<Vec<_>>()[..]
        }
        Workload::Cargo(_) | Workload::Command(_) | Workload::BuiltInBenchmarks => &[],
    };
    let problem =
        |file: &Path| Some(format!("cannot read {}: {}", file.display(), file.metadata().err()?));
    files.iter().filter_map(|file| Some((plan.workload.span, problem(file)?))).collect()
}

/// A path that does not exist may still be the start of the names of a trace's files.
fn unreadable_recording(paths: &[PathBuf], span: Span) -> Vec<(Span, String)> {
    let is_absent = |path: &&PathBuf| !path.exists() && rocspec_trace::open(&[path]).is_err();
    paths
        .iter()
        .filter(is_absent)
        .map(|path| (span, format!("there is no trace at {}", path.display())))
        .collect()
}
