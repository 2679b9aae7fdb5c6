//! Keeps a worker process at hand. A kernel that faults takes its process with it, on HIP, or
//! leaves it without a device, on CUDA; so the next solution gets a new one.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use rocspec_bench::backend::BackendChoice;
use serde::de::DeserializeOwned;

use super::messages::{Answer, Fault, MARK, Opened, Outcome};
use super::plan::{Candidate, Product};
use super::{Error, Settings, WORKER_COMMAND};

pub struct Supervisor {
    settings: Settings,
    worker: Option<Worker>,
}

impl Supervisor {
    pub fn start(settings: &Settings) -> Result<(Self, Opened), Error> {
        let (worker, opened) = Worker::start(settings)?;
        Ok((Self { settings: settings.clone(), worker: Some(worker) }, opened))
    }

    pub fn try_out(
        &mut self,
        question: (&Product, &Candidate),
        timeout: Duration,
    ) -> Result<Outcome, Error> {
        let mut worker = match self.worker.take() {
            Some(worker) => worker,
            None => Worker::start(&self.settings)?.0,
        };
        let line = serde_json::to_string(&question).map_err(io::Error::from)?;
        // A worker that has died is noticed below.
        _ = worker.process.stdin.as_mut().map(|pipe| writeln!(pipe, "{line}"));
        let outcome = match worker.answers.recv_timeout(timeout) {
            Ok(answer) => parse(&answer)?,
            Err(RecvTimeoutError::Timeout) => Err((
                Fault::TimedOut,
                format!("it took over the `timeout` of {} s", timeout.as_secs()),
            )),
            Err(RecvTimeoutError::Disconnected) => {
                Err((Fault::NotRun, format!("its process ended ({})", worker.process.wait()?)))
            }
        };
        if !outcome.as_ref().is_err_and(|(fault, _)| fault.spoils_worker()) {
            self.worker = Some(worker);
        }
        Ok(outcome)
    }
}

struct Worker {
    process: Child,
    answers: Receiver<String>,
}

impl Worker {
    fn start(settings: &Settings) -> Result<(Self, Opened), Error> {
        let backend = match settings.backend {
            BackendChoice::Auto => "auto",
            BackendChoice::Amd => "amd",
            BackendChoice::Sim => "sim",
            BackendChoice::Nvidia => "nvidia",
        };
        let (output, written) = io::pipe()?;
        let process = Command::new(env::current_exe()?)
            .args([WORKER_COMMAND, "--backend", backend])
            .args(settings.arch.iter().map(|arch| format!("--arch={arch}")))
            .stdin(Stdio::piped())
            .stdout(written)
            .spawn()?;
        let (answered, answers) = mpsc::channel();
        thread::spawn(move || {
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                match line.split_once(MARK) {
                    Some((_, answer)) => _ = answered.send(answer.to_owned()),
                    None => eprintln!("{line}"),
                }
            }
        });
        let mut worker = Self { process, answers };
        // No limit, since the first use of the software GPU installs its toolchain.
        let Ok(answer) = worker.answers.recv() else {
            let status = worker.process.wait()?;
            return Err(Error::Device(format!("the process that opens the GPU ended ({status})")));
        };
        Ok((worker, parse(&answer)?))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T, Error> {
    serde_json::from_str::<Answer<T>>(line).map_err(io::Error::from)?.map_err(Error::Device)
}
