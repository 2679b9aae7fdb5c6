//! `rocspec completions`.

use std::process::ExitCode;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::exit::Outcome;
use crate::{Arguments, output};

/// Print the script with which a shell completes rocspec's commands and flags
#[derive(clap::Args)]
pub struct Completions {
    /// The shell that is to read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        // The generator panics if a write fails, as it does in a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut public_commands(), "rocspec", &mut script);
        output::print(|out| out.write_all(&script))?;
        Ok(ExitCode::SUCCESS)
    }
}

/// The generator would offer the hidden commands too, and clap cannot remove one.
fn public_commands() -> clap::Command {
    let all = Arguments::command();
    clap::Command::new("rocspec")
        .version(env!("CARGO_PKG_VERSION"))
        .args(all.get_arguments())
        .subcommands(all.get_subcommands().filter(|command| !command.is_hide_set()))
}
