//! Checks the rows of a run against the expectations of a manifest.
//!
//! This is a pure function of rows and expectations. It goes by the description of each kind of
//! row, never by its name, and starts no process.
//!
//! Here a manifest is held against a stored trace, and one of its expectations fails:
//!
//! ```
//! use rocspec_check::{Baseline, Figures, Outcome, check};
//! use rocspec_manifest::{Folders, Machine, Manifest};
//!
//! let text = r#"
//! [[test]]
//! name = "app"
//! command = ["./app"]
//! expect = [{ kernel = "scale", count = 2 }, { kernel = "fill", each = { workgroup_x = "{wave}" } }]
//! "#;
//! let (backend, arch, gpu) = ("amd".into(), "gfx942".into(), "MI300X".into());
//! let machine = Machine { backend, arch, gpu, gpus: 1, wave: 64 };
//! let cases = Manifest::parse("app.toml".into(), "app", text).cases(&[machine.into()], |_| true)?;
//! let plan = cases[0].plan(&Folders::placeholders())?;
//!
//! let trace = rocspec_trace::open(&["../../bin/traces/made-up_kernel_trace.csv"])?;
//! let rows = rocspec_trace::to_rows(&*trace)?;
//! let checks = check(&plan.expect, &rows, &mut Baseline::Compare(&Figures::new()));
//!
//! let outcomes = Vec::from_iter(checks.iter().map(|check| &check.outcome));
//! assert!(matches!(outcomes[..], [Outcome::Held, Outcome::Failed(_)]), "{checks:?}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assertion;
mod baseline;
mod cursor;
mod expectation;
mod groups;
mod invariants;
mod relation;
mod select;
mod timeline;
mod view;

use rocspec_manifest::{Expectation, Span};
use rocspec_trace::rows::{Placement, Rows};
use serde::{Deserialize, Serialize};

pub use baseline::{Baseline, Figures, Stored};
pub use timeline::{Bar, Queued, Role, Timeline};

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

impl Outcome {
    /// Why it does not hold, if it failed.
    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            _ => None,
        }
    }

    /// Why it could not be made, if it was skipped.
    pub fn skip_reason(&self) -> Option<&str> {
        match self {
            Self::Skipped(reason) => Some(reason),
            _ => None,
        }
    }
}

/// Why a check does not hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// What was found instead.
    pub found: String,
    /// A few more lines, such as the first rows at fault or the nearest names.
    pub details: Vec<String>,
    /// The rows concerned, if they have times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeline: Option<Box<Timeline>>,
    /// The ids of the first rows at fault, until the timeline is made of them.
    #[serde(skip)]
    at_fault: Vec<i64>,
}

impl Failure {
    /// A failure with no details.
    pub fn new(found: impl Into<String>) -> Self {
        Self::with_details(found, Vec::new())
    }

    /// A failure with a few more lines.
    pub fn with_details(found: impl Into<String>, details: Vec<String>) -> Self {
        Self { found: found.into(), details, ..Self::default() }
    }

    /// Names the rows at fault.
    fn blaming(mut self, view: &view::View<'_>, rows: impl IntoIterator<Item = usize>) -> Self {
        // Only traced rows have ids that no other kind shares.
        if view.table.kind().placement != Placement::Untimed {
            let first = rows.into_iter().take(timeline::MAX_AT_FAULT);
            self.at_fault = first.map(|row| view.id(row)).collect();
        }
        self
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
