//! Traces as data, outside the workload's process.
//!
//! A [`Source`], such as a [`log`], streams the events of the [`model`]. [`export`] writes them as
//! files, and [`to_rows`] turns them into the [`rows`] that manifests assert on and that [`sql`]
//! queries. [`open`] gives the source of any stored trace, ours or `rocprofv3`'s.

pub mod diff;
mod error;
pub mod export;
pub mod filter;
mod import;
pub mod join;
pub mod log;
pub mod model;
pub mod names;
pub mod rows;
pub mod sql;
pub mod stats;
mod tabulate;

pub use error::{Error, Result};
pub use import::open;
pub use model::{Domain, Domains, Source};
pub use tabulate::to_rows;
