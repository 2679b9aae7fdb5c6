//! How results are shown: a [`Table`] for terminals and spreadsheets, and figures in their [`units`].

mod table;
pub mod units;

pub use table::{Cell, Table};
