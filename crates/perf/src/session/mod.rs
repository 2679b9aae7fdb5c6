//! `rocspec perf` from its arguments to its output: one input is judged, and two are compared.

mod files;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::compare::{self, Comparison};
use crate::output::{Detail, Format};
use crate::request::{self, Request, percent};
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
    #[arg(value_name = "NEW", index = 2, conflicts_with_all = ["top", "all"])]
    new: Option<PathBuf>,

    /// How far two logs' times for one solution may differ by chance
    #[arg(long, value_name = "PERCENT", default_value = "5%", value_parser = percent)]
    #[arg(requires = "new")]
    noise: f64,

    /// How to write the results [default: as the name of --output ends, or table]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Write the results to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Also write a page with a roofline plot
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    #[command(flatten)]
    detail: Detail,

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
    /// An output has the path of an input, or of another output.
    #[error("{} is named twice, and would be overwritten; choose another file", .0.display())]
    Overwrite(PathBuf),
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

/// What the command found.
#[derive(Debug)]
pub enum Finding<'a> {
    /// Of one input.
    Verdict(&'a Report),
    /// Of two.
    Comparison(Comparison<'a>),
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
        self.check_outputs()?;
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

    /// Compares the reports if there are two, and writes the files that were asked for.
    pub fn conclude<'a>(&self, reports: &'a Reports) -> Result<Finding<'a>, Error> {
        let finding = match reports.second.as_ref().zip(self.new.as_ref()) {
            Some((second, path)) => Comparison::of(&reports.first, second, self.noise)
                .map(Finding::Comparison)
                .map_err(|why| Error::Compare(self.input().into(), path.clone(), why))?,
            None => Finding::Verdict(&reports.first),
        };
        for (path, format) in [(&self.output, self.format()), (&self.html, Format::Html)] {
            let Some(path) = path else { continue };
            let written = File::create(path).map(BufWriter::new).and_then(|mut file| {
                self.write(&mut file, format, &finding)?;
                file.flush()
            });
            written.map_err(|why| Error::Write(path.clone(), why))?;
        }
        Ok(finding)
    }

    /// Writes what belongs on standard output.
    pub fn print(&self, out: &mut dyn Write, finding: &Finding<'_>) -> io::Result<()> {
        if self.output.is_some() { Ok(()) } else { self.write(out, self.format(), finding) }
    }

    /// What a reader should know, where the format has no place for it.
    pub fn warnings<'a>(&self, finding: &Finding<'a>) -> &'a [String] {
        match finding {
            Finding::Verdict(report) if self.format() == Format::Csv => &report.notes,
            _ => &[],
        }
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

    fn write(&self, out: &mut dyn Write, format: Format, finding: &Finding<'_>) -> io::Result<()> {
        match finding {
            Finding::Verdict(report) => format.write_report(out, report, self.detail),
            Finding::Comparison(comparison) => format.write_comparison(out, comparison),
        }
    }

    fn input(&self) -> &Path {
        self.request.input.as_deref().expect("clap requires it")
    }

    fn format(&self) -> Format {
        let by_name = || Format::from_str(self.output.as_ref()?.extension()?.to_str()?, true).ok();
        self.format.or_else(by_name).unwrap_or(Format::Table)
    }

    fn check_outputs(&self) -> Result<(), Error> {
        let real = |path: &PathBuf| fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        let inputs = [&self.request.input, &self.new, &self.request.device.devices];
        let mut taken: Vec<_> = inputs.into_iter().flatten().map(real).collect();
        for path in self.files.paths().chain(&self.output).chain(&self.html) {
            if taken.contains(&real(path)) {
                return Err(Error::Overwrite(path.clone()));
            }
            taken.push(real(path));
        }
        Ok(())
    }
}
