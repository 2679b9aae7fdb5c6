//! One table, read through the fields that the language itself gives a meaning.

use rocspec_report::units;
use rocspec_trace::rows::{Kind, Placement, Rows, Table, Texts, Unit, Value};

/// How many rows or names a failure lists.
pub(crate) const EXAMPLES: usize = 3;
/// How much of one name a message shows.
pub(crate) const NAME_CHARACTERS: usize = 160;

/// A stretch of time in nanoseconds. One that never ended lasts to `i64::MAX`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Interval {
    pub start: i64,
    pub end: i64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct View<'a> {
    pub table: &'a Table,
    pub texts: &'a Texts,
    start: Option<usize>,
    end: Option<usize>,
    launch: Option<usize>,
}

impl<'a> View<'a> {
    /// Every kind begins with its name.
    pub(crate) const NAME: usize = 0;

    pub(crate) fn new(table: &'a Table, texts: &'a Texts) -> Self {
        let column = |name| table.kind().field(name).map(|(column, _)| column);
        Self { table, texts, start: column("start"), end: column("end"), launch: column("launch") }
    }

    pub(crate) fn of(kind: &Kind, rows: &'a Rows) -> Option<Self> {
        rows.table(kind).map(|table| Self::new(table, &rows.texts))
    }

    pub(crate) fn column(&self, field: &str) -> Option<usize> {
        self.table.kind().field(field).map(|(column, _)| column)
    }

    /// The columns by which a selector matches a row.
    pub(crate) fn name_columns(&self) -> Vec<usize> {
        self.with_short_name(Self::NAME)
    }

    /// `column`, and `short_name` too if `column` holds a kernel's full name.
    pub(crate) fn with_short_name(&self, column: usize) -> Vec<usize> {
        let is_full_name = column == self.column("kernel").unwrap_or(Self::NAME);
        [column].into_iter().chain(self.column("short_name").filter(|_| is_full_name)).collect()
    }

    pub(crate) fn get(&self, row: usize, column: Option<usize>) -> Value {
        column.map_or(Value::Missing, |column| self.table.get(row, column))
    }

    pub(crate) fn text(&self, row: usize, column: usize) -> &'a str {
        match self.table.get(row, column) {
            Value::Text(symbol) => self.texts.get(symbol),
            _ => "",
        }
    }

    pub(crate) fn name(&self, row: usize) -> &'a str {
        self.text(row, Self::NAME)
    }

    pub(crate) fn id(&self, row: usize) -> i64 {
        self.table.ids()[row]
    }

    /// The row with this id.
    pub(crate) fn find(&self, id: i64) -> Option<usize> {
        self.table.ids().binary_search(&id).ok()
    }

    /// When the row ran.
    pub(crate) fn ran(&self, row: usize) -> Option<Interval> {
        let start = self.get(row, self.start).int()?;
        Some(Interval { start, end: self.get(row, self.end).int().unwrap_or(i64::MAX) })
    }

    /// Where the row lies among the host's ranges: device work lies at its launch.
    pub(crate) fn placed(&self, row: usize) -> Option<Interval> {
        if self.table.kind().placement == Placement::Device {
            return self.get(row, self.launch).int().map(|at| Interval { start: at, end: at });
        }
        self.ran(row)
    }

    pub(crate) fn describe(&self, row: usize) -> String {
        let (kind, name, id) = (self.table.kind().name, quoted(self.name(row)), self.id(row));
        // The rows of one counter, or of one instruction, differ only in their kernel.
        let kernel = self.column("kernel").map(|column| self.text(row, column));
        match kernel.filter(|kernel| !kernel.is_empty()) {
            Some(kernel) => format!("{kind} {name} (id {id}) of kernel {}", quoted(kernel)),
            None => format!("{kind} {name} (id {id})"),
        }
    }

    /// What to add to a failure that found rows without this field.
    pub(crate) fn why_missing(&self, field: &str) -> String {
        self.table.why_missing(field).map_or_else(String::new, |reason| format!(": {reason}"))
    }

    pub(crate) fn show(&self, value: Value, unit: Unit) -> String {
        match value {
            Value::Missing => "missing".to_owned(),
            Value::Bool(truth) => truth.to_string(),
            Value::Text(symbol) => quoted(self.texts.get(symbol)),
            number => show_number(number.number().unwrap_or(f64::NAN), unit),
        }
    }
}

pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(NAME_CHARACTERS) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

pub(crate) fn show_number(number: f64, unit: Unit) -> String {
    if matches!(unit, Unit::Nanoseconds | Unit::Microseconds) {
        return units::time(number);
    }
    // Sizes are usually compared exactly, so they are not rounded to a larger unit.
    let suffix = if unit == Unit::Bytes { " bytes" } else { "" };
    let digits = format!("{number:.6}");
    format!("{}{suffix}", digits.trim_end_matches('0').trim_end_matches('.'))
}

pub(crate) fn rows_in_words(count: usize) -> String {
    match count {
        0 => "no row".to_owned(),
        _ => units::counted(count, "row"),
    }
}
