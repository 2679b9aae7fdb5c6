//! Read-only SQLite queries over [`Rows`]: a table for each kind, a column for each field.
//!
//! Times are in nanoseconds (microseconds in `_us` fields), truths are 0 and 1, and a missing
//! value is `NULL`.

mod database;
mod derived;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

pub use rocspec_report::{Cell, Table};
use rusqlite::ErrorCode;
use rusqlite::types::{Value, ValueRef};

use self::database::Database;
pub use self::derived::Derived;
use crate::rows::{Field, Kind, Rows};

/// How long a query may run, unless its caller knows better.
pub const TIME_LIMIT: Duration = Duration::from_secs(60);

const LARGEST_RESULT_MIB: usize = 1024;
const STEPS_BETWEEN_CLOCK_READS: i32 = 1000;

/// Why a query gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// SQLite did not understand it, or could not finish it.
    #[error("{0}")]
    Sqlite(String),
    /// It would do something other than read.
    #[error("a query must be one SELECT, which only reads")]
    NotSelect,
    /// It has a parameter such as `?`.
    #[error("a parameter is written `:word`, not `{0}`")]
    UnnamedParameter(String),
    /// The caller had no value for this parameter.
    #[error("the parameter `:{0}` has no value")]
    Unbound(String),
    /// It ran for this long, and was stopped.
    #[error("the query was stopped at its time limit of {0:?}")]
    TooSlow(Duration),
    /// Its result would fill the memory.
    #[error("the result is larger than {LARGEST_RESULT_MIB} MiB; add a LIMIT")]
    TooLarge,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error {
            rusqlite::Error::MultipleStatement => Self::NotSelect,
            rusqlite::Error::SqlInputError { error, .. }
            | rusqlite::Error::SqliteFailure(error, _)
                if error.code == ErrorCode::AuthorizationForStatementDenied =>
            {
                Self::NotSelect
            }
            rusqlite::Error::SqlInputError { msg, .. } => Self::Sqlite(msg),
            other => Self::Sqlite(other.to_string()),
        }
    }
}

/// What a query reads of one kind.
#[derive(Debug, Clone, PartialEq)]
pub struct Read {
    /// The kind.
    pub kind: &'static Kind,
    /// The fields, of which `count(*)` needs none.
    pub fields: Vec<&'static Field>,
}

/// A query that SQLite accepts.
#[derive(Debug, Clone, PartialEq)]
pub struct Query {
    text: String,
    columns: Vec<String>,
    parameters: Vec<String>,
    reads: Vec<Read>,
}

impl Query {
    /// Checks a query, which needs no rows.
    pub fn prepare(text: &str) -> Result<Self, Error> {
        let database = Database::new()?;
        let reads = database.reads_of(text)?;
        let statement = database.connection.prepare(text)?;
        let parameter = |index| {
            let name = statement.parameter_name(index).unwrap_or("?");
            let word = name.strip_prefix(':').map(str::to_owned);
            word.ok_or_else(|| Error::UnnamedParameter(name.to_owned()))
        };
        Ok(Self {
            text: text.to_owned(),
            columns: statement.column_names().into_iter().map(str::to_owned).collect(),
            parameters: (1..=statement.parameter_count())
                .map(parameter)
                .collect::<Result<_, _>>()?,
            reads,
        })
    }

    /// The names of the result's columns.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// The words of its `:word` parameters, each once.
    pub fn parameters(&self) -> &[String] {
        &self.parameters
    }

    /// The kinds that it reads.
    pub fn reads(&self) -> &[Read] {
        &self.reads
    }

    /// Whether it reads a field that is a time.
    pub fn reads_time(&self) -> bool {
        self.reads.iter().flat_map(|read| &read.fields).any(|field| field.reads_time())
    }

    /// Runs it, asking `parameter` for the value of each word. A kind that `rows` lacks is empty.
    pub fn run(
        &self,
        rows: &Rows,
        parameter: impl Fn(&str) -> Option<Cell>,
        limit: Duration,
    ) -> Result<Table, Error> {
        let value = |word: &String| match parameter(word) {
            None => Err(Error::Unbound(word.clone())),
            Some(Cell::Missing) => Ok(Value::Null),
            Some(Cell::Int(number)) => Ok(Value::Integer(number)),
            Some(Cell::Real(number)) => Ok(Value::Real(number)),
            Some(Cell::Text(text) | Cell::Figure(text)) => Ok(Value::Text(text)),
        };
        let values = self.parameters.iter().map(value).collect::<Result<Vec<_>, _>>()?;
        let database = Database::new()?;
        self.reads.iter().try_for_each(|read| database.load(read, rows))?;

        let began = Instant::now();
        let is_late = move || began.elapsed() > limit;
        database.connection.progress_handler(STEPS_BETWEEN_CLOCK_READS, Some(is_late));
        let mut statement = database.connection.prepare(&self.text)?;
        let mut found = statement.query(rusqlite::params_from_iter(values))?;
        let stopped = |error: rusqlite::Error| match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => Error::TooSlow(limit),
            _ => error.into(),
        };
        let (mut table, mut bytes) = (Table::new(&self.columns), 0);
        while let Some(row) = found.next().map_err(stopped)? {
            let cells = (0..self.columns.len()).map(|column| row.get_ref(column).map(cell));
            let cells = cells.collect::<Result<Vec<_>, _>>()?;
            bytes += size_of_val(&cells) + cells.iter().map(footprint).sum::<usize>();
            if bytes > LARGEST_RESULT_MIB << 20 {
                return Err(Error::TooLarge);
            }
            table.rows.push(cells);
        }
        Ok(table)
    }
}

fn cell(value: ValueRef<'_>) -> Cell {
    match value {
        ValueRef::Null => Cell::Missing,
        ValueRef::Integer(number) => Cell::Int(number),
        ValueRef::Real(number) => Cell::Real(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Cell::Text(String::from_utf8_lossy(bytes).into_owned())
        }
    }
}

fn footprint(cell: &Cell) -> usize {
    size_of::<Cell>() + if let Cell::Text(text) = cell { text.len() } else { 0 }
}
