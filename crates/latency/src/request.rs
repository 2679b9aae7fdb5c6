//! The arguments of `rocspec latency`, which a manifest's `latency` takes too.

use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use crate::capture::{self, Capture};
use crate::listing::Listing;
use crate::model::{Model, ModelError};
use crate::own::OwnModel;
use crate::prediction::Hints;
use crate::report::{Instruction, Report, Statistic};
use crate::schedule::Schedule;

const MEANS_ONLY: &str = "this capture has only sums, so `profiler` is a mean, rounded down, and no median; the model predicts medians";
const MOST_KERNELS_NAMED: usize = 20;

/// What to judge, and by which model.
#[derive(Debug, Clone, Default, clap::Parser)]
#[command(name = "latency", no_binary_name = true, about = None, long_about = None)]
pub struct Request {
    /// A capture (a ui_output folder or a stats CSV); or assembly, a code object or HIP source to predict
    #[arg(value_name = "INPUT", index = 1)]
    pub input: Option<PathBuf>,

    /// The GPU architecture, unless the input names it; captures do not
    #[arg(long)]
    pub arch: Option<String>,

    /// Only the kernels whose names fit this glob, or else contain it
    #[arg(long, value_name = "NAME")]
    pub kernel: Option<String>,

    /// How many accesses apart neighbouring lanes are in the LDS; no trace holds their addresses
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=65536))]
    pub lds_stride: Option<u32>,

    /// Your own model's cycles in place of ours: CSV or JSON with `instruction` and `cycles`
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
}

/// Why there is no report.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input cannot be used.
    #[error(transparent)]
    Input(#[from] capture::Error),
    /// We have no model.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// Nothing names the chip. The major version is given if it is known.
    #[error("{} does not name its chip; pass --arch, such as {}", .0.display(), candidates(*.1))]
    NoArch(PathBuf, Option<u32>),
    /// The input is of another chip.
    #[error("--arch is {asked}, but {} is of {found}", path.display())]
    OtherArch {
        /// The input.
        path: PathBuf,
        /// What was asked for.
        asked: String,
        /// What the input says.
        found: String,
    },
    /// `--kernel` selects nothing. The kernels that ran are given.
    #[error("no kernel that ran fits `{}`; {}", .0, kernels_found(.1))]
    NoKernel(String, Vec<String>),
}

fn kernels_found(names: &[String]) -> String {
    if names.is_empty() {
        return "the input names none".to_owned();
    }
    format!("there are:\n  {}", names[..names.len().min(MOST_KERNELS_NAMED)].join("\n  "))
}

/// The major version in a name such as `gfx90a`, `gfx1201` or `gfx11`.
fn major(arch: &str) -> Option<u32> {
    let digits = arch.strip_prefix("gfx")?;
    digits.get(..if digits.starts_with('1') { 2 } else { 1 })?.parse().ok()
}

fn candidates(gfxip: Option<u32>) -> String {
    let all = Model::architectures();
    let fitting: Vec<_> = all.iter().copied().filter(|arch| major(arch) == gfxip).collect();
    if fitting.is_empty() { all } else { fitting }.join(", ")
}

impl Request {
    /// Reads a capture and judges it, or reads code and predicts it.
    pub fn report(&self, path: &Path) -> Result<Report, Error> {
        self.judge(&capture::read(path)?)
    }

    /// Holds the model against a capture.
    pub fn judge(&self, capture: &Capture) -> Result<Report, Error> {
        let Capture { path, listing, schedule, gfxip, .. } = capture;
        let arch = self.arch.as_deref().ok_or_else(|| Error::NoArch(path.clone(), *gfxip))?;
        let model = Model::for_arch(arch)?;
        if let Some(found) = gfxip.filter(|it| major(model.arch()) != Some(*it)) {
            let (asked, found) = (arch.to_owned(), format!("a gfx{found} chip"));
            return Err(Error::OtherArch { path: path.clone(), asked, found });
        }
        let predictions = model.predict(listing, schedule, &self.hints());
        let mut report = Report::new(listing, Some(&capture.measured), predictions);
        report.waves = Some(capture.waves).filter(|count| *count > 0);
        report.partial.clone_from(&capture.partial);
        if report.statistic == Some(Statistic::Mean) {
            report.notes.push(MEANS_ONLY.to_owned());
        }
        self.finish(report, path, &model)
    }

    /// The model's side alone, for the code of `origin` on `arch`.
    pub fn predict(
        &self,
        origin: &Path,
        arch: &str,
        listing: &Listing,
        schedule: &Schedule,
    ) -> Result<Report, Error> {
        let model = Model::for_arch(arch)?;
        let predictions = model.predict(listing, schedule, &self.hints());
        self.finish(Report::new(listing, None, predictions), origin, &model)
    }

    fn hints(&self) -> Hints {
        Hints { lds_stride: self.lds_stride, ..Hints::default() }
    }

    fn finish(&self, mut report: Report, origin: &Path, model: &Model) -> Result<Report, Error> {
        report.origin = origin.display().to_string();
        report.arch = model.arch().to_owned();
        if let Some(name) = &self.kernel {
            select_kernels(&mut report, name)?;
        }
        if let Some(path) = &self.model {
            report.use_model(&OwnModel::read(path)?);
        }
        Ok(report)
    }
}

fn select_kernels(report: &mut Report, name: &str) -> Result<(), Error> {
    let fits =
        |glob: &WildMatch, it: &Instruction| it.kernel.as_ref().is_some_and(|it| glob.matches(it));
    let globs = [WildMatch::new(name), WildMatch::new(&format!("*{name}*"))];
    let Some(glob) = globs.iter().find(|glob| report.executed().any(|it| fits(glob, it))) else {
        let mut names: Vec<_> = report.executed().filter_map(|it| it.kernel.clone()).collect();
        names.dedup();
        return Err(Error::NoKernel(name.to_owned(), names));
    };
    report.retain(|it| fits(glob, it));
    Ok(())
}
