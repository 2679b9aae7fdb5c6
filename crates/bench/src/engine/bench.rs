//! What is said of a benchmark before it runs.

use rocspec_gpu::Device;

use super::{Method, Options, Run};
use crate::Result;
use crate::results::Measurement;

/// A benchmark that is about to run.
#[must_use]
pub struct Bench<'a> {
    pub(super) device: &'a Device,
    pub(super) name: String,
    pub(super) options: Options,
    pub(super) bytes: Option<u64>,
    pub(super) flops: Option<u64>,
    pub(super) modifier: Box<dyn FnMut(f64) -> f64 + 'a>,
}

impl<'a> Bench<'a> {
    /// A benchmark with the default [`Options`].
    pub fn new(device: &'a Device, name: impl Into<String>) -> Self {
        let (name, options) = (name.into(), Options::default());
        Self { device, name, options, bytes: None, flops: None, modifier: Box::new(|time| time) }
    }

    /// What it runs on.
    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// Replaces all options.
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Chooses [`Method::Plain`] with these counts, as hip-tests' `Configure` does.
    pub fn configure(mut self, iterations: usize, warmups: usize) -> Self {
        self.options.method = Method::Plain { iterations, warmups };
        self
    }

    /// Empties the L2 cache before each section.
    pub fn cold(mut self) -> Self {
        self.options.cold = true;
        self
    }

    /// Runs each section once an iteration, for work that cannot be repeated back to back.
    pub fn unbatched(mut self) -> Self {
        self.options.batches = false;
        self
    }

    /// Appends `/section` to the name.
    pub fn section(self, section: impl std::fmt::Display) -> Self {
        Self { name: format!("{}/{section}", self.name), ..self }
    }

    /// The bytes that an iteration moves, for its bandwidth.
    pub fn bytes(self, bytes: u64) -> Self {
        Self { bytes: Some(bytes), ..self }
    }

    /// The floating-point operations of an iteration, for its throughput.
    pub fn flops(self, flops: u64) -> Self {
        Self { flops: Some(flops), ..self }
    }

    /// Maps each measured iteration's sum, in microseconds. Warm-ups skip it.
    pub fn modifier(self, modifier: impl FnMut(f64) -> f64 + 'a) -> Self {
        Self { modifier: Box::new(modifier), ..self }
    }

    /// Calls `body` for each warm-up and each iteration.
    pub fn run(self, mut body: impl FnMut(&mut Run<'a>) -> Result) -> Result<Measurement> {
        let mut run = self.start()?;
        while run.advance()? {
            body(&mut run)?;
        }
        run.finish()
    }

    /// For a caller that keeps the loop of [`Bench::run`] itself, as C++ does.
    pub fn start(self) -> Result<Run<'a>> {
        Run::new(self)
    }
}
