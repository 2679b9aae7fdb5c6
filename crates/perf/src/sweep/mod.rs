//! A live sweep: compiles each solution for each problem, checks it against the host, and times it.
//!
//! The kernels run in a worker, which is this program started again with [`WORKER_COMMAND`]. So one
//! that faults or hangs is a failed row, and the sweep goes on.

mod file;
mod messages;
mod operands;
mod plan;
mod reference;
mod supervisor;
mod worker;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rocspec_bench::backend::BackendChoice;

use self::messages::{Opened, Outcome};
use self::plan::{Candidate, Product};
use self::supervisor::Supervisor;
pub use self::worker::serve;
use crate::chain::{Chain, Key, Start};
use crate::run::{DeviceClues, Validation};

/// What a sweep's run gives as its origin.
pub(crate) const ORIGIN: &str = "sweep";

/// The argument on which the program must read [`Settings`] from the rest, and call [`serve`].
pub const WORKER_COMMAND: &str = "sweep-worker";

/// Where a sweep runs.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Settings {
    /// What runs a sweep's kernels: amd, nvidia, sim (the software GPU), or auto (the first that there is)
    #[arg(long, env = "ROCSPEC_BACKEND", default_value = "auto")]
    pub backend: BackendChoice,

    /// The AMD architecture of a sweep [default: the card's, or gfx942 on sim]
    #[arg(long)]
    pub arch: Option<String>,
}

/// Why a sweep cannot be run. A solution that fails is no error.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: io::Error,
    },
    /// Its file has a mistake.
    #[error("{}:{line}:{column}: {cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// The column, from 1.
        column: usize,
        /// What is wrong there.
        cause: String,
    },
    /// There is no GPU, or no compiler for it.
    #[error("{0}")]
    Device(String),
    /// The worker cannot be started, or a reporter cannot write.
    #[error("the sweep cannot go on: {0}")]
    Io(#[from] io::Error),
}

/// Problems, and the solutions to try on each.
#[derive(Debug, Clone)]
pub struct Sweep {
    products: Vec<Product>,
    candidates: Vec<Candidate>,
    /// For one solution on one problem.
    timeout: Duration,
}

impl Sweep {
    /// Reads a sweep's file and its kernels' sources.
    pub fn load(path: &Path) -> Result<Self, Error> {
        file::load(path)
    }

    /// Drives `chain` through the whole run. Progress goes to standard error.
    pub fn run(&self, settings: &Settings, chain: &mut Chain<'_>) -> Result<(), Error> {
        let (mut supervisor, opened) = Supervisor::start(settings)?;
        chain.pre_run(&start(opened))?;
        for (index, product) in self.products.iter().enumerate() {
            chain.pre_problem(index, &product.problem())?;
            for (place, candidate) in self.candidates.iter().enumerate() {
                chain.pre_solution(&Arc::new(candidate.solution(place)))?;
                let outcome = supervisor.try_out((product, candidate), self.timeout)?;
                report(&outcome, &format!("problem {index}, {}", candidate.name), chain);
                chain.post_solution()?;
            }
            chain.post_problem()?;
        }
        Ok(chain.post_run()?)
    }
}

fn start(opened: Opened) -> Start {
    let known = |figure: u32| (figure > 0).then_some(figure);
    let device = DeviceClues {
        name: Some(opened.name).filter(|name| !name.is_empty()),
        arch: Some(opened.arch),
        compute_units: known(opened.compute_units),
        clock_mhz: known(opened.clock_mhz).map(f64::from),
        memory_clock_mhz: known(opened.memory_clock_mhz).map(f64::from),
        memory_bus_bits: known(opened.memory_bus_bits),
        memory_bytes: Some(opened.memory_bytes),
    };
    Start { origin: ORIGIN.into(), simulated: opened.simulated, device }
}

fn report(outcome: &Outcome, trial: &str, chain: &mut Chain<'_>) {
    let word =
        outcome.as_ref().map_or_else(|(fault, _)| fault.word(), |_| Validation::Passed.word());
    chain.report(Key::VALIDATION, word);
    match outcome {
        Ok(None) => eprintln!("{trial}: {word}"),
        Ok(Some(timed)) => {
            eprintln!("{trial}: {word}, {:.2} us", timed.time_us);
            let numbers = [
                (Key::TIME_US, Some(timed.time_us)),
                (Key::UNCERTAINTY, timed.uncertainty),
                (Key::CLOCK_SYS, timed.clock_mhz),
                (Key::CLOCK_MEM, timed.memory_clock_mhz),
                (Key::TEMP_EDGE, timed.temperature),
            ];
            for (key, number) in numbers {
                number.into_iter().for_each(|number| chain.report(key, number));
            }
        }
        Err((_, cause)) => {
            eprintln!("{trial}: {word}: {cause}");
            // Of a compiler's many lines, the note keeps the first error.
            let brief = cause.lines().find(|line| line.contains("error")).unwrap_or(cause);
            chain.report(Key::NOTE, format!("{trial}: {brief}").as_str());
        }
    }
}
