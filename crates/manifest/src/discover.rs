//! Finds manifests on disk and reads them.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use miette::Diagnostic;
use thiserror::Error;
use walkdir::{DirEntry, WalkDir};

use crate::{Case, MAX_CASES, MAX_MANIFEST_BYTES, Machine, Manifest, ManifestError, Plan, Span};

/// TOML files of other tools, which often lie beside manifests.
const FOREIGN: &[&str] =
    &["Cargo.toml", "pyproject.toml", "rustfmt.toml", "clippy.toml", "ruff.toml"];

/// Why the manifests gave no cases.
#[derive(Debug, Error, Diagnostic)]
pub enum LoadError {
    /// A file or folder could not be read.
    #[error("cannot read {}", path.display())]
    Unreadable {
        /// Which one.
        path: PathBuf,
        /// Why.
        #[source]
        cause: io::Error,
    },
    /// A file is too large to be a manifest.
    #[error("{} is larger than the limit of {} MiB", .0.display(), MAX_MANIFEST_BYTES >> 20)]
    TooLarge(PathBuf),
    /// A file is not UTF-8.
    #[error("{}:{line}: this is not UTF-8 text", path.display())]
    #[diagnostic(help("TOML requires UTF-8: save the file in that encoding"))]
    NotUtf8 {
        /// Which file.
        path: PathBuf,
        /// The line of the first wrong byte.
        line: usize,
    },
    /// A folder holds no manifest.
    #[error("{} holds no manifest (*.toml)", .0.display())]
    NoManifest(PathBuf),
    /// The files together have too many cases.
    #[error("{} takes the run past the limit of {MAX_CASES} cases", .0.display())]
    TooManyCases(PathBuf),
    /// One file has errors.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Invalid(#[from] ManifestError),
    /// Several files have.
    #[error("{} manifests have errors", .0.len())]
    Several(#[related] Vec<LoadError>),
}

/// The cases of these files, and of every manifest below these folders. See [`Manifest::cases`].
///
/// What `inspect` finds wrong with the plan of a wanted case is reported with the other errors.
pub fn load(
    paths: &[PathBuf],
    machines: &[Arc<Machine>],
    wanted: impl Fn(&Case) -> bool,
    inspect: impl Fn(&Plan) -> Vec<(Span, String)>,
) -> Result<Vec<Case>, LoadError> {
    let mut cases = Vec::new();
    let mut errors = Vec::new();
    for (path, prefix) in find(paths)? {
        let loaded = read(&path).and_then(|text| {
            let manifest = Manifest::parse(path.clone(), &prefix, &text);
            if manifest.is_input && !paths.contains(&path) {
                return Ok(Vec::new());
            }
            let count = manifest.case_count(machines.len());
            // A file that is too large by itself gets an error that points at its matrix.
            if count <= MAX_CASES && cases.len() + count > MAX_CASES {
                return Err(LoadError::TooManyCases(path));
            }
            Ok(manifest.inspected_cases(machines, &wanted, &inspect)?)
        });
        match loaded {
            Ok(loaded) => cases.extend(loaded),
            Err(error) => errors.push(error),
        }
    }
    match errors.len() {
        0 => Ok(cases),
        1 => Err(errors.remove(0)),
        _ => Err(LoadError::Several(errors)),
    }
}

/// Each manifest once, with the prefix of its cases: its path below the folder that was named.
fn find(paths: &[PathBuf]) -> Result<Vec<(PathBuf, String)>, LoadError> {
    let stem = |path: &Path| path.with_extension("").to_string_lossy().into_owned();
    let mut found = Vec::new();
    for root in paths {
        if !root.is_dir() {
            found.push((root.clone(), stem(Path::new(root.file_name().unwrap_or_default()))));
            continue;
        }
        let before = found.len();
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_ignored(entry)) {
            let entry = entry.map_err(|error| LoadError::Unreadable {
                path: error.path().unwrap_or(root).to_owned(),
                cause: error.into(),
            })?;
            let path = entry.path();
            let is_toml =
                path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
            if is_toml && entry.file_type().is_file() {
                found.push((path.to_owned(), stem(path.strip_prefix(root).unwrap_or(path))));
            }
        }
        if found.len() == before {
            return Err(LoadError::NoManifest(root.clone()));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    let mut uses = HashMap::<String, usize>::new();
    found.iter().for_each(|(_, prefix)| *uses.entry(prefix.clone()).or_default() += 1);
    for (path, prefix) in found.iter_mut().filter(|(_, prefix)| uses[prefix] > 1) {
        *prefix = stem(path);
    }
    Ok(found)
}

fn is_ignored(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_build_output = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
    name.starts_with('.') || FOREIGN.contains(&&*name) || is_build_output
}

fn read(path: &Path) -> Result<String, LoadError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_MANIFEST_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| LoadError::Unreadable { path: path.to_owned(), cause })?;
    if bytes.len() as u64 > MAX_MANIFEST_BYTES {
        return Err(LoadError::TooLarge(path.to_owned()));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        LoadError::NotUtf8 {
            path: path.to_owned(),
            line: valid.split(|&byte| byte == b'\n').count(),
        }
    })
}
