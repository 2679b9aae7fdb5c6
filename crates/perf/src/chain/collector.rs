//! The reporter that keeps a run, to be judged.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use super::{Key, Outcome, Reporter, Start, Value};
use crate::problem::Problem;
use crate::run::{Run, Trials};

/// Keeps what it hears as a [`Run`]. Its clones share the run: give one to the chain, and keep one.
#[derive(Debug, Clone, Default)]
pub struct Collector(Rc<RefCell<Run>>);

impl Collector {
    /// Takes what was heard so far.
    pub fn into_run(self) -> Run {
        self.0.take()
    }
}

impl Reporter for Collector {
    fn pre_run(&mut self, start: &Start) -> io::Result<()> {
        let Start { origin, simulated, device } = start.clone();
        self.0.replace(Run { origin, simulated, device, ..Run::default() });
        Ok(())
    }

    fn pre_problem(&mut self, index: usize, problem: &Problem) -> io::Result<()> {
        let trials = Trials { index, problem: problem.clone(), trials: Vec::new() };
        self.0.borrow_mut().problems.push(trials);
        Ok(())
    }

    fn report(&mut self, key: Key, value: &Value) {
        if key == Key::NOTE {
            self.0.borrow_mut().notes.push(value.to_string());
        }
    }

    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        let mut run = self.0.borrow_mut();
        run.device = outcome.clues(&run.device);
        if let Some(problem) = run.problems.last_mut() {
            problem.trials.push(outcome.trial());
        }
        Ok(())
    }
}
