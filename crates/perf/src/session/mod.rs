//! `rocspec perf` from its arguments to a finding: one input is judged, and two are compared.

mod files;

use std::io;
use std::path::{Path, PathBuf};

use rocspec_report::units::read_percent_as_share;

use crate::compare::{self, Comparison};
use crate::output::Finding;
use crate::request::{self, Request};
use crate::run::Run;
use crate::sweep::{self, Sweep};
use crate::verdict::{Ranking, Report};
use crate::{chain, read};

/// The arguments of `rocspec perf`.
#[derive(Debug, Clone, clap::Args)]
#[command(about = None, long_about = None, mut_arg("input", |input| input.required(true)))]
pub struct Session {
    #[command(flatten)]
    request: Request,

    /// A later run, to compare with the first
    #[arg(value_name = "NEW", index = 2)]
    new: Option<PathBuf>,

    /// How far two logs' times for one solution may differ by chance
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = read_percent_as_share)]
    #[arg(requires = "new")]
    noise: f64,

    #[command(flatten)]
    files: files::Files,

    #[command(flatten)]
    settings: sweep::Settings,
}

/// Why the command gives no verdict.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input or an option is wrong.
    #[error(transparent)]
    Request(#[from] request::Error),
    /// The two inputs do not match.
    #[error("cannot compare {} with {}", .0.display(), .1.display())]
    Compare(PathBuf, PathBuf, #[source] compare::Error),
    /// A log cannot be read.
    #[error(transparent)]
    Read(#[from] read::Error),
    /// A sweep cannot be run.
    #[error(transparent)]
    Sweep(#[from] sweep::Error),
    /// A reporter failed. The files of all are named.
    #[error("cannot write {0}")]
    Reporter(String, #[source] io::Error),
    /// An output failed.
    #[error("cannot write {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
}

/// The inputs, judged.
#[derive(Debug)]
pub struct Reports {
    first: Report,
    second: Option<Report>,
}

impl Session {
    /// Reads or runs each input.
    pub fn judge(&self) -> Result<Reports, Error> {
        let judge = |path: &Path| Ok::<_, Error>(self.request.judge(self.obtain(path)?)?);
        Ok(Reports {
            first: judge(self.input())?,
            second: self.new.as_deref().map(judge).transpose()?,
        })
    }

    /// The run that `input` holds, which the chain's reporters hear too.
    fn obtain(&self, input: &Path) -> Result<Run, Error> {
        if request::is_sweep(input) {
            let (sweep, collector) = (Sweep::load(input)?, chain::Collector::default());
            sweep.run(
                &self.settings,
                &mut self.files.chain(&self.request)?.with(collector.clone()),
            )?;
            return Ok(collector.into_run());
        }
        let run = read::file(input)?;
        let files: Vec<_> = self.files.paths().map(|path| path.display().to_string()).collect();
        if !files.is_empty() {
            let replayed = chain::replay(&run, &mut self.files.chain(&self.request)?);
            replayed.map_err(|why| Error::Reporter(files.join(" or "), why))?;
        }
        Ok(run)
    }

    /// Compares the reports if there are two.
    pub fn conclude<'a>(&self, reports: &'a Reports) -> Result<Finding<'a>, Error> {
        let Some((second, path)) = reports.second.as_ref().zip(self.new.as_ref()) else {
            return Ok(Finding::Verdict(&reports.first));
        };
        Comparison::of(&reports.first, second, self.noise)
            .map(Finding::Comparison)
            .map_err(|why| Error::Compare(self.input().into(), path.clone(), why))
    }

    /// Whether every problem has a winner, no kernel of a sweep is wrong, and nothing is slower.
    /// Failed solutions are routine in a tuner's log.
    pub fn holds(&self, finding: &Finding<'_>) -> bool {
        match finding {
            Finding::Verdict(report) if request::is_sweep(self.input()) => {
                report.counts().failed == 0 && !report.problems().any(Ranking::is_unsolved)
            }
            Finding::Verdict(report) => !report.problems().any(Ranking::is_unsolved),
            Finding::Comparison(comparison) => comparison.holds(),
        }
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.request.input, &self.new, &self.request.device.devices].into_iter().flatten()
    }

    /// The files that [`Self::judge`] writes.
    pub fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.paths()
    }

    fn input(&self) -> &Path {
        self.request.input.as_deref().expect("clap requires it")
    }
}
