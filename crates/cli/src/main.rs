//! The `rocspec` command: arguments in, text out. The work is done by the library crates.

mod commands;
mod exit;
mod output;
mod running;
mod stored;
mod target;

use std::process::ExitCode;

use clap::Parser;

/// Tests GPU programs against what a manifest says they must do, on an AMD card or a software GPU.
#[derive(Parser)]
#[command(name = "rocspec", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    exit::report(|| Arguments::parse().command.run())
}
