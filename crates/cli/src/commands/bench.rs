//! `rocspec bench`.

use std::path::PathBuf;

use miette::{IntoDiagnostic, Result};
use rocspec_bench::compare::Baseline;
use rocspec_bench::output::{write_comparison, write_run};
use rocspec_bench::session::{self, Request};

use crate::exit::{self, Outcome};
use crate::output::{self, Output};

/// Time copies, fills, launches, events and streams; exit with 1 if one fails or has become slower
#[derive(clap::Args)]
pub struct Bench {
    /// Run only the benchmarks whose names contain this
    filter: Option<String>,

    /// Print the names, and run nothing
    #[arg(long, conflicts_with_all = ["format", "output", "html", "baseline", "save_baseline"])]
    list: bool,

    #[command(flatten)]
    request: Request,

    #[command(flatten)]
    output: Output,

    /// Run nothing, but compare two stored results, ours or nvbench's
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    #[arg(conflicts_with_all = [
        "filter", "list", "arch", "iterations", "warmups", "cold", "time_limit", "html",
        "save_baseline", "baseline",
    ])]
    compare: Vec<PathBuf>,
}

impl Bench {
    pub fn run(self) -> Outcome {
        let Request { baseline, save_baseline, html, .. } = &self.request;
        self.output.check(self.compare.iter().chain(baseline), save_baseline.iter().chain(html))?;
        let holds = match &self.compare[..] {
            [old, new] => {
                let old = Baseline::read(old).into_diagnostic()?;
                let new = Baseline::read(new).into_diagnostic()?;
                let comparison = old.compare_file(&new).into_diagnostic()?;
                self.output.write(|out, format| write_comparison(out, format, &comparison))?;
                comparison.holds()
            }
            _ => self.measure()?,
        };
        Ok(exit::status(holds))
    }

    fn measure(self) -> Result<bool> {
        let suite = rocspec_bench::suite::built_in();
        let filter = self.filter.unwrap_or_default();
        let benchmarks = session::select(&suite, &filter).into_diagnostic()?;
        if self.list {
            output::print(|out| {
                benchmarks.iter().try_for_each(|it| writeln!(out, "{}", it.name()))
            })?;
            return Ok(true);
        }
        let finished = self.request.run(&benchmarks).into_diagnostic()?;
        self.output.write(|out, format| write_run(out, format, &finished))?;
        let holds = finished.holds();
        finished.error.map_or(Ok(holds), Err).into_diagnostic()
    }
}
