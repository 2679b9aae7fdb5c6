//! Traces as data, outside the workload's process.

pub mod rows;
