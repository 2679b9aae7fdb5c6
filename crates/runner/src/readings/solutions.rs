//! `solution` rows, from a tuning log or from the report of a sweep.

use std::fs;
use std::path::{Path, PathBuf};

use rocspec_manifest::{Plan, Reading};
use rocspec_perf::verdict::Report;
use rocspec_perf::{Request, read};
use rocspec_trace::rows::{Rows, kinds};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Input, json};
use crate::collect::Collected;
use crate::error::{CaseError, Doing};

const NEED_A_DEVICE: [&str; 6] = [
    "efficiency",
    "efficiency_at_clock",
    "roofline_efficiency",
    "roofline_gflops",
    "bound",
    "predicted_us",
];

/// What the rows need of the JSON that `rocspec perf` prints.
#[derive(Deserialize)]
struct Printed {
    simulated: bool,
    notes: Vec<String>,
    problems: Vec<PrintedProblem>,
}

#[derive(Deserialize)]
struct PrintedProblem {
    index: usize,
    problem: String,
    results: Vec<Json>,
}

fn request(reading: &Reading, plan: &Plan) -> Result<(Request, Input), CaseError> {
    let mut request: Request = super::parse(reading)?;
    // A table that comes from the environment is not relative to the manifest.
    if reading.args.iter().any(|word| word.starts_with("--devices")) {
        request.device.devices = request.device.devices.map(|table| reading.folder.join(table));
    }
    let input = Input::of(reading, plan, request.input.as_deref())?;
    Ok((request, input))
}

pub(super) fn inspect(reading: &Reading, plan: &Plan) -> Result<Vec<PathBuf>, CaseError> {
    let (request, _) = request(reading, plan)?;
    // A table of the user's may not have been written yet.
    if request.device.devices.as_deref().is_none_or(Path::exists) {
        request.device.catalogue()?;
    }
    let input = request.input.map(|path| reading.folder.join(path));
    Ok(input.into_iter().chain(request.device.devices).collect())
}

pub(super) fn add_rows(
    reading: &Reading,
    plan: &Plan,
    stdout: &Path,
    collected: &mut Collected,
) -> Result<(), CaseError> {
    collected.rows.table_mut(&kinds::SOLUTION);
    let (request, input) = request(reading, plan)?;
    let log = match &input {
        Input::OwnReport => return add_printed(stdout, collected),
        Input::Written(path) if !path.exists() => {
            collected.notes.push(format!("the workload did not write {}", path.display()));
            return Ok(());
        }
        Input::Stored(path) | Input::Written(path) => path,
        Input::Run => stdout,
    };
    match read::file(log) {
        Ok(run) => add_report(&request.judge(run)?, collected),
        Err(empty @ read::Error::NoResult { .. }) => {
            collected.notes.push(empty.to_string());
            Ok(())
        }
        Err(error) => Err(error.into()),
    }
}

fn add_report(report: &Report, collected: &mut Collected) -> Result<(), CaseError> {
    for problem in report.problems() {
        let name = problem.name();
        for result in problem.results() {
            push(problem.index(), &name, &serde_json::to_value(result)?, &mut collected.rows);
        }
    }
    finish(report.run.simulated, &report.notes, collected);
    Ok(())
}

fn add_printed(stdout: &Path, collected: &mut Collected) -> Result<(), CaseError> {
    let text = fs::read(stdout).doing(|| format!("read {}", stdout.display()))?;
    // It crashed or timed out, which the check of its exit reports.
    if text.is_empty() {
        return Ok(());
    }
    let printed: Printed = serde_json::from_slice(&text)
        .map_err(|cause| CaseError::new(format!("the sweep printed no report: {cause}")))?;
    for problem in &printed.problems {
        for result in &problem.results {
            push(problem.index, &problem.problem, result, &mut collected.rows);
        }
    }
    finish(printed.simulated, &printed.notes, collected);
    Ok(())
}

fn push(problem_index: usize, problem: &str, result: &Json, rows: &mut Rows) {
    let (problem_index, problem) = (Json::from(problem_index), Json::from(problem));
    // A missing value would fail every condition, and so none could ask for results without a flag.
    let no_flag = Json::from("none");
    json::push(&kinds::SOLUTION, rows, |field| match field {
        "name" => &result["solution"],
        "problem" => &problem,
        "problem_index" => &problem_index,
        "flag" if result["flag"].is_null() => &no_flag,
        _ => &result[field],
    });
}

fn finish(simulated: bool, notes: &[String], collected: &mut Collected) {
    collected.rows.simulated |= simulated;
    collected.notes.extend_from_slice(notes);
    // A device may be unknown, or known only in part. The notes on that name the flags to pass.
    let advice =
        Vec::from_iter(notes.iter().map(String::as_str).filter(|note| note.contains("`--")));
    if !advice.is_empty() {
        let table = collected.rows.table_mut(&kinds::SOLUTION);
        NEED_A_DEVICE.into_iter().for_each(|field| table.explain_missing(field, advice.join("; ")));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rocspec_perf::verdict::Entry;

    use super::*;

    #[test]
    fn the_fields_are_those_of_the_json() {
        let result = serde_json::to_value(Entry::default()).unwrap();
        let in_json = result.as_object().unwrap().keys().map(String::as_str);
        let expected: BTreeSet<_> = in_json.chain(["problem", "problem_index"]).collect();
        assert_eq!(BTreeSet::from_iter(kinds::SOLUTION.own.iter().map(|it| it.name)), expected);
    }
}
