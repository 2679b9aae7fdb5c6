//! Runs manifests as a test target of a user's own crate.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

use crate::results::Conclusion;
use crate::{Error, Options};

#[derive(Parser)]
struct TestTarget {
    #[command(flatten)]
    options: Options,
}

/// The `main` of a test target with `harness = false`, for `cargo test` and `cargo nextest run`.
/// `manifests` is a file or a folder, relative to the package.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     rocspec_runner::harness("manifests")
/// }
/// ```
#[allow(clippy::needless_doctest_main, reason = "the example is the whole of a test target")]
pub fn harness(manifests: impl AsRef<Path>) -> ExitCode {
    let mut options = TestTarget::parse().options;
    if options.suite.manifests.is_empty() {
        options.suite.manifests.push(manifests.as_ref().to_owned());
    }
    match crate::run(&options) {
        Ok(conclusion) => conclusion.exit_code(),
        // Cargo hands its filter to every test target, and most have nothing that fits it.
        Err(Error::NothingSelected { .. }) if !options.libtest.exact => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{:?}", miette::Report::new(error));
            Conclusion::Error.exit_code()
        }
    }
}
