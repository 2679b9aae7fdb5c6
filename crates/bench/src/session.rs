//! One run of a suite: choose the device, measure, compare with a baseline, and store.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rocspec_gpu::Device;
use rocspec_report::units::read_time_limit;

use crate::backend::{self, BackendChoice};
use crate::compare::{self, Baseline, Comparison};
use crate::results::{self, FileError, Measurement};
use crate::{Benchmark, Method, Options, Suite, output};

/// Why a run cannot be made, or its results not be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The filter selects nothing.
    #[error("no benchmark's name contains {0:?}; `--list` shows the names")]
    NoMatch(String),
    /// There is no device.
    #[error(transparent)]
    Backend(#[from] backend::Error),
    /// The baseline does not suit.
    #[error(transparent)]
    Baseline(#[from] compare::Error),
    /// A file cannot be written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// What to run, and what to do with the results: the flags that `rocspec bench` and
/// [`crate::main`] share.
#[derive(Debug, Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Request {
    /// What runs the kernels: amd, nvidia, sim (the software GPU), or auto (the first that there is)
    #[arg(long, env = "ROCSPEC_BACKEND", default_value = "auto")]
    pub backend: BackendChoice,

    /// The AMD architecture [default: the card's, or gfx942 on sim]
    #[arg(long)]
    pub arch: Option<String>,

    /// Measure this many iterations with plain timers, as hip-tests does [with -W alone: 100]
    #[arg(short = 'I', long, value_name = "N", value_parser = iterations)]
    pub iterations: Option<usize>,

    /// Warm up this many times, then use plain timers [with -I alone: 10]
    #[arg(short = 'W', long, value_name = "N")]
    pub warmups: Option<usize>,

    /// Empty the L2 cache before each timed section
    #[arg(long)]
    pub cold: bool,

    /// Stop each benchmark after this long, even if its median is not yet precise [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = read_time_limit)]
    #[arg(conflicts_with_all = ["iterations", "warmups"])]
    pub time_limit: Option<Duration>,

    /// Compare the results with this baseline
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,

    /// Put the results into this baseline, beside those of other devices and benchmarks
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub save_baseline: Option<PathBuf>,

    /// Also write a page with plots of bandwidth and of each distribution
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

fn iterations(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| *count > 0).ok_or("expected a whole number of at least 1")
}

/// What came of a run.
#[derive(Debug, Default)]
pub struct Finished {
    /// The results.
    pub measurements: Vec<Measurement>,
    /// The benchmarks that have none, each with the reason.
    pub failures: Vec<(String, String)>,
    /// The verdicts, if there is a baseline.
    pub comparison: Option<Comparison>,
    /// What went wrong after measuring. The results are still worth showing.
    pub error: Option<Error>,
}

impl Finished {
    /// Whether every benchmark ran, and none is slower than its baseline.
    pub fn holds(&self) -> bool {
        self.failures.is_empty() && self.comparison.as_ref().is_none_or(Comparison::holds)
    }
}

/// The benchmarks whose names contain `filter`, of which there must be one.
pub fn select<'a>(suite: &'a Suite, filter: &str) -> Result<Vec<&'a Benchmark>, Error> {
    let selected = suite.matching(filter);
    if selected.is_empty() { Err(Error::NoMatch(filter.into())) } else { Ok(selected) }
}

impl Request {
    /// Runs `benchmarks`, with progress and failures on standard error. As [`backend::open`] does,
    /// this may start the process again.
    pub fn run(&self, benchmarks: &[&Benchmark]) -> Result<Finished, Error> {
        let device = backend::open(self.backend, self.arch.as_deref())?;
        let baseline = self.check_baselines(&device)?;
        let mut finished = measure(benchmarks, &device, self.options());
        if !finished.measurements.is_empty() {
            // Each is tried, so that one bad path does not cost the other files.
            let compared = baseline.map(|old| old.compare(&finished.measurements)).transpose();
            let compared = compared.map(|comparison| finished.comparison = comparison);
            let (saved, drawn) = (self.save(&finished), self.draw(&finished));
            finished.error = compared.and(saved).map_err(Error::from).and(drawn).err();
        }
        Ok(finished)
    }

    fn options(&self) -> Options {
        let method = match (self.iterations, self.warmups) {
            (None, None) => Method::Auto,
            (iterations, warmups) => Method::Plain {
                iterations: iterations.unwrap_or(100),
                warmups: warmups.unwrap_or(10),
            },
        };
        let defaults = Options::default();
        let time_limit = self.time_limit.unwrap_or(defaults.time_limit);
        Options { method, cold: self.cold, time_limit, ..defaults }
    }

    /// Refuses now what would otherwise be refused after minutes of measuring.
    fn check_baselines(&self, device: &Device) -> Result<Option<Baseline>, compare::Error> {
        let info = device.info();
        if info.simulated && (self.baseline.is_some() || self.save_baseline.is_some()) {
            return Err(compare::Error::Simulated("the software GPU".into()));
        }
        self.save_baseline.as_deref().map(Baseline::read_to_add_to).transpose()?;
        let Some(path) = &self.baseline else { return Ok(None) };
        let baseline = Baseline::read(path)?;
        let device = results::Device { name: info.name.clone(), arch: info.arch.clone() };
        baseline.require_device(&device)?;
        Ok(Some(baseline))
    }

    fn save(&self, finished: &Finished) -> Result<(), compare::Error> {
        let Some(path) = &self.save_baseline else { return Ok(()) };
        Baseline::save(path, &finished.measurements)
    }

    fn draw(&self, finished: &Finished) -> Result<(), Error> {
        let Some(path) = &self.html else { return Ok(()) };
        let written = fs::write(path, output::page(finished));
        Ok(written.map_err(|cause| FileError::Write { path: path.clone(), cause })?)
    }
}

fn measure(benchmarks: &[&Benchmark], device: &Device, options: Options) -> Finished {
    // It is drawn only between benchmarks: a ticking thread would disturb the host's timers.
    let look = ProgressStyle::with_template("[{elapsed}] {bar:24} {pos}/{len} {wide_msg}");
    let progress = ProgressBar::new(benchmarks.len() as u64);
    progress.set_style(look.expect("the template is valid"));
    let mut finished = Finished::default();
    for benchmark in benchmarks {
        let name = benchmark.name();
        progress.set_message(name.to_owned());
        let published = benchmark.run(device, options).and_then(|measurement| {
            results::publish(&measurement)?;
            Ok(measurement)
        });
        match published {
            Ok(measurement) => finished.measurements.push(measurement),
            Err(error) => {
                progress.suspend(|| eprintln!("error: {name}: {error}"));
                finished.failures.push((name.into(), error.to_string()));
            }
        }
        progress.inc(1);
    }
    progress.finish_and_clear();
    finished
}
