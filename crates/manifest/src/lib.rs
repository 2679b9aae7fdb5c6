//! Reads manifests and expands them into cases. It starts no process and opens no GPU.
//!
//! A file is read in three steps, since most strings mean something only once their `{words}` are
//! replaced: [`Manifest::parse`] finds the tests, [`Manifest::cases`] multiplies them by their
//! matrices and the machines, and [`Case::plan`] gives the typed description of one run. Each step
//! reports all the problems that it finds, with their places.

mod case;
mod condition;
mod discover;
mod error;
mod expectation;
mod glob;
mod instrument;
mod keys;
mod manifest;
mod node;
mod plan;
mod quantity;
mod rule;
mod schema;
mod source;
mod template;
#[doc(hidden)]
pub mod testing;
mod tier;
mod workload;

pub use case::{Case, Folders, Machine};
pub use condition::{Condition, NumberCondition};
pub use discover::{LoadError, load};
pub use error::{ManifestError, nearest};
pub use expectation::{
    Aggregate, Assertion, Claim, Expectation, FieldCondition, Filter, Group, Per, Relation,
    RelationKind, RowExpectation, Selection, Sequence,
};
pub use glob::Glob;
pub use instrument::{Instrument, Reading};
pub use manifest::Manifest;
pub use plan::{Exit, ExpectedFailure, Plan};
pub use schema::schema;
pub use source::{Source, Span, Spanned};
pub use template::escape_words;
pub use tier::Tier;
pub use workload::{Language, Workload};

/// The largest manifest that is read.
pub const MAX_MANIFEST_BYTES: u64 = 8 << 20;
/// The most cases that one run expands.
pub const MAX_CASES: usize = 100_000;

#[cfg(test)]
mod tests;
