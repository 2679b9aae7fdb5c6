//! `rocspec bench`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use miette::{IntoDiagnostic, Result};
use rocspec_bench::compare::Baseline;
use rocspec_bench::output::Format;
use rocspec_bench::session::{self, Request};
use rocspec_launch::BackendChoice;

use crate::exit::Outcome;
use crate::stored;

/// Time copies, fills, launches, events and streams; exit with 1 if one fails or has become slower
#[derive(clap::Args)]
pub struct Bench {
    /// Run only the benchmarks whose names contain this
    filter: Option<String>,

    /// Print the names, and run nothing
    #[arg(long, conflicts_with_all = ["format", "html", "baseline", "save_baseline"])]
    list: bool,

    /// What runs the kernels: amd, nvidia, sim (the software GPU), or auto (the first that there is)
    #[arg(long, env = "ROCSPEC_BACKEND", default_value = "auto")]
    backend: BackendChoice,

    /// The AMD architecture [default: the card's, or gfx942 on sim]
    #[arg(long)]
    arch: Option<String>,

    /// Measure this many iterations with plain timers, as hip-tests does [with -W alone: 100]
    #[arg(short = 'I', long, value_name = "N", value_parser = iterations)]
    iterations: Option<NonZeroUsize>,

    /// Warm up this many times, then use plain timers [with -I alone: 10]
    #[arg(short = 'W', long, value_name = "N")]
    warmups: Option<usize>,

    /// Empty the L2 cache before each timed section
    #[arg(long)]
    cold: bool,

    /// Stop each benchmark after this long, even if its median is not yet precise [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    #[arg(conflicts_with_all = ["iterations", "warmups"])]
    time_limit: Option<Duration>,

    /// How to write the results
    #[arg(long, value_enum, default_value = "table")]
    format: Format,

    /// Also write a page with plots of bandwidth and of each distribution
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Put the results into this baseline, beside those of other devices and benchmarks
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    save_baseline: Option<PathBuf>,

    /// Compare the results with this baseline
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Run nothing, but compare two stored results, ours or nvbench's
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = [
        "filter", "list", "arch", "iterations", "warmups", "cold", "time_limit", "html",
        "save_baseline", "baseline",
    ])]
    compare: Vec<PathBuf>,
}

fn iterations(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number of at least 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text).parse().ok();
    let limit = number.and_then(|number| Duration::try_from_secs_f64(number).ok());
    limit.filter(|limit| !limit.is_zero()).ok_or("expected seconds above 0, such as 0.5")
}

impl Bench {
    pub fn run(self) -> Outcome {
        let holds = match &self.compare[..] {
            [old, new] => {
                let old = Baseline::read(old).into_diagnostic()?;
                let new = Baseline::read(new).into_diagnostic()?;
                let comparison = old.compare_file(&new).into_diagnostic()?;
                stored::print(|out| self.format.write_comparison(out, &comparison))?;
                comparison.holds()
            }
            _ => self.measure()?,
        };
        Ok(if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn measure(self) -> Result<bool> {
        let suite = rocspec_bench::suite::built_in();
        let filter = self.filter.unwrap_or_default();
        let benchmarks = session::select(&suite, &filter).into_diagnostic()?;
        if self.list {
            stored::print(|out| {
                benchmarks.iter().try_for_each(|it| writeln!(out, "{}", it.name()))
            })?;
            return Ok(true);
        }
        let request = Request {
            backend: self.backend,
            arch: self.arch,
            iterations: self.iterations.map(NonZeroUsize::get),
            warmups: self.warmups,
            cold: self.cold,
            time_limit: self.time_limit,
            baseline: self.baseline,
            save_baseline: self.save_baseline,
            html: self.html,
        };
        let finished = request.run(&benchmarks).into_diagnostic()?;
        stored::print(|out| self.format.write_run(out, &finished))?;
        let holds = finished.holds();
        finished.error.map_or(Ok(holds), Err).into_diagnostic()
    }
}
