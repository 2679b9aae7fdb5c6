//! The one place where errors are shown and exit statuses are given their meaning.
//!
//! 0: all held. 1: something did not hold. 2: the input or the set-up is wrong.

use std::process::ExitCode;

use miette::{MietteHandlerOpts, Report};

/// The status for wrong input or set-up, which clap also gives to wrong arguments.
pub const WRONG_INPUT: u8 = 2;

/// What a command ends in. A check that does not hold is no error, but [`ExitCode::FAILURE`].
pub type Outcome = Result<ExitCode, Report>;

/// The status of a command whose checks all held, or did not.
pub fn status(holds: bool) -> ExitCode {
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Runs a command and shows its error, if any.
pub fn report(command: impl FnOnce() -> Outcome) -> ExitCode {
    // Wrapping would break the paths and commands that people copy out of a message.
    miette::set_hook(Box::new(|_| Box::new(MietteHandlerOpts::new().wrap_lines(false).build())))
        .expect("no report has been made yet");
    command().unwrap_or_else(|error| {
        eprintln!("{error:?}");
        ExitCode::from(WRONG_INPUT)
    })
}
