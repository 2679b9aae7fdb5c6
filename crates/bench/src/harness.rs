//! The `main` of a `cargo bench` target.

use std::process::ExitCode;

use clap::Parser;

use crate::backend::{self, BackendChoice};
use crate::results::{self, Measurement};
use crate::{Options, Suite};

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
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Runs what the command line selects of `suite`, on the backend that [`backend::open`] gives.
/// Exits with 1 if a benchmark fails, and with 2 if none could be started.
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
    let device = match backend::open(arguments.backend, arguments.arch.as_deref()) {
        Ok(device) => device,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(2);
        }
    };
    let options = Options { cold: arguments.cold, ..Options::default() };
    let mut status = ExitCode::SUCCESS;
    for benchmark in benchmarks {
        let reported = benchmark.run(&device, options).and_then(|measurement| {
            print(&measurement);
            Ok(results::publish(&measurement)?)
        });
        if let Err(error) = reported {
            eprintln!("error: {}: {error}", benchmark.name());
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn print(measurement: &Measurement) {
    let Some(summary) = measurement.summary() else { return };
    let mut line = format!("{:<40} {:>12.3} us", measurement.name, summary.median());
    if measurement.simulated {
        line += ", simulated";
    } else {
        let rates =
            [(measurement.bytes_per_second(), "B"), (measurement.flops_per_second(), "FLOP")];
        line.extend(summary.median_uncertainty().map(|it| format!(" ±{:.2}%", it * 100.0)));
        line.extend(
            rates.iter().flat_map(|(it, of)| it.map(|it| format!(", {:.1} G{of}/s", it / 1e9))),
        );
    }
    let (samples, throttled) = (summary.count(), measurement.throttled());
    println!("{line} ({}; {samples} samples, {throttled} throttled)", measurement.method);
    measurement.notes.iter().for_each(|note| println!("  note: {note}"));
}
