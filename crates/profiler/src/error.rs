//! Why a program could not be traced.

use std::io;
use std::path::PathBuf;

/// Why a program could not be traced.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A list of words is no list of flags.
    #[error("{0}")]
    Words(String),
    /// A flag or variable of `rocprofv3` asks for what we do not do.
    #[error("{origin} is not served: {reason}")]
    Refused {
        /// The flag, variable or key, as the user gave it.
        origin: String,
        /// What is missing, or what to do instead.
        reason: &'static str,
    },
    /// A flag, a variable or an input file is wrong.
    #[error("{origin}: {reason}")]
    Value {
        /// Where it was given.
        origin: String,
        /// What is wrong with it.
        reason: String,
    },
    /// There is nowhere to record.
    #[error("cannot make a folder for the log; set TMPDIR to one that can be written")]
    LogFolder(#[source] io::Error),
    /// The workload could not be started.
    #[error("cannot run {}", program.display())]
    Start {
        /// The program.
        program: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The workload failed, where nothing can be made of such a run.
    #[error("the program ended with {0}")]
    Failed(std::process::ExitStatus),
    /// The workload ran, but its trace could not be written.
    #[error("the trace was not written; its log is kept in {}", log.display())]
    Unwritten {
        /// The log's folder.
        log: PathBuf,
        /// The cause.
        source: rocspec_trace::Error,
    },
    /// A log or an output folder could not be made.
    #[error(transparent)]
    Trace(#[from] rocspec_trace::Error),
    /// Counters were asked for, and there are none.
    #[error("`--pmc` cannot be served")]
    Counters(#[from] crate::counters::CounterError),
}

impl Error {
    pub(crate) fn not_started(program: &std::ffi::OsStr, cause: io::Error) -> Self {
        let source = io::Error::new(cause.kind(), rocspec_launch::why_not_started(program, &cause));
        Self::Start { program: program.into(), source }
    }
}
