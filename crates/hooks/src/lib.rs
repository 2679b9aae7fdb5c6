//! What the preloaded libraries share to step into a workload: a [`dlsym`] of their own, the HSA
//! runtime's [`Tables`], and threads and locks that leave the workload undisturbed.
//!
//! Each library links a copy of its own, so they share code and no state.

pub mod dlsym;
mod tables;
mod threads;

pub use tables::{Tables, Unsupported};
pub use threads::{lock, without_signals};
