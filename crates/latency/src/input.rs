//! Opening the files that hold instructions, and what can be wrong with them.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

const MOST_GIB: u64 = 4;

/// A capture, assembly text or code object cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// Its content is wrong.
    #[error("{}: {cause}", path.display())]
    Malformed {
        /// The file or folder.
        path: PathBuf,
        /// The place in it, and what is wrong there.
        cause: String,
    },
    /// The trace recorded nothing. Tracing again may help.
    #[error("{}: the capture is empty: {cause}", path.display())]
    Empty {
        /// The file or folder.
        path: PathBuf,
        /// How that shows.
        cause: &'static str,
    },
    /// A folder holds more than one capture.
    #[error("{} holds {} captures; name one of them:{}", path.display(), found.len(), listed(found))]
    Several {
        /// The folder.
        path: PathBuf,
        /// The captures in it.
        found: Vec<PathBuf>,
    },
}

/// What reading gives.
pub type Result<T> = std::result::Result<T, Error>;

fn listed(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| format!("\n  {}", path.display())).collect()
}

pub(crate) fn malformed(path: &Path, cause: impl ToString) -> Error {
    Error::Malformed { path: path.to_owned(), cause: cause.to_string() }
}

pub(crate) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    |cause| Error::Unreadable { path: path.to_owned(), cause }
}

pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>> {
    if fs::metadata(path).map_err(unreadable(path))?.len() > MOST_GIB << 30 {
        return Err(malformed(path, format!("it is larger than the limit of {MOST_GIB} GiB")));
    }
    fs::read(path).map_err(unreadable(path))
}

pub(crate) fn decode(bytes: &[u8], path: &Path) -> Result<String> {
    let mut decoded = Vec::with_capacity(bytes.len());
    let mut reader =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    reader.read_to_end(&mut decoded).map_err(unreadable(path))?;
    Ok(String::from_utf8_lossy(&decoded).into_owned())
}

pub(crate) fn text(path: &Path) -> Result<String> {
    decode(&bytes(path)?, path)
}
