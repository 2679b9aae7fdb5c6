//! `rocspec latency` from its arguments to its output: one input is judged, and two are compared.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rocspec_report::units::read_percent;

use crate::capture;
use crate::compare::Comparison;
use crate::output::{Detail, Finding, Format, Subject};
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
    #[arg(long, value_name = "PERCENT", value_parser = read_percent, requires = "new")]
    #[arg(conflicts_with_all = ["model", "limit"])]
    max_slowdown: Option<f64>,

    /// How to write the results [default: as the name of --output ends, or table]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the results to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write a page with a bar for each instruction
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    detail: Detail,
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
    /// An output would replace an input or another output.
    #[error("{} is already in use, and would be overwritten; choose another file", .0.display())]
    Overwrite(PathBuf),
    /// An output failed.
    #[error("cannot write {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
}

impl Session {
    /// Reads each input.
    pub fn judge(&self) -> Result<Vec<Report>, Error> {
        self.check_outputs()?;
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

    /// For a caller that makes the report itself. Like [`Self::judge`], it checks the outputs first.
    pub fn request(&self) -> Result<&Request, Error> {
        self.check_outputs().map(|()| &self.request)
    }

    /// Two captures are held against each other, so they need not say what their chip is.
    fn report(&self, path: &Path) -> Result<Report, request::Error> {
        if self.new.is_some() && self.request.arch.is_none() && capture::is_capture(path) {
            return self.request.measure(&capture::read(path)?);
        }
        self.request.report(path)
    }

    /// Compares what [`Self::judge`] gave if there are two, and writes the files that were asked for.
    pub fn conclude<'a>(&self, reports: &'a [Report]) -> Result<Finding<'a>, Error> {
        let finding = if let [old, new] = reports {
            let comparison = Comparison::of(old, new);
            let failures = comparison.failures(self.max_slowdown);
            Finding { subject: Subject::Comparison(comparison), failures }
        } else {
            let report = &reports[0];
            Finding { subject: Subject::Report(report), failures: self.tolerances.failures(report) }
        };
        for (path, format) in [(&self.output, self.format()), (&self.html, Format::Html)] {
            let Some(path) = path else { continue };
            let write = |mut file: BufWriter<File>| {
                format.write(&mut file, &finding, self.detail).and(file.flush())
            };
            File::create(path)
                .map(BufWriter::new)
                .and_then(write)
                .map_err(|why| Error::Write(path.clone(), why))?;
        }
        Ok(finding)
    }

    /// Writes what belongs on standard output.
    pub fn print(&self, out: &mut dyn Write, finding: &Finding<'_>) -> io::Result<()> {
        if self.output.is_some() { Ok(()) } else { self.format().write(out, finding, self.detail) }
    }

    /// What a reader should know, unless a table on standard output says it.
    pub fn warnings(&self, finding: &Finding<'_>) -> Vec<String> {
        let is_said = self.output.is_none() && self.format() == Format::Table;
        if is_said { Vec::new() } else { finding.remarks() }
    }

    fn format(&self) -> Format {
        let ending = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        self.format.or_else(|| Format::from_str(ending?, true).ok()).unwrap_or(Format::Table)
    }

    /// The JSON and CSV files in a capture's folder are inputs too.
    fn check_outputs(&self) -> Result<(), Error> {
        let inputs = [&self.request.input, &self.new, &self.request.model];
        let inputs: Vec<_> = inputs.into_iter().flatten().flat_map(fs::canonicalize).collect();
        let is_input = |path: &&PathBuf| {
            let is_data = path.extension().is_some_and(|it| it == "json" || it == "csv");
            let holds = |real: PathBuf| {
                inputs.iter().any(|it| real == *it || is_data && real.starts_with(it))
            };
            fs::canonicalize(path).is_ok_and(holds)
        };
        let twice = self.html.as_ref().filter(|_| self.html == self.output);
        let taken = self.output.iter().chain(&self.html).find(is_input).or(twice);
        taken.map_or(Ok(()), |path| Err(Error::Overwrite(path.clone())))
    }
}
