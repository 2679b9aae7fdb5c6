//! What a reporter hears.

use std::io;
use std::sync::Arc;

use super::{Key, Value, Values};
use crate::problem::Problem;
use crate::run::{DeviceClues, Sensors, Trial, Validation};
use crate::solution::Solution;

/// A listener in a [`Chain`](super::Chain). Each hook does nothing unless it is overridden.
#[allow(unused_variables)]
pub trait Reporter {
    /// The run starts.
    fn pre_run(&mut self, start: &Start) -> io::Result<()> {
        Ok(())
    }

    /// A problem starts.
    fn pre_problem(&mut self, index: usize, problem: &Problem) -> io::Result<()> {
        Ok(())
    }

    /// A solution starts.
    fn pre_solution(&mut self, solution: &Solution) -> io::Result<()> {
        Ok(())
    }

    /// A value is reported.
    fn report(&mut self, key: Key, value: &Value) {}

    /// A solution's values are in. Those returned are reported to the whole chain before it ends.
    fn derive(&mut self, outcome: &Outcome<'_>) -> Vec<(Key, Value)> {
        Vec::new()
    }

    /// A solution ends.
    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        Ok(())
    }

    /// A problem ends.
    fn post_problem(&mut self, problem: &Problem) -> io::Result<()> {
        Ok(())
    }

    /// The run ends.
    fn post_run(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What is known when a run starts.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Start {
    /// What makes the run.
    pub origin: String,
    /// Whether it uses the software GPU.
    pub simulated: bool,
    /// What it knows of its device.
    pub device: DeviceClues,
}

/// A solution, and what was reported of it.
#[derive(Debug, Clone, Copy)]
pub struct Outcome<'a> {
    /// The problem's number in the run.
    pub problem_index: usize,
    /// What was computed.
    pub problem: &'a Problem,
    /// How.
    pub solution: &'a Arc<Solution>,
    /// The values in force.
    pub values: &'a Values,
}

impl Outcome<'_> {
    /// What came of checking the result.
    pub fn validation(&self) -> Validation {
        let word = self.values.get(Key::VALIDATION);
        word.map_or(Validation::NoCheck, |word| Validation::from_word(&word.to_string()))
    }

    /// The device's state meanwhile.
    pub fn sensors(&self) -> Sensors {
        Sensors {
            clock_mhz: self.values.number(Key::CLOCK_SYS),
            memory_clock_mhz: self.values.number(Key::CLOCK_MEM),
            temperature: self.values.number(Key::TEMP_EDGE),
        }
    }

    /// `clues`, with the figures that were reported since the start.
    pub fn clues(&self, clues: &DeviceClues) -> DeviceClues {
        let count = |key| self.values.number(key).map(|number| number as u32);
        DeviceClues {
            compute_units: count(Key::NUM_CUS).or(clues.compute_units),
            memory_bus_bits: count(Key::BUS_BITS).or(clues.memory_bus_bits),
            ..clues.clone()
        }
    }

    /// The measurements, without what was derived from them.
    pub fn trial(&self) -> Trial {
        Trial {
            solution: self.solution.clone(),
            validation: self.validation(),
            time_us: self.values.number(Key::TIME_US),
            uncertainty: self.values.number(Key::UNCERTAINTY),
            reported_gflops: self.values.number(Key::REPORTED_GFLOPS),
            reported_bandwidth: self.values.number(Key::REPORTED_BANDWIDTH),
            sensors: self.sensors(),
            line: self.values.number(Key::LINE).map(|line| line as u64),
        }
    }
}
