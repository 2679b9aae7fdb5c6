//! What benchmarks measured, and the JSON in which that is printed, stored and passed on.

mod files;
mod measurement;
mod stored;

pub use files::{FileError, RESULTS_VARIABLE, Report, publish, read_published};
pub(crate) use files::{parse, read_text};
pub use measurement::{Clocks, Device, Measurement, Sample};
