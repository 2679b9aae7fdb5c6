//! Where output files go: `<directory>/<name>_<what it holds>`, with `%key%` patterns.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::model::{Metadata, Process};
use crate::{Error, Result};

/// The keys that an output name may hold between percent signs.
pub const KEYS: &[&str] = &["hostname", "pid", "rank"];

/// A pattern for the start of every output file's path.
#[derive(Debug, Clone)]
pub struct Destination {
    pieces: Vec<Piece>,
}

#[derive(Debug, Clone, PartialEq)]
enum Piece {
    Text(OsString),
    Hostname,
    Pid,
    Rank,
}

impl Destination {
    /// As with `rocprofv3`, the defaults are the current directory and `%hostname%/%pid%`.
    pub fn new(directory: Option<&Path>, name: Option<&Path>) -> Result<Self> {
        let name = name.unwrap_or(Path::new("%hostname%/%pid%"));
        let pattern = directory.unwrap_or(Path::new("")).join(name);
        let text = |bytes| Piece::Text(OsStr::from_bytes(bytes).to_owned());
        let mut pieces = Vec::new();
        let mut parts = pattern.as_os_str().as_bytes().split(|&byte| byte == b'%').peekable();
        pieces.extend(parts.next().map(text));
        while let Some(part) = parts.next() {
            let is_word = !part.is_empty() && part.iter().all(u8::is_ascii_alphabetic);
            let Some(after) = parts.next_if(|_| is_word) else {
                pieces.extend([text(b"%"), text(part)]);
                continue;
            };
            pieces.push(match part {
                b"hostname" => Piece::Hostname,
                b"pid" => Piece::Pid,
                b"rank" => Piece::Rank,
                _ => return Err(Error::UnknownKey { key: String::from_utf8_lossy(part).into() }),
            });
            pieces.push(text(after));
        }
        Ok(Self { pieces })
    }

    /// Makes the folder, as far as it is known before a run, so that no run is spent in vain.
    pub fn create_folder(&self) -> Result<()> {
        let mut known = OsString::new();
        for piece in &self.pieces {
            let Piece::Text(text) = piece else { break };
            known.push(text);
        }
        Prefix::new(known).create_folder()
    }

    pub(super) fn prefixes<'a>(&'a self, metadata: &'a Metadata) -> Prefixes<'a> {
        Prefixes { pieces: &self.pieces, hostname: &metadata.hostname, taken: FxHashSet::default() }
    }
}

/// Gives each process of one trace a prefix of its own.
pub(super) struct Prefixes<'a> {
    pieces: &'a [Piece],
    hostname: &'a str,
    taken: FxHashSet<OsString>,
}

impl Prefixes<'_> {
    pub(super) fn claim(&mut self, process: &Process) -> Prefix {
        let rank = process.rank.unwrap_or(0);
        let mut prefix = OsString::new();
        for piece in self.pieces {
            match piece {
                Piece::Text(text) => prefix.push(text),
                Piece::Hostname => prefix.push(self.hostname),
                Piece::Pid => prefix.push(process.pid.to_string()),
                Piece::Rank => prefix.push(rank.to_string()),
            }
        }
        // Each rank may run under a profiler of its own, which cannot see the names of the others.
        if rank > 0 && !self.pieces.iter().any(|piece| matches!(piece, Piece::Pid | Piece::Rank)) {
            prefix.push(format!("_rank{rank}"));
        }
        while !self.taken.insert(prefix.clone()) {
            prefix.push(format!("_{}", process.pid));
        }
        Prefix::new(prefix)
    }
}

/// The start of the path of every file of one process.
#[derive(Clone)]
pub(super) struct Prefix(PathBuf);

impl Prefix {
    fn new(mut name: OsString) -> Self {
        name.push("_");
        Self(name.into())
    }

    pub(super) fn create_folder(&self) -> Result<()> {
        let Some(folder) = self.0.parent() else { return Ok(()) };
        std::fs::create_dir_all(folder).map_err(Error::writing(folder))
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        let mut path = self.0.clone();
        path.as_mut_os_string().push(name);
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(directory: &str, name: Option<&str>, processes: &[(u32, Option<u32>)]) -> Vec<String> {
        let metadata = Metadata { hostname: "node".into(), ..Metadata::default() };
        let destination =
            Destination::new(Some(Path::new(directory)), name.map(Path::new)).unwrap();
        let mut prefixes = destination.prefixes(&metadata);
        let file = |&(pid, rank)| {
            prefixes
                .claim(&Process { pid, rank, ..Process::default() })
                .file("x")
                .display()
                .to_string()
        };
        processes.iter().map(file).collect()
    }

    #[test]
    fn the_default_is_host_and_pid() {
        assert_eq!(names("d", None, &[(7, None), (8, Some(1))]), ["d/node/7_x", "d/node/8_x"]);
    }

    #[test]
    fn no_process_overwrites_another() {
        let processes = [(7, None), (8, None), (9, Some(1)), (8, None)];
        let expected = ["d/o_x", "d/o_8_x", "d/o_rank1_x", "d/o_8_8_x"];
        assert_eq!(names("d", Some("o"), &processes), expected);
        assert_eq!(
            names("r%rank%", Some("o"), &[(7, Some(0)), (8, Some(1))]),
            ["r0/o_x", "r1/o_x"]
        );
    }

    #[test]
    fn a_lone_percent_sign_is_text_and_an_unknown_key_an_error() {
        assert_eq!(names("50%/a%", Some("%pid%%"), &[(7, None)]), ["50%/a%/7%_x"]);
        let error = Destination::new(None, Some(Path::new("%host%"))).unwrap_err();
        assert_eq!(
            error.to_string(),
            "`%host%` in the output name is not one of hostname, pid, rank"
        );
    }
}
