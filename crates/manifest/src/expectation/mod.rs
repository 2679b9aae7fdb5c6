//! Expectations: a selection of rows, and what must be true of it.

mod needs;
mod parse;
mod selection;
mod words;

pub(crate) use selection::selectors;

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

impl RowExpectation {
    /// The condition of `count`.
    pub fn count(&self) -> Option<&NumberCondition> {
        self.assertions.iter().find_map(|assertion| match &assertion.value {
            Claim::Count(count) => Some(count),
            _ => None,
        })
    }
}

impl Selection {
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
