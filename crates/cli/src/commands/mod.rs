//! The subcommands, a file each.

mod build;
mod doctor;
mod run;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Build(build::Build),
    Doctor(doctor::Doctor),
    Run(run::Run),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Build(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Run(command) => command.run(),
        }
    }
}
