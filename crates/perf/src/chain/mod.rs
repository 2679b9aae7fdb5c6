//! A chain of reporters, which hear of each problem and solution of a run, and of its values.
//!
//! ```
//! use rocspec_perf::chain::{Chain, Collector, Key, Start};
//! # use rocspec_perf::{problem::{Gemm, Problem}, solution::Solution};
//! # let problem = Problem::Gemm(Gemm { m: 64, n: 64, batch: 1, k: 64, transposes: None,
//! #     types: None, uses_beta: false, variant: String::new() });
//! # let solution = Solution { name: "plain".into(), index: None, library_index: None, tiling: None };
//!
//! let collector = Collector::default();
//! let mut chain = Chain::default().with(collector.clone());
//! chain.pre_run(&Start { origin: "my tuner".into(), ..Start::default() })?;
//! chain.pre_problem(0, &problem)?;
//! chain.pre_solution(&solution.into())?;
//! chain.report(Key::TIME_US, 12.5);
//! chain.post_solution()?;
//! chain.post_problem()?;
//! chain.post_run()?;
//! assert_eq!(collector.into_run().problems[0].trials[0].time_us, Some(12.5));
//! # Ok::<(), std::io::Error>(())
//! ```

mod collector;
mod json;
mod library;
mod log;
mod performance;
mod reporter;
mod results;
mod tensile;
#[cfg(test)]
mod tests;
mod values;

use std::io;
use std::sync::Arc;

pub use collector::Collector;
pub use json::Json;
pub use library::LibraryUpdate;
pub use log::Log;
pub use performance::PerformanceModel;
pub use reporter::{Outcome, Reporter, Start};
pub use results::ResultsCsv;
pub use values::{Key, Value, Values};

use crate::problem::Problem;
use crate::run::{Run, Trial};
use crate::solution::Solution;

/// Passes the life cycle of a run to its reporters: `pre` hooks in their order, `post` hooks in
/// reverse. A value lasts until the solution, problem or run in which it was reported ends.
#[derive(Default)]
pub struct Chain<'a> {
    reporters: Vec<Box<dyn Reporter + 'a>>,
    values: Values,
    /// The open problem and solution, each with the number of values that came before it.
    problem: Option<(usize, Problem, usize)>,
    solution: Option<(Arc<Solution>, usize)>,
}

impl<'a> Chain<'a> {
    /// Adds a reporter at the end.
    pub fn with(mut self, reporter: impl Reporter + 'a) -> Self {
        self.push(reporter);
        self
    }

    /// Adds a reporter at the end.
    pub fn push(&mut self, reporter: impl Reporter + 'a) {
        self.reporters.push(Box::new(reporter));
    }

    /// Starts the run.
    pub fn pre_run(&mut self, start: &Start) -> io::Result<()> {
        self.reporters.iter_mut().try_for_each(|it| it.pre_run(start))
    }

    /// Starts the problem whose number is `index`.
    pub fn pre_problem(&mut self, index: usize, problem: &Problem) -> io::Result<()> {
        in_order(self.problem.is_none(), "a problem starts within another")?;
        self.problem = Some((index, problem.clone(), self.values.0.len()));
        self.reporters.iter_mut().try_for_each(|it| it.pre_problem(index, problem))
    }

    /// Starts a solution of the open problem.
    pub fn pre_solution(&mut self, solution: &Arc<Solution>) -> io::Result<()> {
        in_order(self.problem.is_some(), "a solution starts outside a problem")?;
        in_order(self.solution.is_none(), "a solution starts within another")?;
        self.solution = Some((solution.clone(), self.values.0.len()));
        self.reporters.iter_mut().try_for_each(|it| it.pre_solution(solution))
    }

    /// Tells every reporter a value.
    pub fn report(&mut self, key: Key, value: impl Into<Value>) {
        let value = value.into();
        self.reporters.iter_mut().for_each(|it| it.report(key, &value));
        self.values.0.push((key, value));
    }

    /// Ends the solution, once each reporter has added the values that it derives.
    pub fn post_solution(&mut self) -> io::Result<()> {
        let ends_none = || out_of_order("no solution is open");
        let (solution, earlier) = self.solution.take().ok_or_else(ends_none)?;
        let Self { reporters, values, problem, .. } = self;
        let (problem_index, problem, _) = problem.as_ref().ok_or_else(ends_none)?;
        let (problem_index, solution) = (*problem_index, &solution);
        for place in 0..reporters.len() {
            for (key, value) in
                reporters[place].derive(&Outcome { problem_index, problem, solution, values })
            {
                reporters.iter_mut().for_each(|it| it.report(key, &value));
                values.0.push((key, value));
            }
        }
        let outcome = Outcome { problem_index, problem, solution, values };
        let ended = reporters.iter_mut().rev().try_for_each(|it| it.post_solution(&outcome));
        values.0.truncate(earlier);
        ended
    }

    /// Ends the problem.
    pub fn post_problem(&mut self) -> io::Result<()> {
        in_order(self.solution.is_none(), "a problem ends within a solution")?;
        let (_, problem, earlier) =
            self.problem.take().ok_or_else(|| out_of_order("no problem is open"))?;
        self.values.0.truncate(earlier);
        self.reporters.iter_mut().rev().try_for_each(|it| it.post_problem(&problem))
    }

    /// Ends the run. Every reporter finishes its file, even if another could not.
    pub fn post_run(&mut self) -> io::Result<()> {
        in_order(self.problem.is_none(), "the run ends within a problem")?;
        self.values.0.clear();
        let ended: Vec<_> = self.reporters.iter_mut().rev().map(|it| it.post_run()).collect();
        ended.into_iter().collect()
    }

    /// A whole solution of the open problem: starts it, reports what `trial` holds, and ends it.
    pub fn trial(&mut self, trial: &Trial) -> io::Result<()> {
        self.pre_solution(&trial.solution)?;
        self.report(Key::VALIDATION, trial.validation.word());
        let numbers = [
            (Key::TIME_US, trial.time_us),
            (Key::UNCERTAINTY, trial.uncertainty),
            (Key::REPORTED_GFLOPS, trial.reported_gflops),
            (Key::REPORTED_BANDWIDTH, trial.reported_bandwidth),
            (Key::CLOCK_SYS, trial.sensors.clock_mhz),
            (Key::CLOCK_MEM, trial.sensors.memory_clock_mhz),
            (Key::TEMP_EDGE, trial.sensors.temperature),
        ];
        for (key, number) in numbers {
            number.into_iter().for_each(|number| self.report(key, number));
        }
        trial.line.into_iter().for_each(|line| self.report(Key::LINE, line));
        self.post_solution()
    }
}

/// Drives `chain` with a run that is over.
pub fn replay(run: &Run, chain: &mut Chain<'_>) -> io::Result<()> {
    let (origin, device) = (run.origin.clone(), run.device.clone());
    chain.pre_run(&Start { origin, simulated: run.simulated, device })?;
    for trials in &run.problems {
        chain.pre_problem(trials.index, &trials.problem)?;
        trials.trials.iter().try_for_each(|trial| chain.trial(trial))?;
        chain.post_problem()?;
    }
    run.notes.iter().for_each(|note| chain.report(Key::NOTE, note.as_str()));
    chain.post_run()
}

fn in_order(holds: bool, otherwise: &str) -> io::Result<()> {
    if holds { Ok(()) } else { Err(out_of_order(otherwise)) }
}

fn out_of_order(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, format!("the chain of reporters: {what}"))
}
