//! Traces a program. A [`Plan`] does all that `rocspec trace` does with rocprofv3's [`Flags`]. A
//! [`Session`] only prepares a command and opens what it recorded, and the caller starts it:
//!
//! ```
//! use rocspec_launch::{Launcher, Target};
//! use rocspec_profiler::Session;
//! use rocspec_trace::rows::kinds;
//! use rocspec_trace::{Domain, Source};
//!
//! let launcher = Launcher::new(&Target::simulated("gfx942")?)?;
//! let log = tempfile::tempdir()?;
//! let session = Session::create(&launcher, log.path(), Domain::for_kinds([&kinds::MARKER]))?;
//! let mut command = launcher.command("python3");
//! command.args(["-c", "import roctx; roctx.mark('one'); roctx.mark('two')"]);
//! session.prepare(&mut command);
//! let trace = session.finish(command.status()?)?;
//!
//! assert_eq!(trace.metadata().problems(), []);
//! let rows = rocspec_trace::to_rows(&trace)?;
//! assert_eq!(rows.table(&kinds::MARKER).map(|markers| markers.len()), Some(2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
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
