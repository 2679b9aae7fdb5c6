//! Traces as data, outside the workload's process.
//!
//! A [`Source`], such as a [`log`], streams the events of the [`model`]. [`export`] writes them as
//! files, and [`to_rows`] turns them into the [`rows`] that manifests assert on and that [`sql`]
//! queries. [`open`] gives the source of any stored trace, ours or `rocprofv3`'s.
//!
//! ```
//! use rocspec_trace::sql::{Cell, Query, TIME_LIMIT};
//!
//! let trace = rocspec_trace::open(&["../../bin/traces/made-up_kernel_trace.csv"])?;
//! let rows = rocspec_trace::to_rows(&*trace)?;
//!
//! let query = Query::prepare("SELECT sum(duration) FROM kernel WHERE short_name = :name")?;
//! let table = query.run(&rows, |_| Some(Cell::Text("scale".into())), TIME_LIMIT)?;
//! assert_eq!(table.rows, [[Cell::Int(11_000)]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod diff;
mod error;
pub mod export;
pub mod filter;
mod import;
pub mod join;
pub mod log;
pub mod model;
pub mod rows;
#[cfg(test)]
mod samples;
pub mod sql;
pub mod stats;
mod tabulate;

pub use error::{Error, Result};
pub use import::open;
pub use model::{Domain, Domains, Source};
#[doc(inline)]
pub use rocspec_names as names;
pub use tabulate::to_rows;
