//! What an installation works with: the lock, a scratch folder, and other people's programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::cache::{Lock, empty_folder};
use crate::{Error, IoContext};

pub(super) const SCRATCH: &str = "downloads";

/// How much of a failed program's output is shown; the cause is at the end.
const LINES_SHOWN: usize = 15;

pub(crate) struct Workshop<'a> {
    pub prefix: &'a Path,
    /// Beside the prefix, so that files move into it by renaming.
    scratch: PathBuf,
    lock: Lock,
}

impl<'a> Workshop<'a> {
    pub(super) fn open(prefix: &'a Path, lock: Lock) -> Result<Self, Error> {
        let scratch = prefix.with_file_name(SCRATCH);
        empty_folder(&scratch)?;
        Ok(Self { prefix, scratch, lock })
    }

    /// An empty folder that lasts until the installation ends.
    pub(super) fn folder(&self, name: &str) -> Result<PathBuf, Error> {
        let path = self.scratch.join(name);
        empty_folder(&path)?;
        Ok(path)
    }

    /// Runs a program to its end, and returns its standard output.
    pub(super) fn run(&self, command: &mut Command) -> Result<String, Error> {
        let program = PathBuf::from(command.get_program());
        let stdin = self.lock.as_stdin().at("run", &program)?;
        let output =
            command.env("TMPDIR", &self.scratch).stdin(stdin).output().at("run", &program)?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let all = [output.stdout, output.stderr].concat();
        let all = String::from_utf8_lossy(&all);
        let lines: Vec<&str> = all.lines().collect();
        let end = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
        Err(Error::Tool {
            program: program.display().to_string(),
            output: format!("{end}\n({})", output.status),
        })
    }

    /// Unpacks one wheel from the user's package index, and returns where.
    pub(super) fn unpack_wheel(&self, requirement: &str, flags: &[&str]) -> Result<PathBuf, Error> {
        if self.run(Command::new("python3").args(["-m", "pip", "--version"])).is_err() {
            return Err(Error::Unavailable(format!(
                "fetching {requirement} takes `python3 -m pip`, which does not run. \
                 Install Python 3.10 or later with pip (on Debian and Ubuntu: python3-pip)."
            )));
        }
        let target = self.folder("wheel")?;
        self.run(
            Command::new("python3")
                .args([
                    "-m",
                    "pip",
                    "install",
                    "--quiet",
                    "--no-deps",
                    "--no-compile",
                    "--no-cache-dir",
                ])
                .args(["--no-user", "--only-binary=:all:", requirement])
                .args(flags)
                .arg("--target")
                .arg(&target)
                .env("PIP_REQUIRE_VIRTUALENV", "0"),
        )?;
        Ok(target)
    }

    /// Moves a file or folder to `place` in the prefix.
    pub(super) fn adopt(&self, file: &Path, place: &str) -> Result<(), Error> {
        let place = self.prefix.join(place);
        if place.is_dir() {
            fs::remove_dir_all(&place).at("replace", &place)?;
        }
        fs::rename(file, place).at("install", file)
    }
}

impl Drop for Workshop<'_> {
    fn drop(&mut self) {
        // What cannot be removed now is removed by the next installation.
        let _ = fs::remove_dir_all(&self.scratch);
    }
}
