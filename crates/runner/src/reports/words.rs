//! What every report says in the same words.

use std::collections::BTreeMap;

use rocspec_check::Failure;

use crate::results::{CaseResult, CheckResult, Results, Status};

pub(super) fn word(status: Status) -> &'static str {
    match status {
        Status::Passed => "passed",
        Status::Partial => "partial",
        Status::Flaky => "flaky",
        Status::FailedAsExpected => "failed as expected",
        Status::Ignored => "ignored",
        Status::Failed => "failed",
        Status::Error => "in error",
        Status::Interrupted => "interrupted",
    }
}

/// How many cases have each status.
pub(super) fn tally<'a>(
    cases: impl IntoIterator<Item = &'a CaseResult>,
) -> BTreeMap<Status, usize> {
    let mut counts = BTreeMap::new();
    cases.into_iter().for_each(|case| *counts.entry(case.status).or_default() += 1);
    counts
}

/// Such as `rocspec, shard 1/2: 1 failed, 8 passed`.
pub(super) fn headline(results: &Results) -> String {
    let counts = tally(&results.cases).into_iter().rev();
    let counts: Vec<_> =
        counts.map(|(status, count)| format!("{count} {}", word(status))).collect();
    let counts = if counts.is_empty() { "no case".to_owned() } else { counts.join(", ") };
    let shard = results.run.shard.map(|shard| format!(", shard {shard}"));
    format!("rocspec{}: {counts}", shard.unwrap_or_default())
}

/// Such as `gfx942` and `software GPU`.
pub(super) fn device(case: &CaseResult) -> (&str, &str) {
    case.device.as_ref().map_or(("no GPU", "stored data"), |device| {
        (&device.arch, if device.simulated { "software GPU" } else { &device.gpu })
    })
}

/// Sorts what needs attention first.
pub(super) fn urgency(status: Status) -> u8 {
    match status {
        Status::Failed | Status::Error => 0,
        Status::Flaky => 1,
        Status::Interrupted => 2,
        _ => 3,
    }
}

pub(super) fn failures(case: &CaseResult) -> impl Iterator<Item = (&CheckResult, &Failure)> {
    case.checks.iter().filter_map(|check| Some((check, check.outcome.failure()?)))
}

pub(super) fn skips(case: &CaseResult) -> impl Iterator<Item = (&CheckResult, &str)> {
    case.checks.iter().filter_map(|check| Some((check, check.outcome.skip_reason()?)))
}

/// Why a case did not simply pass, in a sentence.
pub(super) fn cause(case: &CaseResult) -> String {
    let failure = failures(case).next();
    let failure =
        failure.map(|(check, why)| format!("expected {}; found {}", check.expected, why.found));
    let reason = case.reason.clone();
    let first = if case.status == Status::Failed { failure.or(reason) } else { reason.or(failure) };
    let skip = || skips(case).next().map(|(_, reason)| reason.to_owned());
    first.or_else(skip).unwrap_or_else(|| word(case.status).to_owned())
}
