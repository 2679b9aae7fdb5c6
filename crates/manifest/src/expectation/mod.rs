//! Expectations: a selection of rows, and what must be true of it.

mod parse;
mod selection;

pub(crate) use selection::selectors;

use std::fmt;

use rocspec_trace::rows::{Field, Kind};
use rocspec_trace::sql::Derived;

use crate::{Condition, Glob, NumberCondition, Span, Spanned};

/// One item of `expect`.
#[derive(Debug, Clone)]
pub enum Expectation {
    /// About one selection.
    Rows(Box<RowExpectation>),
    /// Holds if one of these does.
    Any(Spanned<Vec<Expectation>>),
}

/// A selection and the assertions on it.
#[derive(Debug, Clone)]
pub struct RowExpectation {
    /// The rows.
    pub selection: Selection,
    /// What is asserted, in the order in which it was written.
    pub assertions: Vec<Assertion>,
    /// Splits the rows into groups, each of which is checked alone.
    pub per: Option<Spanned<Per>>,
    /// The rows by whose count and aggregates those of the selection are divided.
    pub ratio_to: Option<Selection>,
}

/// The rows of one kind that have one of some names and pass a filter.
#[derive(Debug, Clone)]
pub struct Selection {
    /// Where the selector stands.
    pub span: Span,
    /// Which table.
    pub kind: &'static Kind,
    /// For `sql`: the query whose result that table is.
    pub query: Option<&'static Derived>,
    /// A row must fit one of these.
    pub names: Vec<Glob>,
    /// The entries of `where`, all of which must hold.
    pub filter: Vec<Filter>,
}

/// Something that is true or false of one row.
#[derive(Debug, Clone)]
pub enum Filter {
    /// A condition on one of its fields.
    Field(FieldCondition),
    /// A relation to other rows.
    Relation(Box<Relation>),
    /// Not all of these hold.
    Not(Vec<Filter>),
}

/// A condition on one field.
#[derive(Debug, Clone)]
pub struct FieldCondition {
    /// The field's column in its table.
    pub column: usize,
    /// The field.
    pub field: &'static Field,
    /// What its value must be.
    pub condition: Condition,
}

/// How a row stands to the target rows of its own process.
#[derive(Debug, Clone)]
pub struct Relation {
    /// Which relation.
    pub kind: RelationKind,
    /// The other rows.
    pub target: Selection,
    /// Fields in which a target must equal the row.
    pub same: Vec<&'static Field>,
    /// For `overlaps`: how much of the row's duration the targets must cover.
    pub share: Option<NumberCondition>,
}

/// The relations between rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelationKind {
    /// The row lies within one target.
    Inside,
    /// A target is the innermost open range of the row's thread.
    Parent,
    /// The row starts once every target has ended.
    After,
    /// The row runs while a target does.
    Overlaps,
}

/// One check on a selection.
pub type Assertion = Spanned<Claim>;

/// What an [`Assertion`] says.
#[derive(Debug, Clone)]
pub enum Claim {
    /// How many rows there are.
    Count(NumberCondition),
    /// Something that is true of every row.
    Each(Filter),
    /// One figure over a field of all rows.
    Aggregate {
        /// Which figure.
        function: Aggregate,
        /// Of which field.
        field: &'static Field,
        /// What the figure must be.
        condition: NumberCondition,
    },
    /// The names of all rows, in launch order.
    Sequence(Sequence),
}

/// The names that a selection must have.
#[derive(Debug, Clone)]
pub enum Sequence {
    /// One glob a row.
    Globs(Vec<Glob>),
    /// The stored names.
    Baseline,
}

/// A figure that sums up many values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aggregate {
    /// Their sum.
    Sum,
    /// The smallest.
    Min,
    /// The largest.
    Max,
    /// Their arithmetic mean.
    Mean,
    /// The value at the nearest rank, from 1 to 99. The median is 50.
    Percentile(u8),
}

/// How a selection is split.
#[derive(Debug, Clone)]
pub struct Per {
    /// What the rows of one group share.
    pub group: Group,
    /// How many groups there must be.
    pub count: NumberCondition,
}

/// What the rows of one group share.
#[derive(Debug, Clone, Copy)]
pub enum Group {
    /// The value of a field.
    Field(&'static Field),
    /// The range that `where.inside` found.
    Inside,
}

impl Expectation {
    /// Calls `visit` with every selection in it, the targets of relations included.
    pub fn visit_selections<'a>(&'a self, visit: &mut impl FnMut(&'a Selection)) {
        match self {
            Self::Any(any) => any.value.iter().for_each(|one| one.visit_selections(visit)),
            Self::Rows(rows) => rows.visit_selections(visit),
        }
    }

    /// Whether any of its checks depends on how long something took.
    pub fn reads_time(&self) -> bool {
        match self {
            Self::Any(any) => any.value.iter().any(Self::reads_time),
            Self::Rows(rows) => {
                rows.selection_reads_time()
                    || rows
                        .assertions
                        .iter()
                        .any(|assertion| rows.claim_reads_time(&assertion.value))
            }
        }
    }

    /// The same, leaving out what reads only rows of `kind`.
    pub fn reads_time_outside(&self, kind: &Kind) -> bool {
        if let Self::Any(any) = self {
            return any.value.iter().any(|one| one.reads_time_outside(kind));
        }
        let mut reads_others = false;
        self.visit_selections(&mut |selection| {
            reads_others |= selection.sources().iter().any(|source| *source != kind);
        });
        reads_others && self.reads_time()
    }

    /// Whether any of its checks compares with a stored figure.
    pub fn uses_baseline(&self) -> bool {
        let claim_does = |assertion: &Assertion| match &assertion.value {
            Claim::Count(condition) | Claim::Aggregate { condition, .. } => {
                condition.uses_baseline()
            }
            Claim::Each(filter) => filter.uses_baseline(),
            Claim::Sequence(sequence) => matches!(sequence, Sequence::Baseline),
        };
        match self {
            Self::Any(any) => any.value.iter().any(Self::uses_baseline),
            Self::Rows(rows) => {
                rows.per.iter().any(|per| per.value.count.uses_baseline())
                    || rows.assertions.iter().any(claim_does)
            }
        }
    }
}

impl RowExpectation {
    /// Calls `visit` with its selection and with every target.
    pub fn visit_selections<'a>(&'a self, visit: &mut impl FnMut(&'a Selection)) {
        self.selection.visit(visit);
        self.ratio_to.iter().for_each(|target| target.visit(visit));
        for assertion in &self.assertions {
            if let Claim::Each(filter) = &assertion.value {
                filter.visit_targets(visit);
            }
        }
    }

    /// Whether time decides which rows are selected, or how they are grouped.
    pub fn selection_reads_time(&self) -> bool {
        let group = self.per.as_ref().map(|per| per.value.group);
        self.selection.reads_time() || matches!(group, Some(Group::Field(field)) if is_time(field))
    }

    /// Whether `claim`, one of this expectation's, depends on how long something took.
    pub fn claim_reads_time(&self, claim: &Claim) -> bool {
        let divisor_does = self.ratio_to.as_ref().is_some_and(Selection::reads_time);
        match claim {
            Claim::Count(_) => divisor_does,
            Claim::Aggregate { field, .. } => divisor_does || is_time(field),
            Claim::Each(filter) => filter.reads_time(),
            Claim::Sequence(_) => false,
        }
    }

    /// The condition of `count`.
    pub fn count(&self) -> Option<&NumberCondition> {
        self.assertions.iter().find_map(|assertion| match &assertion.value {
            Claim::Count(count) => Some(count),
            _ => None,
        })
    }
}

impl Selection {
    fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Selection)) {
        visit(self);
        self.filter.iter().for_each(|filter| filter.visit_targets(visit));
    }

    /// Whether time decides which rows it picks.
    pub fn reads_time(&self) -> bool {
        self.query.is_some_and(|derived| derived.query.reads_time())
            || self.filter.iter().any(Filter::reads_time)
    }

    /// The kinds of row that a run must collect for it.
    pub fn sources(&self) -> Vec<&'static Kind> {
        match self.query {
            Some(derived) => derived.query.reads().iter().map(|read| read.kind).collect(),
            None => vec![self.kind],
        }
    }

    /// The relation `where.inside`.
    pub fn inside(&self) -> Option<&Relation> {
        self.filter.iter().find_map(|filter| match filter {
            Filter::Relation(relation) if relation.kind == RelationKind::Inside => {
                Some(&**relation)
            }
            _ => None,
        })
    }
}

impl Filter {
    /// Calls `visit` with the target of each relation in it.
    pub fn visit_targets<'a>(&'a self, visit: &mut impl FnMut(&'a Selection)) {
        match self {
            Self::Field(_) => {}
            Self::Relation(relation) => relation.target.visit(visit),
            Self::Not(filters) => filters.iter().for_each(|filter| filter.visit_targets(visit)),
        }
    }

    fn reads_time(&self) -> bool {
        match self {
            Self::Field(condition) => is_time(condition.field),
            Self::Relation(relation) => {
                relation.kind == RelationKind::Overlaps
                    || relation.target.reads_time()
                    || relation.same.iter().any(|field| is_time(field))
            }
            Self::Not(filters) => filters.iter().any(Self::reads_time),
        }
    }

    fn uses_baseline(&self) -> bool {
        match self {
            Self::Field(field) => field.condition.uses_baseline(),
            Self::Relation(_) => false,
            Self::Not(filters) => filters.iter().any(Self::uses_baseline),
        }
    }
}

fn is_time(field: &Field) -> bool {
    field.reads_time()
}

impl RelationKind {
    pub(crate) const ALL: [Self; 4] = [Self::Inside, Self::Parent, Self::After, Self::Overlaps];

    /// Its key in a manifest.
    pub fn key(self) -> &'static str {
        match self {
            Self::Inside => "inside",
            Self::Parent => "parent",
            Self::After => "after",
            Self::Overlaps => "overlaps",
        }
    }

    fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.key() == key)
    }
}

impl Aggregate {
    fn from_key(key: &str) -> Option<Self> {
        Some(match key {
            "sum" => Self::Sum,
            "min" => Self::Min,
            "max" => Self::Max,
            "mean" => Self::Mean,
            "median" => Self::Percentile(50),
            _ => Self::Percentile((1..=99).find(|rank| key == format!("p{rank}"))?),
        })
    }
}

impl fmt::Display for Aggregate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sum => formatter.write_str("sum"),
            Self::Min => formatter.write_str("min"),
            Self::Max => formatter.write_str("max"),
            Self::Mean => formatter.write_str("mean"),
            Self::Percentile(50) => formatter.write_str("median"),
            Self::Percentile(rank) => write!(formatter, "p{rank}"),
        }
    }
}

fn joined(items: &[impl fmt::Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Selection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.query {
            Some(derived) => {
                let words: Vec<_> = derived.text().split_whitespace().collect();
                write!(formatter, "sql {:?}", words.join(" "))?;
            }
            None => write!(formatter, "{} {}", self.kind.name, joined(&self.names, " or "))?,
        }
        if !self.filter.is_empty() {
            write!(formatter, " where {}", joined(&self.filter, " and "))?;
        }
        Ok(())
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field) => write!(formatter, "{} {}", field.field.name, field.condition),
            Self::Not(filters) => write!(formatter, "not ({})", joined(filters, " and ")),
            Self::Relation(relation) => {
                write!(formatter, "{} ({})", relation.kind.key(), relation.target)?;
                for field in &relation.same {
                    write!(formatter, " of the same {}", field.name)?;
                }
                relation
                    .share
                    .iter()
                    .try_for_each(|share| write!(formatter, " for a share {share}"))
            }
        }
    }
}

impl fmt::Display for Claim {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(formatter, "count {count}"),
            Self::Each(filter) => write!(formatter, "each {filter}"),
            Self::Aggregate { function, field, condition } => {
                write!(formatter, "{function} of {} {condition}", field.name)
            }
            Self::Sequence(Sequence::Baseline) => formatter.write_str("the stored sequence"),
            Self::Sequence(Sequence::Globs(globs)) => {
                write!(formatter, "the sequence {}", joined(globs, ", "))
            }
        }
    }
}
