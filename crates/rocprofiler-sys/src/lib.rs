//! Declarations of what AMD's rocprofiler-sdk needs to count dispatches, bound at run time.
//!
//! Nothing here links against ROCm. The declarations hold for the versions that [`Version::abi`]
//! accepts, and `tests/headers` compares them with the real headers.

mod library;
mod types;
mod version;

pub use library::{LoadError, Sdk};
pub use types::*;
pub use version::{Abi, Version};
