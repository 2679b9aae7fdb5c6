//! The result of a query as a kind of row, so that manifests can assert on it like on any other.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Cell, Error, Query, TIME_LIMIT};
use crate::rows::{Field, Kind, Placement, Rows, Unit, Value};

/// These stand in for `name` and `id`, which a query may well have among its own columns.
const SHARED: &[Field] = &[Field::new("row", Unit::Text), Field::new("row_number", Unit::Count)];

/// A query with the values of its parameters.
#[derive(Debug)]
pub struct Derived {
    /// The query.
    pub query: Query,
    /// Its rows. They have a field for each column, and `row`: the `name` column, or else them all.
    pub kind: Kind,
    parameters: HashMap<String, Cell>,
}

impl Derived {
    /// Prepares `text`, and takes the value of each `:word` from `words`.
    ///
    /// Kinds live as long as the program, so each distinct query is made once and never freed.
    pub fn get<'a>(
        text: &str,
        words: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<&'static Self, Error> {
        type Key = (String, Vec<(String, String)>);
        static KNOWN: LazyLock<Mutex<HashMap<Key, &'static Derived>>> =
            LazyLock::new(Mutex::default);

        let used = words.filter(|(word, _)| text.contains(&format!(":{word}")));
        let key: Key =
            (text.to_owned(), used.map(|(word, value)| (word.into(), value.into())).collect());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(derived) = known.get(&key) {
            return Ok(derived);
        }
        let query = Query::prepare(text)?;
        let parameters: HashMap<_, _> =
            key.1.iter().map(|(word, value)| (word.clone(), typed(value))).collect();
        if let Some(word) = query.parameters().iter().find(|word| !parameters.contains_key(*word)) {
            return Err(Error::Unbound(word.clone()));
        }
        let fields =
            query.columns().iter().map(|column| Field::new(column.clone().leak(), Unit::Mixed));
        let own = fields.collect::<Vec<_>>().leak();
        let kind = Kind {
            name: "sql",
            placement: Placement::Untimed,
            shared: SHARED,
            own,
            known_names: None,
        };
        let derived = &*Box::leak(Box::new(Self { query, kind, parameters }));
        known.insert(key, derived);
        Ok(derived)
    }

    /// The query as it was written.
    pub fn text(&self) -> &str {
        &self.query.text
    }

    /// Runs the query over `rows`, and adds its result to them, once.
    pub fn add_to(&'static self, rows: &mut Rows) -> Result<(), Error> {
        if rows.table(&self.kind).is_some() {
            return Ok(());
        }
        let result = self.query.run(rows, |word| self.parameters.get(word).cloned(), TIME_LIMIT)?;
        let name_column = self.query.columns().iter().position(|column| column == "name");
        rows.table_mut(&self.kind);
        for (number, cells) in (1..).zip(&result.rows) {
            let named = name_column.map_or(&cells[..], |column| &cells[column..=column]);
            let name = named.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
            let mut values = vec![Value::Text(rows.texts.intern(&name)), Value::Int(number)];
            values.extend(cells.iter().map(|cell| match cell {
                Cell::Missing => Value::Missing,
                Cell::Int(number) => Value::Int(*number),
                Cell::Real(number) => Value::real(*number),
                Cell::Text(text) | Cell::Figure(text) => Value::Text(rows.texts.intern(text)),
            }));
            rows.table_mut(&self.kind).push(values);
        }
        Ok(())
    }
}

/// SQLite never finds a number equal to a text, so a word that reads as a number is bound as one.
fn typed(value: &str) -> Cell {
    let real = || value.parse().ok().filter(|real: &f64| real.is_finite()).map(Cell::Real);
    value.parse().ok().map(Cell::Int).or_else(real).unwrap_or_else(|| Cell::Text(value.to_owned()))
}
