//! Statistics for timings: a [`Summary`] of samples, and the [`Verdict`] on two [`Estimate`]s.

mod change;
mod summary;

pub use change::{Change, Estimate, Thresholds, Verdict};
pub use summary::{Interval, Summary, lower_median};
