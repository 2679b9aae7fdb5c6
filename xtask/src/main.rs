//! `cargo xtask`: builds `rocspec` and runs it on this repository.

mod bench;
mod dist;
mod matrix;
mod soak;
mod workspace;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build rocspec and run the manifests in manifests/; takes the arguments of `rocspec test`
    #[command(disable_help_flag = true)]
    Test {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Measure rocspec's own speed, as ratios to a floor or a peer in the same run
    Bench {
        /// Only the groups whose names contain this
        filter: Option<String>,
    },
    /// Pack rocspec, ROCTx and the files for shells, CMake and pkg-config; print the archive's path
    Dist(dist::Dist),
    /// Print the jobs of CI as GitHub's matrix, in JSON
    Matrix(matrix::Matrix),
    /// Run the stream, graph and fork workloads many times at once, to find hangs and flakes
    Soak(soak::Soak),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Test { arguments } => rocspec_on_manifests("test", &arguments),
        Task::Bench { filter } => bench::run(&filter.unwrap_or_default()),
        Task::Dist(dist) => dist.run().map(|archive| println!("{}", archive.display())),
        Task::Soak(soak) => soak.run(),
        Task::Matrix(matrix) => matrix.to_json().map(|jobs| println!("{jobs}")),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Replaces this process with `rocspec`, whose signals and exit status are then the task's own.
fn rocspec_on_manifests(subcommand: &str, arguments: &[OsString]) -> Result<()> {
    let mut command = Command::new(workspace::build_rocspec()?);
    command.arg(subcommand);
    if !arguments.iter().any(|word| word.as_encoded_bytes().starts_with(b"--manifest")) {
        let manifests = workspace::root().join("manifests");
        let here = std::env::current_dir()?;
        command.arg("--manifest").arg(manifests.strip_prefix(here).unwrap_or(&manifests));
    }
    Err(command.args(arguments).exec().into())
}
