//! The toolchain file with which an ordinary CMake project builds for a target.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use rocspec_toolchain::IoContext;

use crate::embedded::write_whole;
use crate::{Error, Launcher};

const TOOLCHAIN_FILE: &str = "toolchain.cmake";

/// The packages that lie beside the toolchain file.
const PACKAGES: [(&str, &str); 5] = [
    ("hip-config.cmake", include_str!("hip-config.cmake")),
    ("hip-config-version.cmake", include_str!("hip-config-version.cmake")),
    ("rocspec-config.cmake", include_str!("../../../../cmake/rocspec-config.cmake")),
    (
        "rocspec-config-version.cmake",
        include_str!("../../../../cmake/rocspec-config-version.cmake"),
    ),
    ("Rocspec.cmake", include_str!("../../../../cmake/Rocspec.cmake")),
];

impl Launcher {
    /// Writes the toolchain file into the cache, and returns its path.
    /// The project's tests will run through the program `rocspec`.
    pub fn cmake_toolchain_file(&self, rocspec: &Path) -> Result<PathBuf, Error> {
        let (toolchain, target) = (self.toolchain(), self.target());
        let is_pinned = if toolchain.receipt().is_some() { "ON" } else { "OFF" };
        let head = [
            set("ROCSPEC_EXECUTABLE", rocspec),
            set("ROCSPEC_BACKEND", target.backend.name()),
            set("ROCSPEC_ARCH", &target.arch),
            set("ROCSPEC_PINNED", is_pinned),
            set("ROCSPEC_ROCM", toolchain.root()),
            set("ROCSPEC_CLANG", toolchain.clang()),
            set("ROCSPEC_CLANGXX", toolchain.clangxx()),
            set("ROCSPEC_ROCTX", &self.roctx),
        ];
        let whole = [head.concat(), include_bytes!("toolchain.cmake").to_vec()].concat();
        let packages = PACKAGES.map(|(name, text)| {
            (name, text.replace("@VERSION@", env!("CARGO_PKG_VERSION")).into_bytes())
        });
        let files = [&packages[..], &[(TOOLCHAIN_FILE, whole)]].concat();

        let mut digest = blake3::Hasher::new();
        files.iter().for_each(|(_, content)| _ = digest.update(content));
        let name = Path::new("cmake").join(&digest.finalize().to_hex()[..16]);
        let folder = toolchain.cache().folder(name)?;
        for (name, content) in files {
            let path = folder.join(name);
            // A file that is written again makes CMake configure again.
            if !fs::read(&path).is_ok_and(|found| found == content) {
                write_whole(&path, &content).at("write", &path)?;
            }
        }
        Ok(folder.join(TOOLCHAIN_FILE))
    }

    /// `cmake`, with the file of [`Launcher::cmake_toolchain_file`] unless its arguments name another.
    pub fn cmake_command(&self, rocspec: &Path) -> Result<Command, Error> {
        let target = self.target();
        let mut command = Command::new("cmake");
        command.env("CMAKE_TOOLCHAIN_FILE", self.cmake_toolchain_file(rocspec)?);
        command.env("ROCSPEC_CMAKE_TARGET", format!("{} {}", target.backend.name(), target.arch));
        // Many projects look for ROCm here.
        command.env("ROCM_PATH", self.toolchain().root());
        Ok(command)
    }
}

/// The line of CMake that gives a variable this very text.
fn set(variable: &str, text: impl AsRef<OsStr>) -> Vec<u8> {
    let mut line = format!("set({variable} \"").into_bytes();
    for &byte in text.as_ref().as_bytes() {
        line.extend(b"\\\"$".contains(&byte).then_some(b'\\'));
        line.push(byte);
    }
    line.extend(b"\")\n");
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_text() {
        assert_eq!(super::set("A", r#"/a b/${c}"\"#), b"set(A \"/a b/\\${c}\\\"\\\\\")\n");
    }
}
