//! The files that a build read, as the compiler and the linker report them, and their digest.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::request::{is_shared_library, joined};
use crate::{Error, IoContext};

const HEADER_LOG: &str = "headers";
const LINKER_LOG: &str = "linked";

pub(super) struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    /// Makes `compiler` leave in `scratch` what [`Inputs::reported`] reads.
    ///
    /// `-MD` would not do: it covers only the last source, and only its host side.
    pub(super) fn ask_for_report(compiler: &mut Command, scratch: &Path) {
        compiler
            .env("CC_PRINT_HEADERS", "1")
            .env("CC_PRINT_HEADERS_FILE", scratch.join(HEADER_LOG));
        compiler.args(["--start-no-unused-arguments", "-Xlinker"]);
        compiler
            .arg(joined("--dependency-file=", &scratch.join(LINKER_LOG)))
            .arg("--end-no-unused-arguments");
    }

    /// The files that were reported or are named in `arguments`, but for those under `fixed`.
    pub(super) fn reported(
        scratch: &Path,
        folder: &Path,
        arguments: &[OsString],
        fixed: Option<&Path>,
    ) -> Self {
        // A log is missing when its step did not run.
        let log = |name| fs::read(scratch.join(name)).unwrap_or_default();
        let (headers, linked) = (log(HEADER_LOG), log(LINKER_LOG));
        let headers = headers.split(|&byte| byte == b'\n').map(unescape);
        let linked = linked
            .split(|&byte| byte == b'\n')
            .filter_map(|line| line.strip_suffix(b":"))
            .map(unescape);
        let named = arguments.iter().map(|argument| {
            let bytes = argument.as_bytes();
            PathBuf::from(OsStr::from_bytes(bytes.strip_prefix(b"@").unwrap_or(bytes)))
        });
        let paths = headers.chain(linked).chain(named).map(|path| folder.join(path));
        // A shared library is loaded afresh by every run, and can be very large.
        let may_change = |path: &PathBuf| {
            let inside = |top: &Path| path.starts_with(top);
            path.is_file()
                && !inside(scratch)
                && !fixed.is_some_and(inside)
                && !is_shared_library(path)
        };
        Self(paths.filter(may_change).collect())
    }

    pub(super) fn load(list: &Path) -> Option<Self> {
        let bytes = fs::read(list).ok()?;
        Some(Self(
            bytes.split(|&byte| byte == 0).map(|path| OsStr::from_bytes(path).into()).collect(),
        ))
    }

    pub(super) fn save(&self, list: &Path) -> Result<(), Error> {
        let paths: Vec<&[u8]> = self.0.iter().map(|path| path.as_os_str().as_bytes()).collect();
        fs::write(list, paths.join(&0)).at("write", list)
    }

    /// Of every name and its present content; `None` if a file is gone.
    ///
    /// A list that is cut short or stale is harmless, since its digest names no build.
    pub(super) fn digest(&self) -> Option<String> {
        let mut hasher = blake3::Hasher::new();
        for path in &self.0 {
            hasher.update(path.as_os_str().as_bytes()).update(&[0]);
            hasher.update(blake3::hash(&fs::read(path).ok()?).as_bytes());
        }
        Some(super::short(&hasher))
    }

    /// Whether a file was saved after `stamp` was, by the file system's own clock.
    pub(super) fn changed_since(&self, stamp: &Path) -> bool {
        let changed =
            |path: &Path| fs::metadata(path).ok().map(|file| (file.ctime(), file.ctime_nsec()));
        let start = changed(stamp);
        self.0.iter().any(|path| changed(path) > start)
    }
}

/// Both logs put a backslash before their special characters.
fn unescape(line: &[u8]) -> PathBuf {
    let mut bytes = line.iter().copied();
    let mut plain = Vec::with_capacity(line.len());
    while let Some(byte) = bytes.next() {
        plain.extend(if byte == b'\\' { bytes.next() } else { Some(byte) });
    }
    OsString::from_vec(plain).into()
}
