//! Declarations of AMD's HIP runtime, and a loader that finds them at run time.
//!
//! Nothing here links against ROCm, so the crate builds and starts on a machine without it. The
//! declarations hold for HIP 6 and 7, and `tests/headers.rs` compares them with the real headers.

pub mod api;
mod library;
pub mod parameters;
pub mod rtc;
pub mod tracer;
mod types;

pub use library::{Hip, LoadError, SONAMES};
pub use types::*;
