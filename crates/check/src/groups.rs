//! Splits the rows of an expectation into groups, and checks a claim on each.

use rocspec_manifest::{Claim, Group, NumberCondition, Per, RelationKind, RowExpectation};
use rocspec_trace::rows::{Rows, Value};
use rustc_hash::FxHashMap;

use crate::assertion::{Part, Subject, compare};
use crate::relation::Targets;
use crate::select::{Predicate, Selected};
use crate::view::{EXAMPLES, View, quoted};
use crate::{Baseline, Failure};

/// The selected rows, split by `per`; without it, as one group.
pub(crate) struct Groups<'a> {
    subject: Subject<'a>,
    parts: Vec<Part>,
}

impl<'a> Groups<'a> {
    /// With `is_untimed`, the times of the rows say nothing about a card.
    pub(crate) fn new(
        expectation: &'a RowExpectation,
        rows: &'a Rows,
        is_untimed: bool,
    ) -> Result<Self, Failure> {
        let selected = Selected::new(&expectation.selection, rows, may_be_empty(expectation))?;
        let divisor = match &expectation.ratio_to {
            Some(target) if target.reads_time() && is_untimed => {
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

    pub(crate) fn check_count(
        &self,
        per: &Per,
        baseline: &mut Baseline<'_>,
    ) -> Result<(), Failure> {
        let figure = format!("groups by {}", group_name(per.group));
        let key = || format!("{}: {figure}", self.subject.expectation.selection);
        compare(&per.count, self.parts.len() as f64, baseline, key, |stored| {
            let labels = self.parts.iter().take(EXAMPLES).map(|part| part.label.clone());
            Failure::with_details(
                format!("{} {figure}{stored}", self.parts.len()),
                labels.collect(),
            )
        })
    }

    pub(crate) fn check_claim(
        &self,
        claim: &'a Claim,
        baseline: &mut Baseline<'_>,
    ) -> Result<(), Failure> {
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

/// Selecting nothing fails, unless `count` allows 0.
pub(crate) fn may_be_empty(expectation: &RowExpectation) -> bool {
    expectation.count().is_some_and(NumberCondition::allows_zero)
}

pub(crate) fn group_name(group: Group) -> &'static str {
    match group {
        Group::Field(field) => field.name,
        Group::Inside => "range",
    }
}
