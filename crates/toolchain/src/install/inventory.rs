//! The size of each file of an installation, by which one that was copied or cleaned in part is known.
//!
//! After a line that names the format, each line is a size, a blank and a path. Those of the runtime
//! come first, so that the check before every run reads only a few.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::RUNTIME_DIR;
use crate::{Error, IoContext};

const FILE: &str = "rocspec-inventory";
const FORMAT: &[u8] = b"rocspec inventory 1";

/// How much of an installation is checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    /// The libraries that programs load.
    Runtime,
    /// All of some ten thousand files.
    Whole,
}

pub(super) fn write(prefix: &Path) -> Result<(), Error> {
    let mut files = Vec::new();
    // The files at the top are rocspec's own records.
    for entry in WalkDir::new(prefix).min_depth(2) {
        let path = entry.map_err(std::io::Error::from).at("read", prefix)?.into_path();
        if let (Some(size), Ok(name)) = (size_of(&path), path.strip_prefix(prefix)) {
            files.push((!name.starts_with(RUNTIME_DIR), name.to_owned(), size));
        }
    }
    files.sort();
    let mut text = [FORMAT, b"\n"].concat();
    for (_, name, size) in files {
        text.extend([format!("{size} ").as_bytes(), name.as_os_str().as_bytes(), b"\n"].concat());
    }
    fs::write(prefix.join(FILE), text).at("write", prefix.join(FILE))
}

/// Names the first file that is gone or of another size. An installation that was made without an
/// inventory passes.
pub(crate) fn check(prefix: &Path, extent: Extent) -> Result<(), Error> {
    let Ok(file) = File::open(prefix.join(FILE)) else { return Ok(()) };
    let mut lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
    if lines.next().as_deref() != Some(FORMAT) {
        return Ok(());
    }
    let damaged = (lines.map_while(|line| entry(&line)))
        .take_while(|(_, name)| extent == Extent::Whole || name.starts_with(RUNTIME_DIR))
        .find(|(size, name)| size_of(&prefix.join(name)) != Some(*size));
    damaged.map_or(Ok(()), |(_, name)| Err(Error::Damaged(prefix.join(name))))
}

fn entry(line: &[u8]) -> Option<(u64, PathBuf)> {
    let mut parts = line.splitn(2, |&byte| byte == b' ');
    let size = str::from_utf8(parts.next()?).ok()?.parse().ok()?;
    Some((size, OsStr::from_bytes(parts.next()?).into()))
}

/// Of a file, or of the file that a link leads to.
fn size_of(path: &Path) -> Option<u64> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len())
}
