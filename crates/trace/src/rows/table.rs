//! Rows of one kind, stored by column, with each distinct text stored once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Kind, Unit};

/// Stands for a text in [`Texts`]. Equal texts have equal symbols.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);

impl Symbol {
    /// A number below [`Texts::count`], for tables that hold something for each text.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The distinct texts of a run.
#[derive(Debug, Default)]
pub struct Texts {
    texts: Vec<Arc<str>>,
    symbols: FxHashMap<Arc<str>, Symbol>,
}

impl Texts {
    /// The symbol of `text`, which is stored if it is new.
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.symbols.get(text) {
            return symbol;
        }
        let symbol = Symbol(self.texts.len() as u32);
        let text = Arc::<str>::from(text);
        self.texts.push(Arc::clone(&text));
        self.symbols.insert(text, symbol);
        symbol
    }

    /// The text that `symbol` stands for.
    pub fn get(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    /// How many distinct texts there are.
    pub fn count(&self) -> usize {
        self.texts.len()
    }
}

/// One field of one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Value {
    /// The row does not have it, as an open range has no end.
    Missing,
    /// For [`Unit::Count`], [`Unit::Bytes`] and [`Unit::Nanoseconds`].
    Int(i64),
    /// For [`Unit::Real`], [`Unit::Microseconds`] and [`Unit::FromTimes`].
    Real(Real),
    /// For [`Unit::Bool`].
    Bool(bool),
    /// For [`Unit::Text`].
    Text(Symbol),
}

/// A number that is not NaN, and so can be compared and hashed by its bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Real(i64);

impl Value {
    /// NaN counts as missing.
    pub fn real(number: f64) -> Self {
        // Adding 0 turns -0 into 0, whose bits would otherwise read as a missing cell.
        let bits = (number + 0.0).to_bits().cast_signed();
        if number.is_nan() { Self::Missing } else { Self::Real(Real(bits)) }
    }

    /// The number, if it is one.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(number as f64),
            Self::Real(Real(bits)) => Some(f64::from_bits(bits.cast_unsigned())),
            _ => None,
        }
    }

    /// The whole number, if it is one.
    pub fn int(self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(number),
            _ => None,
        }
    }
}

const MISSING: i64 = i64::MIN;

/// The rows of one kind, in the order of their ids.
#[derive(Debug)]
pub struct Table {
    kind: &'static Kind,
    columns: Vec<(Unit, Vec<i64>)>,
    /// The values of [`Unit::Mixed`] columns, whose cells are places in this list.
    mixed: Vec<Value>,
    /// By field, why values are missing.
    gaps: Vec<(&'static str, String)>,
}

impl Table {
    pub(super) fn new(kind: &'static Kind) -> Self {
        let columns = kind.fields().map(|field| (field.unit, Vec::new())).collect();
        Self { kind, columns, mixed: Vec::new(), gaps: Vec::new() }
    }

    /// What these rows are.
    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    /// How many rows there are.
    pub fn len(&self) -> usize {
        self.columns[0].1.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The id of each row.
    pub fn ids(&self) -> &[i64] {
        &self.columns[1].1
    }

    /// Adds a row, given in the order of [`Kind::fields`]. Fields left off the end are missing.
    pub fn push(&mut self, values: impl IntoIterator<Item = Value>) {
        let mut values = values.into_iter();
        for (unit, cells) in &mut self.columns {
            cells.push(match values.next().unwrap_or(Value::Missing) {
                Value::Missing => MISSING,
                value if *unit == Unit::Mixed => {
                    self.mixed.push(value);
                    self.mixed.len() as i64 - 1
                }
                Value::Int(number) | Value::Real(Real(number)) => number,
                Value::Bool(truth) => truth.into(),
                Value::Text(symbol) => symbol.0.into(),
            });
        }
    }

    /// Notes why rows lack this field, for the message of a check that needs it.
    pub fn explain_missing(&mut self, field: &'static str, reason: String) {
        self.gaps.push((field, reason));
    }

    /// The reason given to [`Self::explain_missing`].
    pub fn why_missing(&self, field: &str) -> Option<&str> {
        self.gaps.iter().find(|(name, _)| *name == field).map(|(_, reason)| reason.as_str())
    }

    /// One field of one row; [`Kind::field`] gives the column.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Value {
        let (unit, cells) = &self.columns[column];
        match (cells[row], unit) {
            (MISSING, _) => Value::Missing,
            (cell, Unit::Text) => Value::Text(Symbol(cell as u32)),
            (cell, Unit::Mixed) => self.mixed[cell as usize],
            (cell, Unit::Real | Unit::Microseconds | Unit::FromTimes) => Value::Real(Real(cell)),
            (cell, Unit::Bool) => Value::Bool(cell != 0),
            (cell, Unit::Count | Unit::Bytes | Unit::Nanoseconds) => Value::Int(cell),
        }
    }
}
