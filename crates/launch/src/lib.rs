//! Starts programs on a backend.
//!
//! [`Target::resolve`] chooses the backend, and only reads a few files to do so. A [`Launcher`] for
//! that target then has all that a program needs, and hands out [`std::process::Command`]s. The two
//! backends differ in which ROCm they take and in one preloaded library; the rest is one code path.

mod arch;
mod card;
mod cmake;
pub mod doctor;
mod embedded;
mod environment;
mod error;
mod launcher;
mod programs;
mod running;
mod target;

pub use arch::is_arch_pattern;
pub use card::CardId;
pub use environment::{preload, require_offload};
pub use error::Error;
pub use launcher::Launcher;
pub use programs::{python_interpreter, why_not_started};
pub use rocspec_toolchain::{BuildRequest, Built, Cache, Error as ToolchainError, Language};
pub use running::{RUNNING_VARIABLE, unfinished_kernels};
pub use target::{Backend, BackendChoice, Target};
