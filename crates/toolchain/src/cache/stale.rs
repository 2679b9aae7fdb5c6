//! Measures the cache, and removes what has not been used for long.
//!
//! `ROCSPEC_CACHE_DIR` may name a folder that holds other things too. So an entry is touched only
//! if its place and its name are such as rocspec gives, and no link is followed.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::DecimalBytes;
use walkdir::WalkDir;

use super::{Cache, Lock};
use crate::{Error, IoContext, install};

const PARTS: [&str; 8] =
    ["builds", "cmake", "comgr", "embedded", "hip-proofs", "kept", "tmp", "toolchains"];

/// A folder of the cache, what the names in it start with, and how many hex digits follow.
const NAMED_BY_DIGEST: [(&str, &str, usize); 5] = [
    ("builds", "", BUILD_DIGITS),
    ("comgr", "", 32),
    ("embedded", "preloads-", 16),
    ("embedded", "roctx-", 16),
    ("kept", "", 20),
];
const BUILD_DIGITS: usize = 24;

/// The size of some files, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        DecimalBytes(self.0).fmt(f)
    }
}

/// The entries of a cache that nothing has used for some time.
#[derive(Debug)]
pub struct Stale {
    entries: Vec<PathBuf>,
    /// Keeps an installer from filling a folder that is listed here.
    _installer: Option<Lock>,
}

impl Cache {
    /// Of all that rocspec keeps here.
    pub fn size(&self) -> Size {
        size_of(&PARTS.map(|part| self.root.join(part)))
    }

    /// What was last used at least `age` ago. This version's toolchain is never among it, nor is
    /// any folder that `spared` names.
    pub fn stale(&self, age: Duration, spared: &[PathBuf]) -> Stale {
        let is_stale = |entry: &PathBuf| {
            let used = fs::symlink_metadata(entry).and_then(|entry| entry.modified());
            used.is_ok_and(|used| used.elapsed().is_ok_and(|unused| unused >= age))
                && !spared.iter().any(|name| *entry == self.root.join(name))
        };
        let mut entries = Vec::new();
        for (part, start, digits) in NAMED_BY_DIGEST {
            for entry in named(&self.root.join(part), |name| is_digest(name, start, digits)) {
                if is_stale(&entry) {
                    entries.push(entry);
                } else if part == "builds" {
                    // What was built from earlier states of sources that are still in use.
                    let results = named(&entry, |name| is_digest(name, "", BUILD_DIGITS));
                    entries.extend(results.filter(is_stale));
                }
            }
        }
        let prefix = install::prefix(self);
        let installer = Lock::if_free(&install::lock_file(&prefix));
        if installer.is_some() {
            let toolchains = self.root.join("toolchains");
            entries.extend(named(&toolchains, install::is_left_over).filter(is_stale));
        }
        Stale { entries, _installer: installer }
    }
}

impl Stale {
    /// What removing them would free.
    pub fn size(&self) -> Size {
        size_of(&self.entries)
    }

    /// Removes them, and returns what that freed.
    pub fn remove(self) -> Result<Size, Error> {
        let size = self.size();
        for entry in &self.entries {
            let remove = if entry.is_dir() { fs::remove_dir_all } else { fs::remove_file };
            remove(entry).at("remove", entry)?;
        }
        Ok(size)
    }
}

fn named(folder: &Path, fits: impl Fn(&str) -> bool) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).follow_root_links(false).min_depth(1).max_depth(1);
    (entries.into_iter().flatten())
        .filter(move |entry| {
            !entry.path_is_symlink() && entry.file_name().to_str().is_some_and(&fits)
        })
        .map(walkdir::DirEntry::into_path)
}

fn is_digest(name: &str, start: &str, digits: usize) -> bool {
    let digest = name.trim_end_matches(".lock").strip_prefix(start);
    digest.is_some_and(|it| it.len() == digits && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn size_of(entries: &[PathBuf]) -> Size {
    let all = entries.iter().flat_map(|entry| WalkDir::new(entry).follow_root_links(false));
    let files = all.flatten().filter(|entry| entry.file_type().is_file());
    Size(files.filter_map(|file| Some(file.metadata().ok()?.len())).sum())
}
