//! Builds the libraries that are loaded into a workload, and lists them for `src/embedded.rs`.
//!
//! Stable Cargo cannot depend on a `cdylib`, so this runs Cargo again, always optimised. Its target
//! folder lies beside the profiles' own, and so check, test and release builds share one result.
//!
//! Each bundle is laid out in `OUT_DIR` as it is unpacked. The wheel (`python/pyproject.toml`) and
//! the archive (`cargo xtask dist`) take ROCTx's files from there.

use std::collections::BTreeSet;
use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A package, the stem of what it builds, and where that is unpacked.
type Library = (&'static str, &'static str, &'static str);

const PRELOADS: [Library; 4] = [
    ("rocspec-counter-tool", "librocspec_counters", "lib/librocspec_counters.so"),
    ("rocspec-blank-paths", "librocspec_blank_paths", "lib/librocspec_blank_paths.so"),
    ("rocspec-sim-driver", "librocspec_sim", "lib/librocspec_sim.so"),
    ("rocspec-profiler-tool", "librocspec_tool", "lib/librocspec_tool.so"),
];
const ROCTX: [Library; 4] = [
    ("rocspec-bench-ffi", "librocspec_bench_ffi", "lib/librocspec_bench_ffi.so"),
    ("roctx-sdk", "libroctx_sdk", "lib/librocprofiler-sdk-roctx.so.1"),
    ("roctx-legacy", "libroctx_legacy", "lib/libroctx64.so.4"),
    ("roctx-python", "libroctx_python", "python/roctx/_native.abi3.so"),
];
/// Folders of the workspace, and where they are unpacked.
const ROCTX_FOLDERS: [(&str, &str); 4] = [
    ("crates/bench-ffi/include", "hip-tests"),
    ("crates/roctx/cmake", "lib/cmake/rocprofiler-sdk-roctx"),
    ("crates/roctx/include", "include"),
    ("python/roctx", "python/roctx"),
];

/// Beginnings of the variables that describe the outer build. Network and registry settings stay.
const OUTER_BUILD_VARIABLES: [&str; 9] = [
    "CARGO_BUILD_RUSTFLAGS",
    "CARGO_CFG_",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_FEATURE_",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_",
    "CLIPPY_",
    "PYO3_",
    "RUSTC_WORKSPACE_WRAPPER",
];

fn main() -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let workspace = package.ancestors().nth(2).ok_or("this package must lie in the workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // The fuzzer starts no workload, and need not wait minutes for the libraries.
    if env::var_os("CARGO_CFG_FUZZING").is_some() {
        write_bundle(&out, "preloads", Vec::new())?;
        return write_bundle(&out, "roctx", Vec::new());
    }
    let profile_dir = out.ancestors().find(|dir| dir.ends_with("build")).and_then(Path::parent);
    let target_dir = profile_dir.unwrap_or(&out).with_file_name("embedded-libraries");
    let built = build_libraries(workspace, &target_dir)?;

    let mut watched = BTreeSet::from([workspace.join("Cargo.toml"), workspace.join("Cargo.lock")]);
    let mut take = |libraries: &[Library]| -> Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        for (_, stem, name) in libraries {
            let sources = sources_of(&built.join(format!("{stem}.d")))?;
            watched.extend(sources.into_iter().filter(|source| !source.starts_with(&target_dir)));
            files.push((name.to_string(), built.join(format!("{stem}.so"))));
        }
        Ok(files)
    };
    let (preloads, mut roctx) = (take(&PRELOADS)?, take(&ROCTX)?);
    for (folder, name) in ROCTX_FOLDERS {
        list_files(&workspace.join(folder), name, &mut roctx)?;
        watched.insert(workspace.join(folder));
    }

    write_bundle(&out, "preloads", preloads)?;
    write_bundle(&out, "roctx", roctx)?;
    // In the wheel, a file keeps the path that it has in `OUT_DIR`.
    fs::copy(out.join("roctx/python/roctx/_native.abi3.so"), out.join("_native.abi3.so"))?;
    for path in watched {
        // Relative, so that a target folder which another checkout filled still follows this one.
        let path = Path::new("../..").join(path.strip_prefix(workspace).unwrap_or(&path));
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(())
}

/// Returns the folder that holds the libraries.
fn build_libraries(workspace: &Path, target_dir: &Path) -> Result<PathBuf> {
    let triple = env::var("TARGET")?;
    let mut cargo = Command::new(env::var("CARGO")?);
    for (name, _) in env::vars_os() {
        if OUTER_BUILD_VARIABLES.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    cargo.args(["build", "--locked", "--lib", "--profile", "embedded", "--target", &triple]);
    cargo.arg("--target-dir").arg(target_dir).env("CARGO_BUILD_BUILD_DIR", target_dir);
    for (package, ..) in PRELOADS.iter().chain(&ROCTX) {
        cargo.args(["--package", package]);
    }
    // Cargo would read anything on standard output as this script's instructions.
    cargo.env("PYO3_NO_PYTHON", "1").current_dir(workspace).stdout(std::io::stderr());
    if !cargo.status()?.success() {
        return Err("the embedded libraries do not build".into());
    }
    Ok(target_dir.join(triple).join("embedded"))
}

/// The files in one of Cargo's dependency lists, and the manifests of their packages.
fn sources_of(list: &Path) -> Result<Vec<PathBuf>> {
    let text = fs::read_to_string(list)?.replace("\\ ", "\0");
    let sources =
        text.split_whitespace().skip(1).map(|path| PathBuf::from(path.replace('\0', " ")));
    let with_manifest = |source: PathBuf| {
        let manifest =
            source.ancestors().map(|dir| dir.join("Cargo.toml")).find(|path| path.exists());
        manifest.into_iter().chain([source])
    };
    Ok(sources.flat_map(with_manifest).collect())
}

fn list_files(folder: &Path, name: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{name}/{}", entry.file_name().display());
        // Python and maturin leave their products among the sources.
        if name.ends_with("__pycache__") || name.ends_with(".so") || name.contains("/.") {
            continue;
        }
        if entry.path().is_dir() {
            list_files(&entry.path(), &name, files)?;
        } else {
            files.push((name, entry.path()));
        }
    }
    Ok(())
}

/// Copies `files` into the folder `title`, and writes the expression for their `Bundle` beside it.
///
/// Copies, because another profile's build may replace an original before rustc reads it.
fn write_bundle(out: &Path, title: &str, mut files: Vec<(String, PathBuf)>) -> Result<()> {
    let folder = out.join(title);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    files.sort();
    let (mut hasher, mut entries) = (blake3::Hasher::new(), String::new());
    for (name, original) in files {
        let copy = folder.join(&name);
        fs::create_dir_all(copy.parent().unwrap_or(&folder))?;
        fs::copy(original, &copy)?;
        hasher.update(name.as_bytes()).update(blake3::hash(&fs::read(&copy)?).as_bytes());
        writeln!(entries, "({name:?}, include_bytes!({copy:?})),")?;
    }
    let digest = &hasher.finalize().to_hex()[..16];
    let bundle = format!("Bundle {{ folder: \"{title}-{digest}\", files: &[\n{entries}] }}");
    Ok(fs::write(folder.with_extension("rs"), bundle)?)
}
