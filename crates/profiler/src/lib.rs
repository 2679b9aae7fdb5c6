//! Traces a program. A [`Plan`] does all that `rocspec trace` does with rocprofv3's [`Flags`]. A
//! [`Session`] only prepares a command and opens what it recorded, and the caller starts it:
//!
//! ```no_run
//! use rocspec_profiler::Session;
//! use rocspec_trace::rows::kinds;
//! use rocspec_trace::{Domain, Source};
//!
//! # fn trace(launcher: &rocspec_launch::Launcher) -> Result<(), Box<dyn std::error::Error>> {
//! let domains = Domain::for_kinds([&kinds::MARKER, &kinds::KERNEL]);
//! let session = Session::create(launcher, "log".as_ref(), domains)?;
//! let mut command = launcher.command("./app");
//! session.prepare(&mut command);
//! let trace = session.finish(command.status()?)?;
//!
//! for problem in trace.metadata().problems() {
//!     eprintln!("{problem}");
//! }
//! let rows = rocspec_trace::to_rows(&trace)?;
//! # Ok(()) }
//! ```

pub mod counters;
mod error;
mod flags;
pub mod foreground;
pub mod launched;
mod options;
mod plan;
mod run;
mod session;
pub mod thread_trace;

pub use error::Error;
pub use flags::Flags;
pub use options::Options;
pub use plan::Plan;
pub use session::Session;
