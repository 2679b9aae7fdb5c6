//! Finds the ROCm that the user installed: AMD's packages, a distribution's, or AMD's wheels.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Error;

const HIP_RUNTIMES: [&str; 2] = ["libamdhip64.so.7", "libamdhip64.so.6"];
const LIBRARY_DIRS: [&str; 3] = ["lib", "lib/x86_64-linux-gnu", "lib64"];
const LLVM_DIRS: [&str; 4] = ["lib/llvm/bin", "llvm/bin", "lib64/rocm/llvm/bin", "bin"];

#[derive(Debug)]
pub(crate) struct Rocm {
    pub root: PathBuf,
    pub library_dir: PathBuf,
    /// May lack a compiler: running a program needs only the runtime.
    pub llvm_bin: PathBuf,
}

pub(crate) fn find() -> Result<Rocm, Error> {
    // A wrong `ROCM_PATH` is an error, since any other ROCm is not the one that the user meant.
    match std::env::var_os("ROCM_PATH").and_then(|path| std::path::absolute(path).ok()) {
        Some(named) => first_of([named]),
        None => first_of(usual_places(Path::new("/")).into_iter().chain(wheel_roots())),
    }
}

fn first_of(roots: impl IntoIterator<Item = PathBuf>) -> Result<Rocm, Error> {
    let mut searched = Vec::new();
    for root in roots {
        let has_runtime = |dir: &PathBuf| HIP_RUNTIMES.iter().any(|name| dir.join(name).exists());
        if let Some(library_dir) = LIBRARY_DIRS.iter().map(|dir| root.join(dir)).find(has_runtime) {
            let mut llvm_dirs = LLVM_DIRS.iter().map(|dir| root.join(dir));
            let llvm_bin = llvm_dirs.find(|dir| dir.join("clang++").exists());
            return Ok(Rocm {
                llvm_bin: llvm_bin.unwrap_or_else(|| root.join("bin")),
                library_dir,
                root,
            });
        }
        searched.push(root.display().to_string());
    }
    Err(Error::NoRocm { searched: searched.join(", ") })
}

fn usual_places(top: &Path) -> Vec<PathBuf> {
    let rocm = top.join("opt/rocm");
    let mut places = vec![rocm.clone(), rocm.join("core")];
    places.extend(newest_first(&rocm, "core-"));
    places.extend(newest_first(&top.join("opt"), "rocm-"));
    places.push(top.join("usr"));
    places
}

/// The entries of `folder` that are named `stem` and a version.
fn newest_first(folder: &Path, stem: &str) -> Vec<PathBuf> {
    let versioned = |entry: fs::DirEntry| {
        let name = entry.file_name().into_string().ok()?;
        let version = name.strip_prefix(stem)?.split('.').map(|part| part.parse::<u32>().ok());
        Some((version.collect::<Option<Vec<_>>>()?, entry.path()))
    };
    let mut found: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(versioned).collect();
    found.sort();
    found.into_iter().rev().map(|(_, path)| path).collect()
}

/// Commands that print where AMD's wheels are. The first needs the development wheel.
const WHEEL_QUERIES: [(&str, &[&str]); 2] = [
    ("rocm-sdk", &["path", "--root"]),
    ("python3", &["-c", "import _rocm_sdk_core as core; print(core.__path__[0])"]),
];

/// Asks only when it is reached, because each query starts Python.
fn wheel_roots() -> impl Iterator<Item = PathBuf> {
    WHEEL_QUERIES.into_iter().filter_map(|(program, arguments)| {
        // Python would also import from the current folder.
        let output = Command::new(program).args(arguments).current_dir("/").output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn machine(files: &[&str]) -> tempfile::TempDir {
        let top = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| top.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        top
    }

    #[test]
    fn the_newest_version_is_taken_with_its_compiler() {
        let top = machine(&[
            "opt/rocm/core-7.9/lib/libamdhip64.so.7",
            "opt/rocm/core-7.10/lib/libamdhip64.so.7",
            "opt/rocm/core-7.10/lib/llvm/bin/clang++",
            "usr/lib/x86_64-linux-gnu/libamdhip64.so.6",
        ]);
        let rocm = first_of(usual_places(top.path())).unwrap();
        assert_eq!(rocm.llvm_bin, top.path().join("opt/rocm/core-7.10/lib/llvm/bin"));
    }

    #[test]
    fn a_distribution_keeps_its_libraries_elsewhere() {
        let top = machine(&["usr/lib64/libamdhip64.so.6"]);
        let rocm = first_of(usual_places(top.path())).unwrap();
        assert_eq!(rocm.library_dir, top.path().join("usr/lib64"));
    }

    #[test]
    fn rocm_5_is_refused_with_the_places_searched() {
        let top = machine(&["opt/rocm/lib/libamdhip64.so.5"]);
        let message = first_of(usual_places(top.path())).unwrap_err().to_string();
        assert!(message.contains("opt/rocm,") && message.contains("ROCM_PATH"), "{message}");
    }
}
