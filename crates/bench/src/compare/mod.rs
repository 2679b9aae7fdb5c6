//! Baselines, and whether benchmarks have become faster or slower than them.

mod baseline;
mod comparison;
mod nvbench;
#[cfg(test)]
pub(crate) mod tests;
mod timing;

use std::path::PathBuf;

pub use baseline::Baseline;
pub use comparison::{Comparison, Pair};
pub use rocspec_stats::{Change, Verdict};
use timing::Timing;

use crate::results::{FileError, Measurement};

/// Why results cannot be saved or compared.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is unusable.
    #[error(transparent)]
    File(#[from] FileError),
    /// The times, which are described, come from the software GPU.
    #[error(
        "the times of {0} are simulated, so they can be neither saved as a baseline nor compared"
    )]
    Simulated(String),
    /// A benchmark has no usable samples.
    #[error("{0:?} has no samples, or one that is no number")]
    NoSamples(String),
    /// Two results of one device have this name.
    #[error("{0:?} was measured twice on one device; give each benchmark a name of its own")]
    Repeated(String),
    /// The times are of different devices.
    #[error(
        "{baseline} was measured on {has}, not on {wanted}; save a baseline on that device first"
    )]
    OtherDevice {
        /// What was to be compared with.
        baseline: String,
        /// Its devices.
        has: String,
        /// The device of the new results.
        wanted: String,
    },
    /// The baseline holds none of the benchmarks.
    #[error("{} has no result to compare with {wanted}", path.display())]
    NothingInCommon {
        /// The baseline.
        path: PathBuf,
        /// What was looked for.
        wanted: String,
    },
}

/// Compares two measurements of one device, whatever their names.
pub fn compare(old: &Measurement, new: &Measurement) -> Result<Change, Error> {
    let (old, new) = (Timing::of(old)?, Timing::of(new)?);
    if old.device != new.device {
        let (has, wanted) = (old.device.to_string(), new.device.to_string());
        return Err(Error::OtherDevice { baseline: format!("{:?}", old.name), has, wanted });
    }
    Ok(Pair::of(&old, &new).change)
}
