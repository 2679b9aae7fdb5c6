//! Finds the rows of a selection, and tests filters on rows.

use std::cell::Cell;

use rocspec_manifest::{Condition, FieldCondition, Filter, Glob, Selection, nearest};
use rocspec_trace::rows::{Rows, Value};
use rustc_hash::FxHashSet;

use crate::Failure;
use crate::relation::Targets;
use crate::view::{EXAMPLES, View, quoted};

/// How many distinct names are compared to find the nearest ones.
const MAX_CANDIDATES: usize = 5000;

/// `None` where a value that decides it is missing.
pub(crate) type Truth = Option<bool>;

/// A predicate on text that is worked out once for each distinct text.
struct Memo(Vec<Cell<Option<bool>>>);

impl Memo {
    fn new(view: &View<'_>) -> Self {
        Self(vec![Cell::new(None); view.texts.count()])
    }

    fn test(&self, view: &View<'_>, value: Value, fits: impl Fn(&str) -> bool) -> Truth {
        let Value::Text(symbol) = value else { return None };
        let known = &self.0[symbol.index()];
        if known.get().is_none() {
            known.set(Some(fits(view.texts.get(symbol))));
        }
        known.get()
    }
}

/// A [`Filter`] that is ready to be tested on the rows of one table.
pub(crate) enum Predicate<'a> {
    Field(FieldPredicate<'a>),
    Relation(Box<Targets<'a>>),
    Not(Vec<Predicate<'a>>),
}

pub(crate) struct FieldPredicate<'a> {
    view: View<'a>,
    field: &'a FieldCondition,
    /// A text fits if that of any of these columns does.
    columns: Vec<usize>,
    memo: Memo,
}

impl<'a> Predicate<'a> {
    pub(crate) fn new(filter: &'a Filter, view: View<'a>, rows: &'a Rows) -> Result<Self, Failure> {
        Ok(match filter {
            Filter::Field(field) => {
                let columns = view.with_short_name(field.column);
                Self::Field(FieldPredicate { view, field, columns, memo: Memo::new(&view) })
            }
            Filter::Relation(relation) => {
                Self::Relation(Box::new(Targets::new(relation, view, rows)?))
            }
            Filter::Not(filters) => Self::Not(Self::all(filters, view, rows)?),
        })
    }

    fn all(filters: &'a [Filter], view: View<'a>, rows: &'a Rows) -> Result<Vec<Self>, Failure> {
        filters.iter().map(|filter| Self::new(filter, view, rows)).collect()
    }

    /// `baseline` is this row's stored value, for a condition that uses one.
    pub(crate) fn test(&self, row: usize, baseline: f64) -> Truth {
        match self {
            Self::Field(field) => field.test(row, baseline),
            Self::Relation(targets) => targets.test(row),
            Self::Not(predicates) => test_all(predicates, row).map(|holds| !holds),
        }
    }

    /// What to add to a failure, if the row lacks a value that this predicate looks at.
    pub(crate) fn why_missing(&self, row: usize) -> Option<String> {
        match self {
            Self::Field(FieldPredicate { view, field, .. }) => {
                let is_missing = view.table.get(row, field.column) == Value::Missing;
                is_missing.then(|| view.why_missing(field.field.name))
            }
            Self::Relation(_) => None,
            Self::Not(predicates) => predicates.iter().find_map(|one| one.why_missing(row)),
        }
    }

    /// What the row has that this predicate looks at.
    pub(crate) fn explain(&self, row: usize) -> String {
        match self {
            Self::Field(FieldPredicate { view, field, .. }) => {
                let value = view.show(view.table.get(row, field.column), field.field.unit);
                format!("{} is {value}", field.field.name)
            }
            Self::Relation(targets) => targets.explain(row),
            Self::Not(predicates) => {
                predicates.iter().map(|one| one.explain(row)).collect::<Vec<_>>().join(", ")
            }
        }
    }
}

impl FieldPredicate<'_> {
    fn test(&self, row: usize, baseline: f64) -> Truth {
        let table = self.view.table;
        match (&self.field.condition, table.get(row, self.field.column)) {
            (Condition::Bool(truths), Value::Bool(truth)) => Some(truths.contains(&truth)),
            (condition @ (Condition::Text(_) | Condition::Mixed(..)), Value::Text(_)) => {
                Some(self.columns.iter().any(|&column| {
                    let fits = |text: &str| condition.holds_for_text(text);
                    self.memo.test(&self.view, table.get(row, column), fits) == Some(true)
                }))
            }
            (condition, value) => Some(condition.on_numbers()?.holds(value.number()?, baseline)),
        }
    }
}

/// A predicate that is false decides, even where another lacks its value.
fn test_all(predicates: &[Predicate<'_>], row: usize) -> Truth {
    let mut truth = Some(true);
    for predicate in predicates {
        match predicate.test(row, f64::NAN) {
            Some(false) => return Some(false),
            None => truth = None,
            Some(true) => {}
        }
    }
    truth
}

/// The rows that a selection picks, in launch order.
pub(crate) struct Selected<'a> {
    pub view: View<'a>,
    pub rows: Vec<usize>,
    pub predicates: Vec<Predicate<'a>>,
}

impl<'a> Selected<'a> {
    /// Picks by the selector alone, and fails on a name that is probably misspelt.
    pub(crate) fn by_name(
        selection: &Selection,
        rows: &'a Rows,
        may_be_empty: bool,
    ) -> Result<Self, Failure> {
        let kind = selection.kind;
        let view = View::of(kind, rows)
            .ok_or_else(|| Failure::new(format!("no {} rows were collected", kind.name)))?;
        let columns = view.name_columns();
        let memo = Memo::new(&view);
        let used = vec![Cell::new(false); selection.names.len()];
        let fits = |text: &str| {
            let matching = selection.names.iter().zip(&used).filter(|(glob, _)| glob.matches(text));
            matching.map(|(_, used)| used.set(true)).count() > 0
        };
        let is_named = |&row: &usize| {
            let test = |&column| memo.test(&view, view.table.get(row, column), fits) == Some(true);
            columns.iter().filter(|column| test(column)).count() > 0
        };
        let named: Vec<usize> = (0..view.table.len()).filter(is_named).collect();
        let filter_needs_rows = !selection.filter.is_empty() && kind.known_names.is_none();
        let unused = selection.names.iter().zip(&used).find(|(_, used)| !used.get());
        match unused {
            Some((glob, _)) if !may_be_empty || (named.is_empty() && filter_needs_rows) => {
                Err(unmatched(&view, glob))
            }
            _ => Ok(Self { view, rows: named, predicates: Vec::new() }),
        }
    }

    /// Picks by the selector and `where`.
    pub(crate) fn new(
        selection: &'a Selection,
        rows: &'a Rows,
        may_be_empty: bool,
    ) -> Result<Self, Failure> {
        let mut this = Self::by_name(selection, rows, may_be_empty)?;
        if selection.filter.is_empty() {
            return Ok(this);
        }
        this.predicates = Predicate::all(&selection.filter, this.view, rows)?;
        let named = std::mem::take(&mut this.rows);
        for &row in &named {
            match test_all(&this.predicates, row) {
                Some(true) => this.rows.push(row),
                Some(false) => {}
                None => {
                    let gap = this.predicates.iter().find_map(|one| one.why_missing(row));
                    let gap = gap.unwrap_or_default();
                    let found = format!("a value that `where` needs is missing{gap}");
                    return Err(this.blame(&found, &[row]));
                }
            }
        }
        if this.rows.is_empty() && !may_be_empty {
            let found = format!("no row: `where` dropped all {} of that name", named.len());
            return Err(this.blame(&found, &named));
        }
        Ok(this)
    }

    /// Picks the rows that a relation or a ratio refers to, of which there must be some.
    pub(crate) fn target(selection: &'a Selection, rows: &'a Rows) -> Result<Self, Failure> {
        Self::new(selection, rows, false).map_err(|failure| Failure {
            found: format!("the target ({selection}) is of no use: {}", failure.found),
            ..failure
        })
    }

    /// A failure that shows why `where` did not keep the first of `rows`.
    fn blame(&self, found: &str, rows: &[usize]) -> Failure {
        let explain = |&row: &usize| {
            let at_fault =
                self.predicates.iter().filter(|one| one.test(row, f64::NAN) != Some(true));
            let reasons: Vec<_> = at_fault.map(|predicate| predicate.explain(row)).collect();
            format!("{}: {}", self.view.describe(row), reasons.join(", "))
        };
        Failure::with_details(found, rows.iter().take(EXAMPLES).map(explain).collect())
            .blaming(&self.view, rows.iter().copied())
    }
}

fn unmatched(view: &View<'_>, glob: &Glob) -> Failure {
    let kind = view.table.kind().name;
    if view.table.is_empty() {
        return Failure::new(format!("no {kind} rows at all"));
    }
    let columns = view.name_columns();
    // A kernel's short name is the one that people write, unless they wrote parameters.
    let column = if glob.as_str().contains('(') { columns[0] } else { columns[columns.len() - 1] };
    let mut seen = FxHashSet::default();
    let names = (0..view.table.len()).map(|row| view.text(row, column));
    let distinct = names.filter(|name| seen.insert(*name)).take(MAX_CANDIDATES);
    let wanted = glob.as_str().replace('*', "");
    let nearest: Vec<_> = nearest(&wanted, distinct, EXAMPLES).into_iter().map(quoted).collect();
    let details = vec![format!("nearest: {}", nearest.join(", "))];
    Failure::with_details(format!("no {kind} row matches {glob}"), details)
}
