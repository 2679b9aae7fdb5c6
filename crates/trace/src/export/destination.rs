//! Where output files go: `<directory>/<name>_<what it holds>`, with `%key%` patterns.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::keys::{self, Piece};
use crate::model::{Metadata, Process};
use crate::{Error, Result};

/// A pattern for the start of every output file's path.
#[derive(Debug, Clone, PartialEq)]
pub struct Destination {
    pieces: Vec<Piece>,
}

impl Destination {
    /// As with `rocprofv3`, the defaults are the current directory and `%hostname%/%pid%`.
    pub fn new(directory: Option<&Path>, name: Option<&Path>) -> Result<Self> {
        let name = name.unwrap_or(Path::new("%hostname%/%pid%"));
        let pattern = directory.unwrap_or(Path::new("")).join(name);
        let pattern = pattern.as_os_str().as_bytes();
        let mut pieces = keys::parse(pattern)?;
        // A variable that is not set must not move the output to the root folder.
        let is_absolute =
            ["/", "%cwd%", "{cwd}"].iter().any(|it| pattern.starts_with(it.as_bytes()));
        if let Some(Piece::Text(text)) = pieces.first()
            && text.as_bytes().starts_with(b"/")
            && !is_absolute
        {
            pieces.insert(0, Piece::Text(".".into()));
        }
        Ok(Self { pieces })
    }

    /// Says what `%size%` stands for, in place of the variables of MPI and Slurm.
    pub fn set_world_size(&mut self, size: u32) {
        let sizes = self.pieces.iter_mut().filter(|piece| **piece == Piece::Size);
        sizes.for_each(|piece| *piece = Piece::Text(size.to_string().into()));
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

    /// The pattern with its keys replaced.
    pub(super) fn expand(&self, metadata: &Metadata, process: &Process) -> OsString {
        let mut name = OsString::new();
        let mut follows_nothing = false;
        for piece in &self.pieces {
            let value = piece.value(metadata, process);
            // An argument that is not there takes its separator with it.
            let separators = value.as_bytes().iter().take_while(|byte| b"-/_".contains(byte));
            let skipped = if follows_nothing { separators.count() } else { 0 };
            name.push(OsStr::from_bytes(&value.as_bytes()[skipped..]));
            follows_nothing = value.is_empty() && !matches!(piece, Piece::Text(_));
        }
        name
    }

    /// Whether ranks get different names, even on machines that give them the same process id.
    fn tells_ranks_apart(&self) -> bool {
        let has = |piece| self.pieces.contains(&piece);
        has(Piece::Rank) || has(Piece::RankOrPid) || has(Piece::Pid) && has(Piece::Hostname)
    }

    pub(super) fn prefixes<'a>(&'a self, metadata: &'a Metadata) -> Prefixes<'a> {
        Prefixes { destination: self, metadata, taken: FxHashSet::default() }
    }
}

/// Gives each process of one trace a prefix of its own.
pub(super) struct Prefixes<'a> {
    destination: &'a Destination,
    metadata: &'a Metadata,
    taken: FxHashSet<OsString>,
}

impl Prefixes<'_> {
    pub(super) fn claim(&mut self, process: &Process) -> Prefix {
        let mut prefix = self.destination.expand(self.metadata, process);
        // Each rank may run under a profiler of its own, which cannot see the names of the others.
        if let Some(rank @ 1..) = process.rank
            && !self.destination.tells_ranks_apart()
        {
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
            let command = ["./bin/app", "-n", "../in"].map(String::from).into();
            let process = Process { pid, ppid: 1, rank, command, ..Process::default() };
            prefixes.claim(&process).file("x").display().to_string()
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
        assert!(error.to_string().starts_with("`%host%` in the output name is not one of argv,"));
    }

    #[test]
    fn every_spelling_of_a_key_is_replaced() {
        let cwd = std::env::current_dir().unwrap().display().to_string();
        for (pattern, expected) in [
            ("{hostname}-%nid%-%ppid%-{other}", "node-2-1-{other}"),
            ("%h_%p%r", "node_72"),
            ("%argv%,%argt%,%args%,{tag},%arg2%,%r", "bin_app_-n_in,app-n_in,-n_in,app,in,2"),
            ("%arg9%/%r", "2"),
            (
                "%env{CARGO_PKG_NAME}%+$ENV{CARGO_PKG_NAME}+%q{PMI_RANK}",
                "rocspec-trace+rocspec-trace+2",
            ),
            ("%env{NEVER_SET}%/%r", "./2"),
            ("%cwd%/%r", &format!("{cwd}/2")),
            ("%pid%", "7_rank2"),
        ] {
            assert_eq!(names("", Some(pattern), &[(7, Some(2))]), [format!("{expected}_x")]);
        }
        for key in keys::KEYS.replace("argN", "arg0").split(", ") {
            let name = names("", Some(&format!("{{{key}}}")), &[(7, None)]).remove(0);
            assert!(name != "_x" && !name.contains(['{', '%']), "{key}: {name}");
        }
    }
}
