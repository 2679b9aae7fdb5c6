//! Tests of rocspec together with other programs, which `.ci/install` installs.
//!
//! A test whose programs are missing is reported as ignored, except in CI, where it fails.

#![allow(clippy::unwrap_used)]

mod browser;
mod cmake;
mod ctest;
mod mpi;
mod schema;
#[allow(dead_code, reason = "shared with the `cli` tests, which use all of it")]
#[path = "../cli/support.rs"]
mod support;

use libtest_mimic::{Arguments, Trial};

/// A name, the programs that must be on `PATH`, and the test.
type Test = (&'static str, &'static [&'static str], fn());

const MODULES: &[&[Test]] =
    &[browser::TESTS, cmake::TESTS, ctest::TESTS, mpi::TESTS, schema::TESTS];

fn main() {
    let is_ci = std::env::var_os("CI").is_some();
    let trials = MODULES.concat().into_iter().map(|(name, programs, test)| {
        let missing = programs.iter().find(|program| which::which(program).is_err());
        let run = move || match missing {
            Some(program) => Err(format!("`{program}` is not installed").into()),
            None => {
                test();
                Ok(())
            }
        };
        Trial::test(name, run).with_ignored_flag(missing.is_some() && !is_ci)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}
