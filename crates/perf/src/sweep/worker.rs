//! The process that compiles, checks and times the solutions.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::mpsc;
use std::{process, thread};

use rocspec_bench::gpu::{self, Device, Grid, Kernel, Module};
use rocspec_bench::{Bench, Timer, backend};
use serde::Serialize;

use super::Settings;
use super::messages::{Answer, Fault, MARK, Opened, Outcome, Question, Timed};
use super::operands::Operands;

/// Opens the device, and answers a sweep's questions from standard input until that ends. A program
/// that calls [`super::Sweep::run`] calls this when it is started with [`super::WORKER_COMMAND`].
pub fn serve(settings: &Settings) -> io::Result<()> {
    let device = match backend::open(settings.backend, settings.arch.as_deref()) {
        Ok(device) => device,
        Err(error) => return answer::<Opened>(Err(error.to_string())),
    };
    answer(Ok(describe(&device)))?;
    let (asked, questions) = mpsc::channel();
    // On a thread, so that a kernel that never ends does not outlive the sweep.
    thread::spawn(move || {
        _ = io::stdin().lines().map_while(Result::ok).try_for_each(|line| asked.send(line));
        process::exit(0)
    });
    let mut worker = Worker { device, modules: HashMap::new(), operands: None };
    questions.iter().try_for_each(|line| answer(worker.try_out(&serde_json::from_str(&line)?)))
}

fn answer<T: Serialize>(answer: Answer<T>) -> io::Result<()> {
    let line = format!("{MARK}{}\n", serde_json::to_string(&answer)?);
    io::stdout().write_all(line.as_bytes())
}

fn describe(device: &Device) -> Opened {
    let info = device.info();
    Opened {
        simulated: info.simulated,
        name: info.name.clone(),
        arch: info.arch.clone(),
        compute_units: info.compute_units,
        clock_mhz: info.clock_mhz,
        memory_clock_mhz: info.memory_clock_mhz,
        memory_bus_bits: info.memory_bus_bits,
        memory_bytes: info.memory_bytes as u64,
    }
}

struct Worker {
    device: Device,
    /// By source text.
    modules: HashMap<String, gpu::Result<Module>>,
    /// Those of the last problem.
    operands: Option<Operands>,
}

impl Worker {
    fn try_out(&mut self, (product, candidate): &Question) -> Answer<Outcome> {
        let module = self.modules.entry(candidate.source_for(product));
        let module = module.or_insert_with_key(|source| self.device.compile(source)).clone();
        let kernel = match module.and_then(|module| module.kernel(&candidate.kernel)) {
            Ok(kernel) => kernel,
            Err(error @ (gpu::Error::Load(_) | gpu::Error::UnknownArch(_))) => {
                return Err(error.to_string());
            }
            Err(error) => return Ok(Err((Fault::NotCompiled, error.to_string()))),
        };
        let kept = self.operands.take().filter(|kept| kept.product == *product);
        let operands = match kept.map_or_else(|| Operands::new(&self.device, *product), Ok) {
            Ok(operands) => self.operands.insert(operands),
            Err(error) => return Ok(Err((Fault::NoMemory, error.to_string()))),
        };
        Ok(check_and_time(operands, &kernel, candidate.grid(product)).map_err(
            |error| match error {
                rocspec_bench::Error::Failed(cause) => (Fault::Wrong, cause),
                other => (Fault::NotRun, other.to_string()),
            },
        ))
    }
}

fn check_and_time(
    operands: &Operands,
    kernel: &Kernel,
    grid: Grid,
) -> rocspec_bench::Result<Option<Timed>> {
    let (device, launch) = (operands.stream.device(), || operands.launch(kernel, grid));
    operands.reset()?;
    launch()?;
    operands.check()?;
    if device.info().simulated {
        return Ok(None);
    }
    let measure =
        || Bench::new(device, "gemm").run(|run| run.time(Timer::Event, &operands.stream, launch));
    let (measurement, reading) = match device.sensors() {
        Some(sensors) => sensors.during(measure),
        None => (measure(), gpu::Reading::default()),
    };
    let summary = measurement?.summary().ok_or(rocspec_bench::Error::Unfinished)?;
    // A race, or a kernel that depends on what D held, may show only now.
    operands.check()?;
    Ok(Some(Timed {
        time_us: summary.median(),
        uncertainty: summary.median_uncertainty(),
        clock_mhz: reading.core_mhz,
        memory_clock_mhz: reading.memory_mhz,
        temperature: reading.temperature,
    }))
}
