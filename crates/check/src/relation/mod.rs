//! Relations between rows. Targets are indexed once, so that a million rows can be tested.

mod after;
mod inside;
mod overlaps;

use std::cell::Cell;

use rocspec_manifest::{Relation, RelationKind};
use rocspec_trace::rows::{Rows, Unit, Value, kinds};
use rustc_hash::FxHashMap;

use self::after::Finishes;
use self::inside::Nests;
use self::overlaps::Coverage;
use crate::Failure;
use crate::cursor::Cursor;
use crate::select::{Selected, Truth};
use crate::view::{Interval, View, show_number};

/// A row, as far as relations look at it.
#[derive(Debug, Clone, Copy)]
struct Timed {
    id: i64,
    time: Interval,
}

/// The targets of one process that agree in the fields of `same`.
enum Index {
    Inside(Nests),
    /// Their ids, in order.
    Parent(Vec<i64>, Cursor),
    After(Finishes),
    Overlaps(Coverage),
}

/// The targets of a relation, ready to be tested against the rows of one table.
pub(crate) struct Targets<'a> {
    relation: &'a Relation,
    rows: &'a Rows,
    subject: Columns<'a>,
    indexes: Vec<Index>,
    places: FxHashMap<Key, usize>,
    /// The row that was last looked up, and the place of its index.
    last: Cell<Option<(usize, Option<usize>)>>,
}

/// The process and the values of `same`. An empty vector costs no allocation.
type Key = (Value, Vec<Value>);

#[derive(Clone)]
struct Columns<'a> {
    view: View<'a>,
    process: Option<usize>,
    parent: Option<usize>,
    device: Option<usize>,
    queue: Option<usize>,
    same: Vec<Option<usize>>,
}

impl<'a> Columns<'a> {
    fn new(view: View<'a>, relation: &Relation) -> Self {
        Self {
            view,
            process: view.column("process"),
            parent: view.column("parent"),
            device: view.column("device"),
            queue: view.column("queue"),
            same: relation.same.iter().map(|field| view.column(field.name)).collect(),
        }
    }

    fn key(&self, row: usize) -> Option<Key> {
        let same: Vec<_> = self.same.iter().map(|&column| self.view.get(row, column)).collect();
        (!same.contains(&Value::Missing)).then(|| (self.view.get(row, self.process), same))
    }

    /// Neighbouring rows nearly always do, which spares making and hashing a key for each.
    fn have_one_key(&self, a: usize, b: usize) -> bool {
        let agree = |&column: &Option<usize>| self.view.get(a, column) == self.view.get(b, column);
        agree(&self.process) && self.same.iter().all(agree)
    }

    fn queue(&self, row: usize) -> Option<after::Queue> {
        Some((self.view.get(row, self.device).int(), self.view.get(row, self.queue).int()?))
    }

    fn ran(&self, row: usize) -> Option<Timed> {
        Some(Timed { id: self.view.id(row), time: self.view.ran(row)? })
    }

    fn placed(&self, row: usize) -> Option<Timed> {
        Some(Timed { id: self.view.id(row), time: self.view.placed(row)? })
    }

    fn index(&self, kind: RelationKind, rows: &[usize]) -> Index {
        let ran = rows.iter().filter_map(|&row| self.ran(row));
        match kind {
            RelationKind::Inside => Index::Inside(Nests::new(ran.collect())),
            RelationKind::Parent => Index::Parent(
                rows.iter().map(|&row| self.view.id(row)).collect(),
                Cursor::default(),
            ),
            RelationKind::Overlaps => Index::Overlaps(Coverage::new(ran.collect())),
            RelationKind::After => Index::After(Finishes::new(rows.iter().map(|&row| {
                // Work that never started has not ended either.
                let end = self.view.ran(row).map_or(i64::MAX, |time| time.end);
                (self.view.id(row), end, self.queue(row))
            }))),
        }
    }
}

impl<'a> Targets<'a> {
    pub(crate) fn new(
        relation: &'a Relation,
        subject: View<'a>,
        rows: &'a Rows,
    ) -> Result<Self, Failure> {
        let selected = Selected::target(&relation.target, rows)?;
        let columns = Columns::new(selected.view, relation);
        let mut groups = FxHashMap::<Key, Vec<usize>>::default();
        for run in selected.rows.chunk_by(|&a, &b| columns.have_one_key(a, b)) {
            let row = run[0];
            let key = columns.key(row).ok_or_else(|| {
                Failure::new(format!(
                    "{} lacks a value that `same` needs",
                    columns.view.describe(row)
                ))
            })?;
            groups.entry(key).or_default().extend(run);
        }
        let indexes = groups.values().map(|rows| columns.index(relation.kind, rows)).collect();
        Ok(Self {
            relation,
            rows,
            subject: Columns::new(subject, relation),
            indexes,
            places: groups.into_keys().zip(0..).collect(),
            last: Cell::new(None),
        })
    }

    /// The same targets, for the rows of another table.
    pub(crate) fn for_table(&self, subject: View<'a>) -> Result<Self, Failure> {
        Self::new(self.relation, subject, self.rows)
    }

    pub(crate) fn kind(&self) -> RelationKind {
        self.relation.kind
    }

    /// The targets that agree with the row, if any do; `None` if it lacks a value of `same`.
    fn index_for(&self, row: usize) -> Option<Option<&Index>> {
        let place = match self.last.get() {
            Some((last, place)) if self.subject.have_one_key(last, row) => place,
            _ => self.places.get(&self.subject.key(row)?).copied(),
        };
        self.last.set(Some((row, place)));
        Some(place.map(|place| &self.indexes[place]))
    }

    pub(crate) fn test(&self, row: usize) -> Truth {
        let subject = &self.subject;
        let Some(index) = self.index_for(row)? else { return Some(false) };
        Some(match index {
            Index::Inside(nests) => nests.innermost(subject.placed(row)?).is_some(),
            Index::Parent(ids, cursor) => {
                let parent = subject.view.get(row, subject.parent).int();
                parent.is_some_and(|parent| cursor.finds(ids, parent))
            }
            Index::After(finishes) => finishes.all_before(subject.ran(row)?, subject.queue(row)),
            Index::Overlaps(coverage) => {
                let share = coverage.share(subject.ran(row)?);
                self.relation
                    .share
                    .as_ref()
                    .map_or(share > 0.0, |wanted| wanted.holds(share, f64::NAN))
            }
        })
    }

    /// The id of the innermost target that holds the row.
    pub(crate) fn holder(&self, row: usize) -> Option<i64> {
        match self.index_for(row)?? {
            Index::Inside(nests) => nests.innermost(self.subject.placed(row)?),
            _ => None,
        }
    }

    pub(crate) fn explain(&self, row: usize) -> String {
        let subject = &self.subject;
        let Some(holds) = self.test(row) else {
            return format!("a value that `{}` needs is missing", self.kind().key());
        };
        let index = self.index_for(row).flatten();
        match (index, subject.ran(row)) {
            (None, _) if self.relation.same.is_empty() => "its process has no target".to_owned(),
            (None, _) => "no target agrees with it in `same`".to_owned(),
            (Some(Index::After(_)), _) if holds => "it started after every target".to_owned(),
            (Some(Index::After(_)), _) => "it started before the last target ended".to_owned(),
            (Some(Index::Overlaps(coverage)), Some(ran)) => {
                format!(
                    "targets cover {}% of it",
                    show_number(coverage.share(ran) * 100.0, Unit::Count)
                )
            }
            (Some(Index::Inside(_)), _) if holds => "it lies within a target".to_owned(),
            (Some(Index::Inside(_)), _) => {
                format!("it lies within no target; {}", self.parent_of(row))
            }
            (Some(_), _) => self.parent_of(row),
        }
    }

    fn parent_of(&self, row: usize) -> String {
        let parent = self.subject.view.get(row, self.subject.parent).int();
        let found = View::of(&kinds::MARKER, self.rows)
            .zip(parent)
            .and_then(|(markers, parent)| markers.find(parent).map(|row| markers.describe(row)));
        found.map_or("it has no parent".to_owned(), |parent| format!("its parent is {parent}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn rows() -> impl Strategy<Value = Vec<Timed>> {
        prop::collection::vec((0..30_i64, 0..12_i64), 1..12).prop_map(|mut times| {
            times.sort_by_key(|&(start, _)| start);
            let timed =
                |(id, (start, length))| Timed { id, time: Interval { start, end: start + length } };
            (0..).zip(times).map(timed).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn the_indexes_agree_with_a_search_of_all_pairs(rows in rows(), chosen: u16) {
            let targets: Vec<_> = rows.iter().copied().filter(|row| chosen >> row.id & 1 == 1).collect();
            let nests = Nests::new(targets.clone());
            let coverage = Coverage::new(targets.clone());
            let finishes = Finishes::new(targets.iter().map(|one| (one.id, one.time.end, None)));
            for row in rows {
                let Interval { start, end } = row.time;
                let others: Vec<_> = targets.iter().filter(|other| other.id != row.id).collect();

                let holders = others.iter().filter(|other| other.id < row.id && end <= other.time.end);
                prop_assert_eq!(nests.innermost(row), holders.map(|other| other.id).max());

                let last_end = others.iter().map(|other| other.time.end).max();
                prop_assert_eq!(finishes.all_before(row, None), last_end.is_some_and(|last| last <= start));

                let is_covered = |at: &i64| others.iter().any(|other| (other.time.start..other.time.end).contains(at));
                let ticks = start..end.max(start + 1);
                let share = ticks.clone().filter(is_covered).count() as f64 / ticks.count() as f64;
                prop_assert_eq!(coverage.share(row), share);
            }
        }
    }
}
