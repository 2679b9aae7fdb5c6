//! What to compile, and the compiler's arguments for it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Error, IoContext, Toolchain};

/// How sources are compiled. In each, a file that ends in `.c` is C.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// HIP, with its kernels.
    Hip,
    /// OpenMP, with its `target` regions offloaded.
    OpenMp,
    /// C or C++ for the host alone.
    Cpp,
}

const HIP_HEADERS: [&str; 4] =
    ["hip/hip_runtime.h", "hip_test_common.hh", "performance_common.hh", "resource_guards.hh"];

impl Language {
    /// HIP if a source ends in `.hip` or `.cu`, or includes `hip_runtime.h` or a header of
    /// hip-tests' interface; else C or C++.
    pub fn of(sources: &[PathBuf]) -> Result<Self, Error> {
        let includes_hip = |line: &str| {
            line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with('#')
                && HIP_HEADERS.iter().any(|header| line.contains(header))
        };
        let mut language = Self::Cpp;
        for source in sources {
            let bytes = fs::read(source).at("read", source)?;
            if matches!(extension(source), "hip" | "cu")
                || String::from_utf8_lossy(&bytes).lines().any(includes_hip)
            {
                language = Self::Hip;
            }
        }
        Ok(language)
    }
}

/// One program or library to build.
#[derive(Debug, Clone)]
pub struct BuildRequest {
    /// How the sources are compiled.
    pub language: Language,
    /// Source files, and any objects and libraries to link with them.
    pub sources: Vec<PathBuf>,
    /// Compiler and linker flags. They follow ours, and so override `-O2`.
    pub flags: Vec<OsString>,
    /// What relative paths in `sources` and `flags` start from.
    pub folder: PathBuf,
}

impl BuildRequest {
    /// A request with no flags, relative to the current folder.
    pub fn new(language: Language, sources: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let sources = sources.into_iter().map(Into::into).collect();
        Self { language, sources, flags: Vec::new(), folder: ".".into() }
    }

    /// Adds flags.
    #[must_use]
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Sets what relative paths start from.
    #[must_use]
    pub fn folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = folder.into();
        self
    }

    /// All of the compiler's arguments but the output.
    pub(super) fn arguments(&self, toolchain: &Toolchain, arch: &str) -> Vec<OsString> {
        let mut arguments: Vec<OsString> = vec!["-O2".into()];
        if self.language != Language::Cpp {
            arguments.push(format!("--offload-arch={arch}").into());
            arguments.push(joined("--rocm-path=", toolchain.root()));
        }
        if self.language == Language::OpenMp {
            arguments.push("-fopenmp".into());
        }
        for source in &self.sources {
            // `./` keeps a name that starts with a dash from being read as a flag.
            let dashed = source.as_os_str().as_encoded_bytes().starts_with(b"-");
            let path = if dashed { Path::new(".").join(source) } else { source.clone() };
            arguments.extend(["-x".into(), self.language_of(source).into(), path.into()]);
        }
        // `-x` also holds for files among the flags, but ending it with none to follow draws a warning.
        let is_file = |flag: &&OsString| !flag.as_encoded_bytes().starts_with(b"-");
        if self.flags.iter().filter(is_file).any(|file| is_linker_input(file.as_ref())) {
            arguments.extend(["-x".into(), "none".into()]);
        }
        arguments.extend(self.flags.iter().cloned());

        // With a flag such as `-c` nothing is linked, which is no reason for a warning.
        arguments.push("--start-no-unused-arguments".into());
        arguments.extend([
            "-D__HIP_PLATFORM_AMD__".into(),
            joined("-idirafter", &toolchain.include_dir()),
        ]);
        arguments.extend(["-fuse-ld=lld".into(), joined("-L", toolchain.library_dir())]);
        arguments.extend(["-Xlinker", "-rpath", "-Xlinker"].map(Into::into));
        arguments.push(toolchain.library_dir().into());
        if self.language == Language::OpenMp {
            // AMD's ROCm keeps the OpenMP runtime beside the compiler.
            arguments.extend(["-Xlinker", "-rpath", "-Xlinker"].map(Into::into));
            arguments.push(toolchain.llvm_bin.with_file_name("lib").into());
            // LLVM 19 crashes when it links device code at -O0. The program's own functions are
            // marked as not to be optimised, so this changes only the runtime's.
            if toolchain.receipt().is_some() && self.is_unoptimised() {
                arguments.push("-Wl,--opt-level=O1".into());
            }
        }
        arguments.push("-Wl,--push-state,--as-needed,-lamdhip64,--pop-state".into());
        arguments.push("--end-no-unused-arguments".into());
        arguments
    }

    fn is_unoptimised(&self) -> bool {
        let level = self.flags.iter().rfind(|flag| flag.as_encoded_bytes().starts_with(b"-O"));
        level.is_some_and(|level| level == "-O0")
    }

    fn language_of(&self, source: &Path) -> &'static str {
        match (extension(source), self.language) {
            ("c", _) => "c",
            _ if is_linker_input(source) => "none",
            (_, Language::Hip) => "hip",
            _ => "c++",
        }
    }
}

fn is_linker_input(path: &Path) -> bool {
    matches!(extension(path), "o" | "a") || is_shared_library(path)
}

pub(super) fn is_shared_library(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()).ends_with(".so")
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(OsStr::to_str).unwrap_or_default()
}

pub(super) fn joined(flag: &str, path: &Path) -> OsString {
    let mut joined = OsString::from(flag);
    joined.push(path);
    joined
}
