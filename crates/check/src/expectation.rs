//! Turns one expectation into checks: selects, splits into groups, and decides what is skipped.

use rocspec_manifest::{
    Claim, Expectation, Glob, Group, NumberCondition, Per, RelationKind, RowExpectation, Spanned,
};
use rocspec_trace::rows::{Kind, Rows, Value};
use rustc_hash::FxHashMap;

use crate::assertion::{Part, Subject};
use crate::relation::Targets;
use crate::select::{Predicate, Selected};
use crate::view::{EXAMPLES, View, quoted};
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
    let may_be_empty = expectation.count().is_some_and(NumberCondition::allows_zero);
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
        match Selected::by_name(selection, rows, may_be_empty) {
            Err(failure) if selection.query.is_none() => {
                return found_rows(Outcome::Failed(failure));
            }
            _ => Err(reason.to_owned()),
        }
    } else {
        match Groups::new(expectation, rows, may_be_empty) {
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

fn group_name(group: Group) -> &'static str {
    match group {
        Group::Field(field) => field.name,
        Group::Inside => "range",
    }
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

/// The selected rows, split by `per`; without it, as one group.
struct Groups<'a> {
    subject: Subject<'a>,
    parts: Vec<Part>,
}

impl<'a> Groups<'a> {
    fn new(
        expectation: &'a RowExpectation,
        rows: &'a Rows,
        may_be_empty: bool,
    ) -> Result<Self, Failure> {
        let selected = Selected::new(&expectation.selection, rows, may_be_empty)?;
        let divisor = match &expectation.ratio_to {
            Some(target) if target.reads_time() && why_untimed(expectation, rows).is_some() => {
                Some(Selected::by_name(target, rows, false)?)
            }
            Some(target) => Some(Selected::target(target, rows)?),
            None => None,
        };
        let subject = Subject {
            expectation,
            rows,
            view: selected.view,
            divisor: divisor.as_ref().map(|one| one.view),
        };
        let parts = match &expectation.per {
            Some(per) => split(per.value.group, &selected, divisor.as_ref())?,
            None => {
                let divisor = divisor.map(|divisor| divisor.rows).unwrap_or_default();
                vec![Part { label: String::new(), rows: selected.rows, divisor }]
            }
        };
        Ok(Self { subject, parts })
    }

    fn check_count(&self, per: &Per, baseline: &mut Baseline<'_>) -> Result<(), Failure> {
        let figure = format!("groups by {}", group_name(per.group));
        let key = || format!("{}: {figure}", self.subject.expectation.selection);
        crate::assertion::compare(&per.count, self.parts.len() as f64, baseline, key, |stored| {
            let labels = self.parts.iter().take(EXAMPLES).map(|part| part.label.clone());
            Failure::with_details(
                format!("{} {figure}{stored}", self.parts.len()),
                labels.collect(),
            )
        })
    }

    fn check_claim(&self, claim: &'a Claim, baseline: &mut Baseline<'_>) -> Result<(), Failure> {
        let mut failures = self.subject.check(claim, &self.parts, baseline)?;
        let failed = failures.len();
        if self.subject.expectation.per.is_none() || failed == 0 {
            return failures.pop().map_or(Ok(()), |(_, failure)| Err(failure));
        }
        let (first, failure) = &mut failures[0];
        let mut whole = Failure::new(format!("{failed} of {} groups differ", self.parts.len()));
        whole.at_fault = std::mem::take(&mut failure.at_fault);
        if whole.at_fault.is_empty() {
            whole = whole.blaming(&self.subject.view, first.rows.iter().copied());
        }
        let lines = failures.into_iter().take(EXAMPLES).flat_map(|(part, failure)| {
            let details = failure.details.into_iter().take(1).map(|line| format!("  {line}"));
            [format!("{}: {}", part.label, failure.found)].into_iter().chain(details)
        });
        Err(Failure { details: lines.collect(), ..whole })
    }
}

fn split(
    group: Group,
    selected: &Selected<'_>,
    divisor: Option<&Selected<'_>>,
) -> Result<Vec<Part>, Failure> {
    let inside = selected.predicates.iter().find_map(|predicate| match predicate {
        Predicate::Relation(targets) if targets.kind() == RelationKind::Inside => Some(&**targets),
        _ => None,
    });
    let key_of = |view: &View<'_>, column, inside: Option<&Targets<'_>>, row| match group {
        Group::Field(_) => view.get(row, column),
        Group::Inside => {
            inside.and_then(|targets| targets.holder(row)).map_or(Value::Missing, Value::Int)
        }
    };
    let view = selected.view;
    let column = view.column(group_name(group));
    let mut parts: Vec<Part> = Vec::new();
    let mut positions = FxHashMap::default();
    for &row in &selected.rows {
        let key = key_of(&view, column, inside, row);
        if key == Value::Missing {
            return Err(Failure::new(format!(
                "{} has no {}",
                view.describe(row),
                group_name(group)
            )));
        }
        let position = *positions.entry(key).or_insert_with(|| {
            parts.push(Part {
                label: label(group, &view, key, parts.len()),
                rows: Vec::new(),
                divisor: Vec::new(),
            });
            parts.len() - 1
        });
        parts[position].rows.push(row);
    }
    if let Some(divisor) = divisor {
        let inside = inside.map(|targets| targets.for_table(divisor.view)).transpose()?;
        let column = divisor.view.column(group_name(group));
        for &row in &divisor.rows {
            if let Some(&position) =
                positions.get(&key_of(&divisor.view, column, inside.as_ref(), row))
            {
                parts[position].divisor.push(row);
            }
        }
    }
    Ok(parts)
}

/// Baselines are stored by label, so ids that differ from run to run give way to their order.
fn label(group: Group, view: &View<'_>, key: Value, position: usize) -> String {
    match (group, key) {
        (Group::Field(field), Value::Text(text)) => {
            format!("{} {}", field.name, quoted(view.texts.get(text)))
        }
        (Group::Field(field), _)
            if !matches!(field.name, "process" | "thread" | "parent" | "call") =>
        {
            format!("{} {}", field.name, view.show(key, field.unit))
        }
        _ => format!("{} #{}", group_name(group), position + 1),
    }
}
