//! What the software GPU counts, shared by those who count it, record it and name it.
//!
//! The interpreter adds up [`Counts`]. The driver hands them to the preloaded tool on a [`Sheet`], and
//! the tool records each [`Counter`] that was asked for. [`banks`] also serves the latency model.

pub mod banks;
mod counters;
mod counts;
mod sheet;

pub use counters::{COUNTERS, Counter};
pub use counts::{Count, Counts, LINE_BYTES};
pub use sheet::{KernelLdsAddresses, LdsPattern, Sheet};
