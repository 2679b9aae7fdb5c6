//! `rocspec latency` from its arguments to a finding: one input is judged, and two are compared.

use std::path::{Path, PathBuf};

use rocspec_report::units::read_percent_as_share;

use crate::capture;
use crate::compare::Comparison;
use crate::output::{Finding, Subject};
use crate::report::{Report, Tolerances};
use crate::request::{self, Request};

/// The arguments of `rocspec latency`.
#[derive(Debug, Clone, clap::Args)]
#[command(about = None, long_about = None, mut_arg("input", |input| input.required(true)))]
pub struct Session {
    #[command(flatten)]
    request: Request,

    /// A later capture, to compare with the first
    #[arg(value_name = "NEW", index = 2, conflicts_with_all = ["model", "limit"])]
    new: Option<PathBuf>,

    #[command(flatten)]
    tolerances: Tolerances,

    /// Exit with 1 if a wave of the later capture takes this many more cycles
    #[arg(long, value_name = "PERCENT", value_parser = read_percent_as_share, requires = "new")]
    #[arg(conflicts_with_all = ["model", "limit"])]
    max_slowdown: Option<f64>,
}

/// Why the command gives no verdict.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input or an option is wrong.
    #[error(transparent)]
    Request(#[from] request::Error),
    /// A limit or a comparison was asked of a prediction.
    #[error("{0} is no capture, so it has no measured cycles to compare or to hold to a limit")]
    NotMeasured(String),
}

impl Session {
    /// Reads each input.
    pub fn judge(&self) -> Result<Vec<Report>, Error> {
        let judge = |path: &PathBuf| match self.report(path)? {
            Report { statistic: None, origin, .. }
                if self.new.is_some() || self.tolerances.is_set() =>
            {
                Err(Error::NotMeasured(origin))
            }
            report => Ok(report),
        };
        self.request.input.iter().chain(&self.new).map(judge).collect()
    }

    /// What to judge and by which model, for a caller that makes the report itself.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// The files and folders that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.request.input, &self.new, &self.request.model].into_iter().flatten()
    }

    /// Two captures are held against each other, so they need not say what their chip is.
    fn report(&self, path: &Path) -> Result<Report, request::Error> {
        if self.new.is_some() && self.request.arch.is_none() && capture::is_capture(path) {
            return self.request.measure(&capture::read(path)?);
        }
        self.request.report(path)
    }

    /// Compares what [`Self::judge`] gave if there are two, or else holds the one to its limits.
    pub fn conclude<'a>(&self, reports: &'a [Report]) -> Finding<'a> {
        if let [old, new] = reports {
            let comparison = Comparison::of(old, new);
            let failures = comparison.failures(self.max_slowdown);
            Finding { subject: Subject::Comparison(comparison), failures }
        } else {
            let report = &reports[0];
            Finding { subject: Subject::Report(report), failures: self.tolerances.failures(report) }
        }
    }
}
