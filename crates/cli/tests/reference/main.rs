//! Tests on AMD's own programs and captures, which are not part of this repository.
//!
//! `ROCSPEC_REFERENCE_DATA` names the folder that holds `seeds/` and `captures/`. Without it these
//! tests are reported as ignored.

#![allow(clippy::unwrap_used)]

mod formats;
mod instructions;
mod latency;
mod latency_blind;
mod latency_captures;
mod nvbench;
mod perf;
mod perf_model;
mod recordings;
mod seeds;
mod solutions;
#[allow(dead_code, reason = "shared with the `cli` tests, which use all of it")]
#[path = "../cli/support.rs"]
mod support;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};

/// A name, and a test that is given the folder of reference data.
type Test = (&'static str, fn(&Path));

fn main() {
    let data = std::env::var_os("ROCSPEC_REFERENCE_DATA").map(PathBuf::from);
    let trials = [
        formats::TESTS,
        latency_blind::TESTS,
        latency_captures::TESTS,
        latency::TESTS,
        nvbench::TESTS,
        perf::TESTS,
        perf_model::TESTS,
        recordings::TESTS,
        seeds::TESTS,
        solutions::TESTS,
        instructions::TESTS,
    ]
    .concat()
    .into_iter()
    .map(|(name, test)| {
        let data = data.clone();
        let is_unset = data.is_none();
        let run = move || {
            test(&data.ok_or("ROCSPEC_REFERENCE_DATA is not set")?.canonicalize()?);
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(is_unset)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
