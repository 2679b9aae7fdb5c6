//! Rows: the one form in which everything that a run produced reaches the checks.
//!
//! A [`Kind`] describes its fields as data, and a [`Table`] stores them by column, so code that
//! selects and asserts needs to know no kind by name.

mod kind;
pub mod kinds;
mod table;

pub use kind::{Field, Kind, Placement, Unit};
pub use table::{Real, Symbol, Table, Texts, Value};

/// All the rows of one run.
#[derive(Debug, Default)]
pub struct Rows {
    tables: Vec<Table>,
    unavailable: Vec<(&'static Kind, String)>,
    unavailable_names: Vec<(&'static Kind, String, String)>,
    unmeasured: Vec<(&'static Kind, String)>,
    /// The text behind every [`Symbol`] in the tables.
    pub texts: Texts,
    /// How many records are known to be missing. Above 0, no check on traced rows can hold.
    pub lost: u64,
    /// Whether the run used the software GPU, so that its times say nothing about a card.
    pub simulated: bool,
}

impl Rows {
    /// The rows of one kind, or `None` if that kind was not collected.
    pub fn table(&self, kind: &Kind) -> Option<&Table> {
        self.tables.iter().find(|table| table.kind() == kind)
    }

    /// The rows of one kind, which from now on counts as collected, even if it stays empty.
    pub fn table_mut(&mut self, kind: &'static Kind) -> &mut Table {
        let known = self.tables.iter().position(|table| table.kind() == kind);
        let index = known.unwrap_or_else(|| {
            self.tables.push(Table::new(kind));
            self.tables.len() - 1
        });
        &mut self.tables[index]
    }

    /// Notes that the run cannot supply this kind, so that checks on it are skipped.
    pub fn mark_unavailable(&mut self, kind: &'static Kind, reason: String) {
        self.unavailable.push((kind, reason));
    }

    /// The reason given to [`Self::mark_unavailable`].
    pub fn why_unavailable(&self, kind: &Kind) -> Option<&str> {
        reason_for(kind, &self.unavailable)
    }

    /// Notes that the run cannot supply the rows of this name or glob, so that checks which select
    /// it are skipped.
    pub fn mark_name_unavailable(&mut self, kind: &'static Kind, name: String, reason: String) {
        self.unavailable_names.push((kind, name, reason));
    }

    /// The reason given to [`Self::mark_name_unavailable`].
    pub fn why_name_unavailable(&self, kind: &Kind, name: &str) -> Option<&str> {
        let found = self.unavailable_names.iter().find(|it| it.0 == kind && it.1 == name);
        found.map(|(.., reason)| reason.as_str())
    }

    /// Notes that the rows of this kind lack their times, so that checks on those are skipped.
    pub fn mark_unmeasured(&mut self, kind: &'static Kind, reason: String) {
        self.unmeasured.push((kind, reason));
    }

    /// The reason given to [`Self::mark_unmeasured`].
    pub fn why_unmeasured(&self, kind: &Kind) -> Option<&str> {
        reason_for(kind, &self.unmeasured)
    }

    /// The table of every kind that was collected.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }
}

fn reason_for<'a>(kind: &Kind, reasons: &'a [(&'static Kind, String)]) -> Option<&'a str> {
    reasons.iter().find(|(other, _)| *other == kind).map(|(_, reason)| reason.as_str())
}
