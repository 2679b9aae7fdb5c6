//! What an expectation needs of a run: which rows, whether measured times, whether a baseline.

use rocspec_trace::rows::Kind;

use super::{
    Assertion, Claim, Expectation, Filter, Group, RelationKind, RowExpectation, Selection, Sequence,
};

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
        self.selection.reads_time()
            || matches!(group, Some(Group::Field(field)) if field.reads_time())
    }

    /// Whether `claim`, one of this expectation's, depends on how long something took.
    pub fn claim_reads_time(&self, claim: &Claim) -> bool {
        let divisor_does = self.ratio_to.as_ref().is_some_and(Selection::reads_time);
        match claim {
            Claim::Count(_) => divisor_does,
            Claim::Aggregate { field, .. } => divisor_does || field.reads_time(),
            Claim::Each(filter) => filter.reads_time(),
            Claim::Sequence(_) => false,
        }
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
            Self::Field(condition) => condition.field.reads_time(),
            Self::Relation(relation) => {
                relation.kind == RelationKind::Overlaps
                    || relation.target.reads_time()
                    || relation.same.iter().any(|field| field.reads_time())
            }
            Self::Not(filters) => filters.iter().any(Self::reads_time),
        }
    }

    pub(super) fn uses_baseline(&self) -> bool {
        match self {
            Self::Field(field) => field.condition.uses_baseline(),
            Self::Relation(_) => false,
            Self::Not(filters) => filters.iter().any(Self::uses_baseline),
        }
    }
}
