//! `rocspec trace`.

use std::ffi::OsString;
use std::process::ExitCode;

use miette::{IntoDiagnostic, bail};
use rocspec_profiler::{Flags, Plan, counters};

use crate::exit::Outcome;
use crate::output;
use crate::running::RunArguments;

/// Run a program under the profiler, with rocprofv3's flags and files
#[derive(clap::Args)]
pub struct Trace {
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", last = true)]
    words: Vec<OsString>,

    #[command(flatten)]
    running: RunArguments,

    #[command(flatten)]
    flags: Flags,
}

impl Trace {
    pub fn run(self) -> Outcome {
        let Some(plan) = Plan::new(&self.flags, std::env::vars_os()).into_diagnostic()? else {
            println!("rocspec {}", env!("CARGO_PKG_VERSION"));
            return Ok(ExitCode::SUCCESS);
        };
        if plan.lists_counters() {
            eprintln!(
                "rocspec: these are the software GPU's counters; `rocprofv3 -L` lists a card's"
            );
            output::print(|out| out.write_all(counters::listing().as_bytes()))?;
            return Ok(ExitCode::SUCCESS);
        }
        let Some((program, arguments)) = self.words.split_first() else {
            bail!("no program was given: name it after `--`");
        };
        self.running.run(|launcher| plan.run(launcher, program, arguments).into_diagnostic())
    }
}
