//! The crash-safe log that a traced process writes and the profiler reads.
//!
//! A log is a folder. Each recording thread owns a *lane*: one file, whose mapped head buffers
//! the newest records, so that they are on file however the process ends. `docs/log-format.md`
//! gives the bytes.
//!
//! ```
//! use rocspec_record::{Log, Process, ProcessWriter, Record};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! Log::create(folder.path())?;
//!
//! let process = ProcessWriter::new(folder.path(), 100, &Process { pid: 7, ..Process::default() });
//! let mut writer = process.writer(7);
//! writer.write(150, &Record::Push { text: b"step", depth: 0 });
//! writer.write(190, &Record::Pop { depth: 0 });
//!
//! let log = Log::open(folder.path())?;
//! let mut records = log.processes()[0].records();
//! let mut times = Vec::new();
//! while let Some(entry) = records.next_entry() {
//!     times.push(entry.time);
//! }
//! assert_eq!(times, [100, 150, 190]);
//! assert!(records.damage().is_empty());
//! # Ok(()) }
//! ```

mod arguments;
mod clock;
mod codec;
mod counter_settings;
mod layout;
mod omp;
mod read;
mod record;
mod settings;
mod write;

pub use arguments::{Arguments, ArgumentsBuf, Value};
pub use clock::{Clock, ThreadClock, boottime};
pub use counter_settings::CounterSettings;
pub use layout::{FORMAT_VERSION, MAX_TEXT_BYTES};
pub use omp::OmpCallback;
pub use read::{Damage, Entry, Log, LogError, ProcessLog, Records};
pub use record::{
    Agent, AgentKind, Allocation, AllocationKind, Counter, Direction, Kernel, KernelSymbol, Launch,
    LdsAddresses, MemoryCopy, Named, Process, Record, Severity,
};
pub use settings::{Domain, Domains, HIP_PROOFS_VAR, RUNTIME_ENVIRONMENT, Settings, UnknownDomain};
pub use write::{ProcessWriter, RANK_VARIABLES, Writer};
