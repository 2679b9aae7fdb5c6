//! Tests of the whole product, through the `rocspec` command: a module for each part.

#![allow(clippy::unwrap_used)]

mod bad_machines;
mod bench;
mod build;
mod checking;
mod completions;
mod counters;
mod docs;
mod doctor;
mod doctor_report;
mod flags;
mod gpu_tracing;
mod hip_tests;
mod init;
mod install;
mod instructions;
mod latency;
mod latency_sources;
mod matrix;
mod other_tools;
mod output;
mod own_manifests;
mod perf;
mod perf_sweep;
mod reading;
mod reports;
mod roctx;
mod run;
mod software_gpu;
mod solutions;
mod support;
mod test;
mod trace;
