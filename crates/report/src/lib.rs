//! How results are shown: a [`Table`] for terminals and spreadsheets, a [`Page`] for browsers,
//! the parts of a [`plot`], text that is safe in [`markup`], and figures in their [`units`].

mod format;
pub mod markup;
mod page;
pub mod plot;
mod table;
pub mod units;

pub use format::Format;
pub use page::Page;
pub use table::{Cell, Table, csv_cause, inert};
