//! Runs the cases of manifests: builds each workload, runs it on a backend, and checks its rows.
//!
//! Cases are libtest-mimic trials, so filters, listing and threads work as in `cargo test`.

mod baselines;
mod cards;
pub mod checking;
pub mod checkup;
mod collect;
mod counters;
mod error;
mod execute;
mod harness;
pub mod init;
pub mod latency;
mod measurements;
mod nvidia;
mod options;
mod prepare;
mod process;
mod readings;
pub mod reports;
mod rerun;
pub mod results;
mod runtime;
mod scratch;
mod selection;
mod stored;
mod suite;
mod tail;
mod terminal;
pub mod text;
mod thread_trace;
mod validate;
mod verdict;
mod workload;

pub use error::Error;
pub use harness::harness;
pub use options::{Options, Suite, Words};
pub use suite::run;
pub use validate::validate;
