//! The `main` of a `cargo bench` target.

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use rocspec_report::Format;

use crate::session::Request;
use crate::{Benchmark, Suite, output};

/// Runs GPU benchmarks
#[derive(Parser)]
struct Arguments {
    /// Run only those whose names contain this
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,
    /// Print the names, and run nothing
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    request: Request,
    /// How to write the results
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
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
    match run(&arguments.request, &benchmarks, arguments.format) {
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
    output::write_run(&mut std::io::stdout().lock(), format, &finished)?;
    let holds = finished.holds();
    finished.error.map_or(Ok(holds), |error| Err(error.into()))
}
