//! Turns one expectation into checks, and decides which of them are skipped.

use rocspec_manifest::{Claim, Expectation, Glob, RowExpectation, Spanned};
use rocspec_trace::rows::{Kind, Rows};

use crate::groups::{Groups, group_name, may_be_empty};
use crate::select::Selected;
use crate::{Baseline, Check, Failure, Outcome};

const SIMULATED: &str = "time on the software GPU is simulated";

pub(crate) fn check(
    expectation: &Expectation,
    rows: &Rows,
    baseline: &mut Baseline<'_>,
) -> Vec<Check> {
    match expectation {
        Expectation::Rows(expectation) => {
            let mut checks = check_rows(expectation, rows, baseline);
            for check in &mut checks {
                if let Outcome::Failed(failure) = &mut check.outcome {
                    crate::timeline::illustrate(failure, Some(expectation), rows);
                }
            }
            checks
        }
        Expectation::Any(alternatives) => vec![check_any(alternatives, rows, baseline)],
    }
}

fn check_any(any: &Spanned<Vec<Expectation>>, rows: &Rows, baseline: &mut Baseline<'_>) -> Check {
    let mut details = Vec::new();
    let mut timeline = None;
    let mut verdicts = Vec::new();
    let mut expected = Vec::new();
    for alternative in &any.value {
        let checks = check(alternative, rows, baseline);
        let failed_before = details.len();
        let mut verdict = Outcome::Held;
        for check in &checks {
            match &check.outcome {
                Outcome::Failed(failure) => {
                    details.push(format!("{}: found {}", check.expected, failure.found));
                    timeline = timeline.or_else(|| failure.timeline.clone());
                }
                skipped @ Outcome::Skipped(_) => verdict = skipped.clone(),
                Outcome::Held => {}
            }
        }
        verdicts.extend((details.len() == failed_before).then_some(verdict));
        let parts: Vec<_> = checks.into_iter().map(|check| check.expected).collect();
        expected.push(format!("({})", parts.join(" and ")));
    }
    let outcome = if verdicts.contains(&Outcome::Held) {
        Outcome::Held
    } else {
        let failure =
            Failure { timeline, ..Failure::with_details("that no alternative holds", details) };
        verdicts.pop().unwrap_or(Outcome::Failed(failure))
    };
    Check { span: Some(any.span), expected: expected.join(" or "), outcome }
}

fn check_rows(
    expectation: &RowExpectation,
    rows: &Rows,
    baseline: &mut Baseline<'_>,
) -> Vec<Check> {
    let selection = &expectation.selection;
    let found_rows = |outcome| {
        let wanted = expectation
            .count()
            .map_or("at least one row".to_owned(), |count| format!("count {count}"));
        vec![Check {
            span: Some(selection.span),
            expected: format!("{selection}: {wanted}"),
            outcome,
        }]
    };
    let untimed = why_untimed(expectation, rows);
    // A misspelt name fails even where the rest cannot be checked.
    let groups = if let Some(reason) = why_unavailable(expectation, rows) {
        Err(reason.to_owned())
    } else if let Some(reason) = untimed.filter(|_| expectation.selection_reads_time()) {
        match Selected::by_name(selection, rows, may_be_empty(expectation)) {
            Err(failure) if selection.query.is_none() => {
                return found_rows(Outcome::Failed(failure));
            }
            _ => Err(reason.to_owned()),
        }
    } else {
        match Groups::new(expectation, rows, untimed.is_some()) {
            Ok(groups) => Ok(groups),
            Err(failure) => return found_rows(Outcome::Failed(failure)),
        }
    };
    let with_groups = |run: &mut dyn FnMut(&Groups<'_>) -> Outcome| match &groups {
        Ok(groups) => run(groups),
        Err(reason) => Outcome::Skipped(reason.clone()),
    };

    let mut checks = Vec::new();
    if let Some(per) = &expectation.per {
        checks.push(Check {
            span: Some(per.span),
            expected: format!(
                "{selection}: groups by {} {}",
                group_name(per.value.group),
                per.value.count
            ),
            outcome: with_groups(&mut |groups| outcome(groups.check_count(&per.value, baseline))),
        });
    }
    for assertion in &expectation.assertions {
        let claim = &assertion.value;
        checks.push(Check {
            span: Some(assertion.span),
            expected: describe(expectation, claim),
            outcome: with_groups(&mut |groups| {
                if let Some(reason) = untimed.filter(|_| expectation.claim_reads_time(claim)) {
                    return skip_claim(claim, rows, reason);
                }
                outcome(groups.check_claim(claim, baseline))
            }),
        });
    }
    if checks.is_empty() { found_rows(with_groups(&mut |_| Outcome::Held)) } else { checks }
}

/// The first reason that `why` gives for a kind of row that the expectation reads.
fn first_reason<'a>(
    expectation: &RowExpectation,
    why: impl Fn(&Kind) -> Option<&'a str>,
) -> Option<&'a str> {
    let mut reason = None;
    expectation.visit_selections(&mut |selection| {
        reason = reason.or_else(|| selection.sources().into_iter().find_map(&why));
    });
    reason
}

/// Why the run cannot supply rows that the expectation reads.
fn why_unavailable<'a>(expectation: &RowExpectation, rows: &'a Rows) -> Option<&'a str> {
    let mut reason = first_reason(expectation, |kind| rows.why_unavailable(kind));
    expectation.visit_selections(&mut |selection| {
        let why = |name: &Glob| rows.why_name_unavailable(selection.kind, name.as_str());
        reason = reason.or_else(|| selection.names.iter().find_map(why));
    });
    reason
}

/// Why the times that the expectation may read say nothing about a card.
fn why_untimed<'a>(expectation: &RowExpectation, rows: &'a Rows) -> Option<&'a str> {
    let unmeasured = first_reason(expectation, |kind| rows.why_unmeasured(kind));
    unmeasured.or(rows.simulated.then_some(SIMULATED))
}

fn skip_claim(claim: &Claim, rows: &Rows, reason: &str) -> Outcome {
    let mut outcome = Outcome::Skipped(reason.to_owned());
    if let Claim::Each(filter) = claim {
        filter.visit_targets(&mut |target| {
            if let Err(failure) = Selected::by_name(target, rows, false) {
                outcome = Outcome::Failed(failure);
            }
        });
    }
    outcome
}

fn outcome(result: Result<(), Failure>) -> Outcome {
    result.map_or_else(Outcome::Failed, |()| Outcome::Held)
}

fn describe(expectation: &RowExpectation, claim: &Claim) -> String {
    let mut text = format!("{}: {claim}", expectation.selection);
    if let (Some(target), Claim::Count(_) | Claim::Aggregate { .. }) =
        (&expectation.ratio_to, claim)
    {
        text += &format!(", as a ratio to ({target})");
    }
    if let Some(per) = &expectation.per {
        text += &format!(", for each {}", group_name(per.value.group));
    }
    text
}
