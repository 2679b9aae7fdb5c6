//! Why a trace could not be read or written.

use std::io;
use std::path::PathBuf;

/// The result of reading or writing a trace.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a trace could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file or folder could not be read.
    #[error("cannot read {}", path.display())]
    Read {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file or folder could not be written.
    #[error("cannot write {}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A file is not what its name promises.
    #[error("{} is not a readable trace: {reason}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and where.
        reason: String,
    },
    /// A log could not be made or opened.
    #[error(transparent)]
    Log(#[from] rocspec_record::LogError),
    /// An output name holds a `%key%` that stands for nothing.
    #[error("`%{key}%` in the output name is not one of {}", crate::export::KEYS)]
    UnknownKey {
        /// The key.
        key: String,
    },
}

impl Error {
    pub(crate) fn reading(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Read { path: path.into(), source }
    }

    pub(crate) fn writing(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |source| Self::Write { path: path.into(), source }
    }
}
