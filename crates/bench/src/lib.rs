//! Times GPU work, and says how far each time can be trusted.
//!
//! A [`Bench`] runs a body many times. The body times parts of itself through the [`Run`] that it
//! is given, and a sample is the sum of those parts. A [`Suite`] holds benchmarks by name, and
//! `main` runs one from `cargo bench`.
//!
//! `examples/saxpy.rs` is a whole benchmark target.

#[cfg(feature = "launch")]
pub mod backend;
pub mod compare;
mod engine;
mod error;
#[cfg(feature = "launch")]
mod harness;
#[cfg(feature = "launch")]
pub mod output;
mod registry;
pub mod results;
#[cfg(feature = "launch")]
pub mod session;
pub mod suite;

pub use engine::{Bench, Method, Options, Run, Timer};
pub use error::{Error, Result};
#[cfg(feature = "launch")]
pub use harness::main;
pub use registry::{Axis, Benchmark, GB, KB, MB, Suite};
pub use rocspec_gpu as gpu;
