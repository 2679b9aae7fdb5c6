//! The arguments of `rocspec latency`, which a manifest's `latency` takes too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rocspec_launch::{BackendChoice, BuildRequest, Language, Launcher, Target};
use rocspec_trace::names::KernelName;
use wildmatch::WildMatch;

use crate::arch::major;
use crate::capture::{self, Capture};
use crate::listing::Listing;
use crate::model::{Model, ModelError};
use crate::own::OwnModel;
use crate::prediction::{Hints, Prediction};
use crate::report::{Report, Statistic};
use crate::schedule::Schedule;
use crate::source;

const MEANS_ONLY: &str = "a stats file has no medians, so its figures are means, rounded down";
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
    /// HIP source cannot be compiled.
    #[error(transparent)]
    Compile(#[from] rocspec_launch::Error),
    /// Nothing names the chip. The major version is given if it is known.
    #[error("{} does not name its chip; pass --arch, one of {}", .0.display(), candidates(*.1))]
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

fn candidates(gfxip: Option<u32>) -> String {
    let all = Model::architectures();
    let fitting: Vec<_> = all.iter().copied().filter(|arch| major(arch) == gfxip).collect();
    if fitting.is_empty() { all } else { fitting }.join(", ")
}

impl Request {
    /// Reads a capture and judges it, or reads code and predicts it.
    pub fn report(&self, path: &Path) -> Result<Report, Error> {
        if capture::is_capture(path) {
            return self.judge(&capture::read(path)?);
        }
        let asked = self.arch.as_deref().map(Model::for_arch).transpose()?;
        let (asked, no_arch) =
            (asked.as_ref().map(Model::arch), || Error::NoArch(path.into(), None));
        let is_source = path
            .extension()
            .is_some_and(|it| ["hip", "cu", "cpp", "cc"].iter().any(|end| it == *end));
        let code = if is_source { compile(path, asked.ok_or_else(no_arch)?)? } else { path.into() };
        let source::Source { listing, schedule, arch } = source::read(&code, asked)?;
        // `gfx11` stands for its whole family.
        if let Some((found, asked)) =
            arch.as_deref().zip(asked).filter(|(found, asked)| !found.starts_with(asked))
        {
            return Err(Error::OtherArch {
                path: path.into(),
                asked: asked.into(),
                found: found.into(),
            });
        }
        self.predict(path, arch.as_deref().or(asked).ok_or_else(no_arch)?, &listing, &schedule)
    }

    /// The profiler's side alone, which needs no architecture.
    pub fn measure(&self, capture: &Capture) -> Result<Report, Error> {
        self.finish(measured(capture, vec![None; capture.listing.lines.len()]), &capture.path, None)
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
        self.finish(measured(capture, predictions), path, Some(&model))
    }

    /// The model's side alone, for the code of `origin` on `arch`.
    pub fn predict(
        &self,
        origin: &Path,
        arch: &str,
        listing: &Listing,
        schedule: &Schedule,
    ) -> Result<Report, Error> {
        self.predict_with(origin, arch, listing, schedule, &self.hints())
    }

    pub(crate) fn predict_with(
        &self,
        origin: &Path,
        arch: &str,
        listing: &Listing,
        schedule: &Schedule,
        hints: &Hints,
    ) -> Result<Report, Error> {
        let model = Model::for_arch(arch)?;
        let predictions = model.predict(listing, schedule, hints);
        self.finish(Report::new(listing, None, predictions), origin, Some(&model))
    }

    pub(crate) fn hints(&self) -> Hints {
        Hints { lds_stride: self.lds_stride, ..Hints::default() }
    }

    fn finish(
        &self,
        mut report: Report,
        origin: &Path,
        model: Option<&Model>,
    ) -> Result<Report, Error> {
        report.origin = origin.display().to_string();
        report.arch = model.map(|model| model.arch().to_owned());
        if let Some(name) = &self.kernel {
            select_kernels(&mut report, name)?;
        }
        if let Some(path) = &self.model {
            report.use_model(&OwnModel::read(path)?);
        }
        Ok(report)
    }
}

fn measured(capture: &Capture, predictions: Vec<Option<Prediction>>) -> Report {
    let mut report = Report::new(&capture.listing, Some(&capture.measured), predictions);
    report.waves = Some(capture.waves).filter(|count| *count > 0);
    report.partial.clone_from(&capture.partial);
    if report.statistic == Some(Statistic::Mean) {
        report.notes.push(MEANS_ONLY.to_owned());
    }
    report
}

/// The assembly of a HIP file's kernels, from the compiler and the headers of `rocspec build`.
fn compile(path: &Path, arch: &str) -> Result<PathBuf, rocspec_launch::Error> {
    let flags = ["--cuda-device-only", "-S", "-gline-tables-only"];
    // Nothing will run, so the notice that `auto` gives of the software GPU would mislead.
    let target = |backend| Target::resolve_one(backend, None);
    let launcher =
        Launcher::new(&target(BackendChoice::Amd).or_else(|_| target(BackendChoice::Sim))?)?;
    Ok(launcher.compile_for(&BuildRequest::new(Language::Hip, [path]).flags(flags), arch)?.path)
}

fn select_kernels(report: &mut Report, name: &str) -> Result<(), Error> {
    let ran: BTreeSet<_> = report.executed().filter_map(|it| it.kernel.clone()).collect();
    let fitting = |glob: &str| {
        let fits = |symbol: &&String| {
            let KernelName { mangled, full, short, .. } = KernelName::new(symbol);
            [mangled, full, short].iter().any(|it| WildMatch::new(glob).matches(it))
        };
        Some(ran.iter().filter(fits).collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let Some(kept) = fitting(name).or_else(|| fitting(&format!("*{name}*"))) else {
        let names = ran.iter().map(|symbol| KernelName::new(symbol).full).collect();
        return Err(Error::NoKernel(name.to_owned(), names));
    };
    report.retain(|it| it.kernel.as_ref().is_some_and(|symbol| kept.contains(&symbol)));
    Ok(())
}
