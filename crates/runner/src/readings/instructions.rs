//! `instruction` rows, from a capture, from a thread trace of the workload, or from its code alone.

use std::path::{Path, PathBuf};

use rocspec_check::{Check, Failure, Outcome};
use rocspec_latency::launched::{self, Predicted};
use rocspec_latency::model::Model;
use rocspec_latency::record::Recording;
use rocspec_latency::report::{Instruction, Report};
use rocspec_latency::{Request, capture};
use rocspec_manifest::{Plan, Reading};
use rocspec_profiler::launched::Launched;
use rocspec_trace::names::KernelName;
use rocspec_trace::rows::kinds::INSTRUCTION;
use serde_json::Value as Json;

use super::{Input, json};
use crate::collect::Collected;
use crate::error::CaseError;
use crate::thread_trace::Observed;

/// How many lines of two lists that differ a failure shows.
const MOST_DIFFERENCES: usize = 10;

fn request(reading: &Reading, plan: &Plan) -> Result<(Request, Input), CaseError> {
    let mut request: Request = super::parse(reading)?;
    request.model = request.model.map(|file| reading.folder.join(file));
    let input = Input::of(reading, plan, request.input.as_deref())?;
    Ok((request, input))
}

/// The arguments, if the rows are to come from the run of the workload itself.
pub(super) fn of_run(reading: &Reading, plan: &Plan) -> Result<Option<Request>, CaseError> {
    let (request, input) = request(reading, plan)?;
    Ok(matches!(input, Input::Run).then_some(request))
}

pub(super) fn inspect(reading: &Reading, plan: &Plan) -> Result<Vec<PathBuf>, CaseError> {
    let (request, input) = request(reading, plan)?;
    let reads_time = plan.expect.iter().any(|one| one.reads_time_outside(&INSTRUCTION));
    if matches!(input, Input::Run) && reads_time {
        return Err(CaseError::new(
            "a run that collects a thread trace has no times to check; move the time checks to a \
             test of their own",
        ));
    }
    let input = request.input.map(|path| reading.folder.join(path));
    Ok(input.into_iter().chain(request.model).collect())
}

pub(super) fn add_rows(
    reading: &Reading,
    plan: &Plan,
    collected: &mut Collected,
) -> Result<(), CaseError> {
    let (mut request, input) = request(reading, plan)?;
    request.arch = request.arch.or(collected.arch.clone());
    match (input, collected.observed.take()) {
        (Input::Written(path), _) if !path.exists() => {
            collected.notes.push(format!("the workload did not write {}", path.display()));
        }
        (Input::Stored(path) | Input::Written(path), _) => add_file(&request, &path, collected)?,
        (_, Some(Observed::Traced(recording))) => add_recording(&request, &recording, collected)?,
        (_, Some(Observed::Untraced { why, launched })) => {
            return add_predictions(&request, why, &launched, collected);
        }
        // The workload ended badly, which its own check reports.
        (_, None) => {}
    }
    collected.rows.table_mut(&INSTRUCTION);
    Ok(())
}

fn add_file(request: &Request, path: &Path, collected: &mut Collected) -> Result<(), CaseError> {
    if !capture::is_capture(path) {
        add_report(&request.report(path)?, collected)?;
        let table = collected.rows.table_mut(&INSTRUCTION);
        for field in INSTRUCTION.fields().filter(|field| field.reads_time()) {
            table.explain_missing(field.name, format!("{} is no capture", path.display()));
        }
        return Ok(());
    }
    let recording = Recording::read(path);
    match recording.gaps.iter().find(|gap| !matches!(gap, capture::Error::Empty { .. })) {
        Some(unreadable) => Err(unreadable.into()),
        None => add_recording(request, &recording, collected),
    }
}

fn add_recording(
    request: &Request,
    recording: &Recording,
    collected: &mut Collected,
) -> Result<(), CaseError> {
    match recording.judge(request)? {
        Some(report) => add_report(&report, collected)?,
        None => collected.notes.extend(recording.gaps.iter().map(ToString::to_string)),
    }
    Ok(())
}

/// The model's side of the kernels that were launched, from the programs that launched them.
fn add_predictions(
    request: &Request,
    why: String,
    launched: &Launched,
    collected: &mut Collected,
) -> Result<(), CaseError> {
    let arch = request.arch.as_deref().unwrap_or_default();
    if let Err(unknown) = Model::for_arch(arch) {
        collected.rows.mark_unavailable(&INSTRUCTION, unknown.to_string());
        return Ok(());
    }
    let Predicted { report, unread } = launched::predict(request, arch, launched)?;
    match (report, unread.first()) {
        (Some(report), _) => add_report(&report, collected)?,
        (None, Some(cause)) => {
            let reason = format!("{why}, and the model has no code to read: {cause}");
            collected.rows.mark_unavailable(&INSTRUCTION, reason);
        }
        (None, None) => {
            collected.notes.push("the workload launched no kernel".to_owned());
            collected.rows.table_mut(&INSTRUCTION);
        }
    }
    collected.notes.extend(unread);
    collected.rows.mark_unmeasured(&INSTRUCTION, why);
    Ok(())
}

fn add_report(report: &Report, collected: &mut Collected) -> Result<(), CaseError> {
    for instruction in report.executed() {
        let fields = fields(instruction, report.statistic.is_some())?;
        json::push(&INSTRUCTION, &mut collected.rows, |name| &fields[name]);
    }
    collected.notes.extend_from_slice(&report.notes);
    let mut require = |expected: &str, found: &str, details: Vec<String>| {
        if !details.is_empty() {
            let outcome = Outcome::Failed(Failure::with_details(found, details));
            collected.faults.push(Check { span: None, expected: expected.to_owned(), outcome });
        }
    };
    require("a whole capture", "a partial one", report.partial.clone());
    let differences = report.mismatch.iter().filter(|row| row.differs()).map(|row| {
        let [model, kernel] = [&row.model, &row.profiler].map(|it| it.as_deref().unwrap_or("-"));
        format!("model: {model} | kernel: {kernel}")
    });
    let differences = differences.take(MOST_DIFFERENCES).collect();
    require("a model of the same instructions", "that the two lists differ", differences);
    Ok(())
}

fn fields(instruction: &Instruction, is_measured: bool) -> Result<Json, CaseError> {
    let mut fields = serde_json::to_value(instruction)?;
    fields["name"] = fields["text"].clone();
    fields["abs_delta"] = instruction.abs_delta().into();
    fields["kernel"] = instruction.kernel.as_deref().map(|name| KernelName::new(name).full).into();
    if !is_measured {
        fields["surprise"] = Json::Null;
    } else if instruction.likely_cause.is_none() {
        // A missing value would fail every condition, and so none could pick rows by their cause.
        fields["likely_cause"] = "none".into();
    }
    Ok(fields)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_fields_are_those_of_the_json() {
        let json = fields(&Instruction::default(), true).unwrap();
        let expected = json.as_object().unwrap().keys().map(String::as_str).chain(["id"]);
        let described = INSTRUCTION.fields().map(|field| field.name);
        assert_eq!(BTreeSet::from_iter(described), BTreeSet::from_iter(expected));
    }
}
