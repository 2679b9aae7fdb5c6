//! Which captures a path holds.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::input::{self, Result, malformed, unreadable};

/// `rocprofv3` can put folders for the host and the process between its output and a capture.
const MOST_DEPTH: usize = 5;
const HEAD_BYTES: u64 = 4096;

/// Whether `path` is meant as a capture, rather than as assembly text or a code object.
pub fn is_capture(path: &Path) -> bool {
    path.is_dir() || ["json", "csv", "tsv", "att"].iter().any(|end| has_extension(path, end))
}

/// The captures at or below `path`, in the order of their names.
pub fn find(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path).map_err(unreadable(path))?.is_dir() {
        let is_part = has_extension(path, "json") || name(path) == "isa.csv";
        let whole = if is_part { folder_of(path) } else { path };
        if is_part && !holds_one(whole)? {
            return Err(malformed(path, "no code.json or executions CSV lies beside it"));
        }
        return Ok(vec![whole.to_owned()]);
    }
    let mut found = Vec::new();
    let mut entries = WalkDir::new(path).max_depth(MOST_DEPTH).sort_by_file_name().into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry.map_err(|error| unreadable(path)(error.into()))?;
        if entry.path().is_dir() && holds_one(entry.path())? {
            if entry.depth() == 0 {
                return Ok(vec![entry.into_path()]);
            }
            if entry.file_type().is_dir() {
                entries.skip_current_dir();
            }
            found.push(entry.into_path());
        } else if is_stats_alone(entry.path()) {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}

fn holds_one(folder: &Path) -> Result<bool> {
    let has_parts = ["code.json", "filenames.json"].iter().any(|part| folder.join(part).exists());
    Ok(has_parts || !executions_in(folder)?.is_empty())
}

/// A stats file repeats the folder that it is named after.
fn is_stats_alone(path: &Path) -> bool {
    let Some(stem) = name(path).strip_suffix(".csv") else { return false };
    let twin = stem.strip_prefix("stats_").map(|folder| path.with_file_name(folder));
    let mut head = Vec::new();
    twin.is_none_or(|folder| !holds_one(&folder).unwrap_or(false))
        && File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head)).is_ok()
        && input::decode(&head, path).is_ok_and(|head| head.to_lowercase().contains("hitcount"))
}

pub(super) fn executions_in(folder: &Path) -> Result<Vec<PathBuf>> {
    files_in(folder, |name| name.ends_with("executions.csv"))
}

pub(super) fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable(folder))? {
        let path = entry.map_err(unreadable(folder))?.path();
        if is_wanted(name(&path)) {
            files.push(path);
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}

pub(super) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
