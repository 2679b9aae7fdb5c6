//! Tests one claim on groups of rows.

use std::fmt;

use rocspec_manifest::{Aggregate, Claim, Filter, Glob, NumberCondition, RowExpectation, Sequence};
use rocspec_trace::rows::{Field, Rows, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::select::Predicate;
use crate::view::{EXAMPLES, View, quoted, rows_in_words, show_number};
use crate::{Baseline, Failure};

/// One group of rows, with the rows of `ratio_to` that belong to it.
pub(crate) struct Part {
    /// Empty where the selection is not split.
    pub label: String,
    pub rows: Vec<usize>,
    pub divisor: Vec<usize>,
}

/// What the groups of an expectation have in common.
pub(crate) struct Subject<'a> {
    pub expectation: &'a RowExpectation,
    pub rows: &'a Rows,
    pub view: View<'a>,
    pub divisor: Option<View<'a>>,
}

/// Tests `value`. `failure` gets words on the stored value, to follow those on the value found.
pub(crate) fn compare(
    condition: &NumberCondition,
    value: f64,
    baseline: &mut Baseline<'_>,
    key: impl FnOnce() -> String,
    failure: impl FnOnce(&str) -> Failure,
) -> Result<(), Failure> {
    let stored = condition.uses_baseline().then(|| baseline.number(key(), value)).transpose()?;
    if condition.holds(value, stored.unwrap_or(f64::NAN)) {
        return Ok(());
    }
    let stored = stored.map(|stored| format!(" ({value} against a baseline of {stored})"));
    Err(failure(&stored.unwrap_or_default()))
}

impl<'a> Subject<'a> {
    /// The groups of which `claim` is false.
    pub(crate) fn check<'p>(
        &self,
        claim: &'a Claim,
        parts: &'p [Part],
        baseline: &mut Baseline<'_>,
    ) -> Result<Vec<(&'p Part, Failure)>, Failure> {
        let mut failures = Vec::new();
        let mut each_part = |test: &mut dyn FnMut(&Part) -> Result<(), Failure>| {
            failures.extend(parts.iter().filter_map(|part| Some((part, test(part).err()?))));
        };
        match claim {
            Claim::Count(condition) => each_part(&mut |part| self.count(condition, part, baseline)),
            Claim::Aggregate { function, field, condition } => {
                each_part(&mut |part| self.aggregate(*function, field, condition, part, baseline));
            }
            Claim::Sequence(sequence) => {
                each_part(&mut |part| self.sequence(sequence, part, baseline))
            }
            Claim::Each(filter) => {
                let predicate = Predicate::new(filter, self.view, self.rows)?;
                each_part(&mut |part| self.each(filter, &predicate, part, baseline));
            }
        }
        Ok(failures)
    }

    fn key(&self, part: &Part, figure: &str) -> String {
        let group = if part.label.is_empty() { String::new() } else { format!(", {}", part.label) };
        format!("{}{group}: {figure}", self.expectation.selection)
    }

    fn figure_key(&self, part: &Part, figure: &str) -> String {
        match &self.expectation.ratio_to {
            Some(target) => self.key(part, &format!("{figure} as a ratio to ({target})")),
            None => self.key(part, figure),
        }
    }

    fn count(
        &self,
        condition: &NumberCondition,
        part: &Part,
        baseline: &mut Baseline<'_>,
    ) -> Result<(), Failure> {
        let count = part.rows.len();
        let divisor = self.divisor.map(|_| part.divisor.len() as f64);
        let figure = Figure { own: count as f64, divisor, unit: Unit::Count };
        let value = figure.value()?;
        let found = || divisor.map_or_else(|| rows_in_words(count), |_| figure.to_string());
        compare(
            condition,
            value,
            baseline,
            || self.figure_key(part, "count"),
            |stored| {
                // Where none need be there, each row that is there is one too many.
                let surplus = part.rows.iter().copied().take_while(|_| condition.allows_zero());
                Failure::with_details(found() + stored, self.commonest_names(&part.rows))
                    .blaming(&self.view, surplus)
            },
        )
    }

    fn commonest_names(&self, rows: &[usize]) -> Vec<String> {
        let mut counts = FxHashMap::<&str, usize>::default();
        rows.iter().for_each(|&row| *counts.entry(self.view.name(row)).or_default() += 1);
        let mut counts: Vec<_> = counts.into_iter().collect();
        counts.sort_unstable_by_key(|&(name, count)| (std::cmp::Reverse(count), name));
        let listed =
            counts.iter().take(EXAMPLES).map(|(name, count)| format!("{count} x {}", quoted(name)));
        let rest = counts.len().checked_sub(EXAMPLES).filter(|&rest| rest > 0);
        listed.chain(rest.map(|rest| format!("and {rest} more names"))).collect()
    }

    fn aggregate(
        &self,
        function: Aggregate,
        field: &Field,
        condition: &NumberCondition,
        part: &Part,
        baseline: &mut Baseline<'_>,
    ) -> Result<(), Failure> {
        // Only a `count` that allows 0 lets an empty selection get here.
        let Some(own) = aggregate(function, field, &self.view, &part.rows)? else { return Ok(()) };
        let divisor = match &self.divisor {
            Some(view) => Some(aggregate(function, field, view, &part.divisor)?.unwrap_or(0.0)),
            None => None,
        };
        let figure = Figure { own, divisor, unit: field.unit };
        let key = || self.figure_key(part, &format!("{function} of {}", field.name));
        compare(condition, figure.value()?, baseline, key, |stored| {
            let column = self.view.column(field.name);
            let is_of_one_row = !matches!(function, Aggregate::Sum | Aggregate::Mean);
            let decides =
                |&row: &usize| is_of_one_row && self.view.get(row, column).number() == Some(own);
            Failure::new(format!("{figure} over {}{stored}", rows_in_words(part.rows.len())))
                .blaming(&self.view, part.rows.iter().copied().filter(decides))
        })
    }

    fn each(
        &self,
        filter: &Filter,
        predicate: &Predicate<'_>,
        part: &Part,
        baseline: &mut Baseline<'_>,
    ) -> Result<(), Failure> {
        let stored_field = match filter {
            Filter::Field(field) if field.condition.uses_baseline() => Some(field),
            _ => None,
        };
        let mut names = FxHashSet::default();
        let mut details = Vec::new();
        let mut wrong = Vec::new();
        for &row in &part.rows {
            let mut stored = f64::NAN;
            let value =
                stored_field.and_then(|field| self.view.table.get(row, field.column).number());
            if let (Some(field), Some(value)) = (stored_field, value) {
                let name = self.view.name(row);
                if !names.insert(name) {
                    let found = format!(
                        "two rows called {}, but `each` stores baselines by name",
                        quoted(name)
                    );
                    let advice = "compare a `median` instead".to_owned();
                    return Err(Failure::with_details(found, vec![advice]));
                }
                stored = baseline
                    .number(self.key(part, &format!("{} of {name:?}", field.field.name)), value)?;
            }
            if predicate.test(row, stored) == Some(true) {
                continue;
            }
            wrong.push(row);
            if wrong.len() <= EXAMPLES {
                let stored = stored_field.filter(|_| !stored.is_nan()).map(|field| {
                    format!(", against a baseline of {}", show_number(stored, field.field.unit))
                });
                details.push(format!(
                    "{}: {}{}",
                    self.view.describe(row),
                    predicate.explain(row),
                    stored.unwrap_or_default()
                ));
            }
        }
        if wrong.is_empty() {
            return Ok(());
        }
        let gap = predicate.why_missing(wrong[0]).unwrap_or_default();
        let found = format!("false of {} of {}{gap}", wrong.len(), rows_in_words(part.rows.len()));
        Err(Failure::with_details(found, details).blaming(&self.view, wrong))
    }

    fn sequence(
        &self,
        sequence: &Sequence,
        part: &Part,
        baseline: &mut Baseline<'_>,
    ) -> Result<(), Failure> {
        let view = &self.view;
        match sequence {
            Sequence::Globs(globs) => {
                let columns = view.name_columns();
                let fits = |glob: &Glob, row| {
                    columns.iter().any(|&column| glob.matches(view.text(row, column)))
                };
                self.first_difference(globs, &part.rows, fits, Glob::to_string)
            }
            Sequence::Baseline => {
                let found = part.rows.iter().map(|&row| view.name(row).to_owned()).collect();
                let stored = baseline.names(self.key(part, "sequence"), found)?;
                self.first_difference(
                    &stored,
                    &part.rows,
                    |name, row| name == view.name(row),
                    |name| quoted(name),
                )
            }
        }
    }

    fn first_difference<T>(
        &self,
        wanted: &[T],
        rows: &[usize],
        fits: impl Fn(&T, usize) -> bool,
        show: impl Fn(&T) -> String,
    ) -> Result<(), Failure> {
        let agreeing =
            wanted.iter().zip(rows).take_while(|&(wanted, &row)| fits(wanted, row)).count();
        if agreeing == wanted.len() && agreeing == rows.len() {
            return Ok(());
        }
        let should_be = wanted.get(agreeing).map_or("absent".to_owned(), show);
        let is = rows.get(agreeing).map_or("absent".to_owned(), |&row| quoted(self.view.name(row)));
        let found = format!("{} for a sequence of {}", rows_in_words(rows.len()), wanted.len());
        let details = vec![format!("row {} should be {should_be}, but is {is}", agreeing + 1)];
        Err(Failure::with_details(found, details).blaming(&self.view, rows.get(agreeing).copied()))
    }
}

/// A count or an aggregate, with that of `ratio_to`. It is put in words only if it is wrong.
struct Figure {
    own: f64,
    divisor: Option<f64>,
    unit: Unit,
}

impl Figure {
    fn value(&self) -> Result<f64, Failure> {
        if self.divisor == Some(0.0) {
            return Err(Failure::new(format!("a division by 0: {self}")));
        }
        Ok(self.own / self.divisor.unwrap_or(1.0))
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&show_number(self.own, self.unit))?;
        let Some(divisor) = self.divisor else { return Ok(()) };
        write!(out, " / {}", show_number(divisor, self.unit))?;
        if divisor != 0.0 {
            write!(out, " = {}", show_number(self.own / divisor, Unit::Count))?;
        }
        Ok(())
    }
}

/// `None` if there are no rows, and the function has no value then.
fn aggregate(
    function: Aggregate,
    field: &Field,
    view: &View<'_>,
    rows: &[usize],
) -> Result<Option<f64>, Failure> {
    let column = view.column(field.name);
    let number = |&row: &usize| {
        let missing = || {
            let (row, name) = (view.describe(row), field.name);
            Failure::new(format!("{row} has no {name}{}", view.why_missing(name)))
        };
        view.get(row, column).number().ok_or_else(missing)
    };
    let mut values = Vec::with_capacity(rows.len());
    for row in rows {
        values.push(number(row)?);
    }
    let sum = values.iter().fold(0.0, |sum, value| sum + value);
    Ok(match function {
        Aggregate::Sum => Some(sum),
        _ if values.is_empty() => None,
        Aggregate::Mean => Some(sum / values.len() as f64),
        Aggregate::Min => values.into_iter().reduce(f64::min),
        Aggregate::Max => values.into_iter().reduce(f64::max),
        Aggregate::Percentile(percent) => {
            let rank = (values.len() * usize::from(percent)).div_ceil(100);
            Some(*values.select_nth_unstable_by(rank - 1, f64::total_cmp).1)
        }
    })
}
