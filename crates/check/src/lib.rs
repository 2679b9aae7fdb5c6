//! Checks the rows of a run against the expectations of a manifest.
//!
//! This is a pure function of rows and expectations. It goes by the description of each kind of
//! row, never by its name, and starts no process.

mod assertion;
mod baseline;
mod expectation;
mod invariants;
mod relation;
mod select;
mod view;

use rocspec_manifest::{Expectation, Span};
use rocspec_trace::rows::Rows;
use serde::{Deserialize, Serialize};

pub use baseline::{Baseline, Figures, Stored};

/// One assertion and what came of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// Where it stands in the manifest; `None` for what must hold of any trace.
    pub span: Option<Span>,
    /// What was expected, in words.
    pub expected: String,
    /// What came of it.
    pub outcome: Outcome,
}

/// What came of a check.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "outcome", content = "why", rename_all = "lowercase")]
pub enum Outcome {
    /// It holds.
    Held,
    /// It does not.
    Failed(Failure),
    /// It could not be made, for this reason.
    Skipped(String),
}

/// Why a check does not hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What was found instead.
    pub found: String,
    /// A few more lines, such as the first rows at fault or the nearest names.
    pub details: Vec<String>,
}

impl Failure {
    /// A failure with no details.
    pub fn new(found: impl Into<String>) -> Self {
        Self { found: found.into(), details: Vec::new() }
    }
}

/// The checks of `expectations`, after those of what must hold of any trace that fail.
pub fn check(expectations: &[Expectation], rows: &Rows, baseline: &mut Baseline<'_>) -> Vec<Check> {
    let mut checks = invariants::violations(rows);
    for one in expectations {
        checks.extend(expectation::check(one, rows, baseline));
    }
    checks
}

#[cfg(test)]
mod tests;
