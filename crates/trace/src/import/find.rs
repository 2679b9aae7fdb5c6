//! Finds the files that a path stands for, and chooses one format for each process.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{BYTE_ORDER_MARK, csv, malformed};
use crate::model::Domain;
use crate::{Error, Result};

const DEEPEST_FOLDER: usize = 8;

/// Something to read. What says more comes first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Input {
    Log(PathBuf),
    Rocpd(PathBuf),
    Json(PathBuf),
    Csv {
        /// What the names of the files beside them start with.
        prefix: PathBuf,
        files: BTreeSet<PathBuf>,
        /// Whether these are all the files of their process, and not just the ones that were named.
        is_whole: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Rocpd,
    Json,
    Csv,
}

/// The files that share a prefix.
#[derive(Default)]
struct Group {
    files: BTreeMap<Format, BTreeSet<PathBuf>>,
    is_whole: bool,
}

pub(super) fn inputs(paths: &[impl AsRef<Path>]) -> Result<BTreeSet<Input>> {
    let mut inputs = BTreeSet::new();
    let mut groups = BTreeMap::<PathBuf, Group>::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let is_file = path.exists() && !path.is_dir();
        let files = if is_file { vec![(format_of(path)?, tidy(path))] } else { search(path)? };
        if files.is_empty() {
            inputs.extend(logs(path)?.into_iter().map(Input::Log));
        }
        for (format, file) in files {
            let group = groups.entry(prefix(&file).unwrap_or_else(|| file.clone())).or_default();
            group.files.entry(format).or_default().insert(file);
            group.is_whole |= !is_file;
        }
    }
    for (prefix, Group { mut files, is_whole }) in groups {
        match files.pop_first() {
            Some((Format::Rocpd, files)) => inputs.extend(files.into_iter().map(Input::Rocpd)),
            Some((Format::Json, files)) => inputs.extend(files.into_iter().map(Input::Json)),
            Some((Format::Csv, files)) => _ = inputs.insert(Input::Csv { prefix, files, is_whole }),
            None => {}
        }
    }
    Ok(inputs)
}

/// Spells `./out/a.csv` and `out//a.csv` alike, so that they meet in one group.
fn tidy(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).components().collect()
}

/// The path without the ending that `rocprofv3` gave it, if it has one. The `_` stays.
fn prefix(file: &Path) -> Option<PathBuf> {
    let path = file.as_os_str().as_bytes();
    let traces = Domain::ALL.map(|domain| format!("{}_trace.csv", domain.family()));
    let others = ["results.db", "results.json", "counter_collection.csv", "rccl_api_trace.csv"];
    traces.iter().map(String::as_str).chain(others).find_map(|ending| {
        let (start, end) = path.split_at(path.len().checked_sub(ending.len())?);
        let fits = end.eq_ignore_ascii_case(ending.as_bytes())
            && matches!(start.last(), None | Some(b'_' | b'/'));
        fits.then(|| OsStr::from_bytes(start).into())
    })
}

fn head(file: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    let read = File::open(file).and_then(|file| file.take(csv::HEAD_BYTES).read_to_end(&mut head));
    read.map_err(Error::reading(file))?;
    Ok(head)
}

/// What a file that was named should be read as. The reader says what is wrong with it.
fn format_of(file: &Path) -> Result<Format> {
    let refuse = |reason| Err(malformed(file, reason));
    if !file.is_file() {
        return refuse("it is a pipe or a device; save it as a file");
    }
    let head = head(file)?;
    match head.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&head).trim_ascii_start() {
        [] => refuse("it is empty"),
        [b'{' | b'[', ..] => Ok(Format::Json),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => refuse("it is UTF-16; save it as UTF-8"),
        [0x1f, 0x8b, ..] | [b'P', b'K', 3, 4, ..] => {
            refuse("it is an archive or a workbook; unpack it, or save it as CSV")
        }
        head if head.starts_with(b"SQLite format 3") => Ok(Format::Rocpd),
        _ if file.extension().is_some_and(|ending| ending == "pftrace") => {
            refuse("Perfetto files are not read; give the run's rocpd, JSON or CSV files")
        }
        _ => Ok(Format::Csv),
    }
}

/// The format of a file that was only come across, if it is a trace.
fn recognise(file: &Path) -> Result<Option<Format>> {
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    let (format, sign) = match extension.as_bytes() {
        b"db" | b"rocpd" => (Format::Rocpd, "rocpd_"),
        b"json" => (Format::Json, "\"rocprofiler-sdk-tool\""),
        b"csv" if prefix(file).is_some() => return format_of(file).map(Some),
        b"csv" => return Ok(csv::is_trace(&head(file)?).then_some(Format::Csv)),
        _ => return Ok(None),
    };
    // Other programs write a `results.json` too. An empty one is what a killed run leaves.
    let head = head(file)?;
    let is_trace = String::from_utf8_lossy(&head).contains(sign);
    Ok((is_trace || head.is_empty() && prefix(file).is_some()).then_some(format))
}

fn files_below(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let unreadable = |error: walkdir::Error| {
        Error::reading(error.path().unwrap_or(folder).to_owned())(error.into())
    };
    let entries = WalkDir::new(folder).max_depth(depth).into_iter();
    let paths = entries.map(|entry| entry.map(|entry| tidy(entry.path())).map_err(unreadable));
    paths.filter(|path| path.as_ref().map_or(true, |path| path.is_file())).collect()
}

/// The trace files below a folder, or those whose names start with `path`.
fn search(path: &Path) -> Result<Vec<(Format, PathBuf)>> {
    let candidates = if path.is_dir() {
        files_below(path, DEEPEST_FOLDER)?
    } else {
        let mut start = tidy(path).into_os_string();
        if !start.as_bytes().ends_with(b"_") {
            start.push("_");
        }
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let mut files = if folder.is_dir() { files_below(&folder, 1)? } else { Vec::new() };
        files.retain(|file| file.as_os_str().as_bytes().starts_with(start.as_bytes()));
        files
    };
    let mut found = Vec::new();
    for file in candidates {
        found.extend(recognise(&file)?.map(|format| (format, file)));
    }
    Ok(found)
}

/// The log folders at or below a path that holds no other trace.
fn logs(path: &Path) -> Result<Vec<PathBuf>> {
    fs::metadata(path).map_err(Error::reading(path))?;
    let files = files_below(path, DEEPEST_FOLDER)?;
    let runs = files.iter().filter(|file| file.ends_with("run.toml"));
    let folder = |run: &PathBuf| Some(Path::new(".").join(run.parent()?));
    let folders: Vec<_> = runs.filter_map(folder).collect();
    if folders.is_empty() {
        let reason = format!(
            "it holds no CSV, JSON or rocpd trace and no log, down to {DEEPEST_FOLDER} levels"
        );
        return Err(malformed(path, reason));
    }
    Ok(folders)
}
