//! `rocspec run`.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;

use miette::miette;
use rocspec_launch::why_not_started;
use rocspec_profiler::foreground;

use crate::exit::Outcome;
use crate::running::RunArguments;

/// Run a program on a backend, untraced, with `roctx` importable
#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    running: RunArguments,

    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

impl Run {
    pub fn run(self) -> Outcome {
        let (program, arguments) = (&self.words[0], &self.words[1..]);
        let not_started = |cause| {
            miette!("cannot run {}: {}", program.display(), why_not_started(program, &cause))
        };
        if self.running.check {
            return self.running.run(|launcher| {
                foreground::run(launcher.command(program).args(arguments)).map_err(not_started)
            });
        }
        // The program takes this process's place, so its streams, signals and status are its own.
        Err(not_started(self.running.launcher()?.command(program).args(arguments).exec()))
    }
}
