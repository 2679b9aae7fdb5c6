//! Runs the cases of manifests: builds each workload, runs it on a backend, and checks its rows.
//!
//! Cases are libtest-mimic trials, so filters, listing and threads work as in `cargo test`.

mod collect;
mod error;
mod execute;
mod options;
mod prepare;
mod process;
mod report;
pub mod reports;
mod result;
pub mod results;
mod scratch;
mod suite;
mod workload;

pub use error::Error;
pub use options::Options;
pub use suite::{Conclusion, run};
