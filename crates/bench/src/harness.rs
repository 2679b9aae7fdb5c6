//! The `main` of a `cargo bench` target.

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::backend::BackendChoice;
use crate::output::Format;
use crate::session::Request;
use crate::{Benchmark, Suite};

/// Runs GPU benchmarks
#[derive(Parser)]
struct Arguments {
    /// Run only those whose names contain this
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// Print the names, and run nothing
    #[arg(long)]
    list: bool,
    /// What runs the kernels: auto, amd, nvidia or sim
    #[arg(long, env = "ROCSPEC_BACKEND", default_value = "auto")]
    backend: BackendChoice,
    /// The AMD architecture, such as gfx942
    #[arg(long)]
    arch: Option<String>,
    /// Empty the L2 cache before each section
    #[arg(long)]
    cold: bool,
    /// How to write the results
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Put the results into this baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    save_baseline: Option<PathBuf>,
    /// Compare the results with this baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Runs what the command line selects of `suite`, on the backend that [`crate::backend::open`] gives.
/// Exits with 1 if a benchmark fails or has become slower, and with 2 on any other error.
pub fn main(suite: &Suite) -> ExitCode {
    let arguments = Arguments::parse();
    let benchmarks = suite.matching(&arguments.filter);
    if arguments.list {
        benchmarks.iter().for_each(|benchmark| println!("{}", benchmark.name()));
        return ExitCode::SUCCESS;
    }
    // No error, since Cargo gives the same filter to every target.
    if benchmarks.is_empty() {
        eprintln!("no benchmark's name contains {:?}", arguments.filter);
        return ExitCode::SUCCESS;
    }
    let request = Request {
        backend: arguments.backend,
        arch: arguments.arch,
        cold: arguments.cold,
        baseline: arguments.baseline,
        save_baseline: arguments.save_baseline,
        iterations: None,
        warmups: None,
        time_limit: None,
        html: None,
    };
    match run(&request, &benchmarks, arguments.format) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(
    request: &Request,
    benchmarks: &[&Benchmark],
    format: Format,
) -> Result<bool, Box<dyn Error>> {
    let finished = request.run(benchmarks)?;
    format.write_run(&mut std::io::stdout().lock(), &finished)?;
    let holds = finished.holds();
    finished.error.map_or(Ok(holds), |error| Err(error.into()))
}
