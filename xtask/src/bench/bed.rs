//! What every benchmark needs: `rocspec`, a folder to work in, and ways to time a command.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::workspace;

pub struct Bed {
    rocspec: PathBuf,
    folder: TempDir,
}

impl Bed {
    pub fn new() -> Result<Self> {
        Ok(Self { rocspec: workspace::build_rocspec()?, folder: TempDir::new()? })
    }

    /// `rocspec` on the software GPU, in the bed's folder.
    pub fn rocspec(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.rocspec);
        command.args(arguments).current_dir(&self.folder).env("ROCSPEC_BACKEND", "sim");
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        Ok(std::fs::write(self.path(name), text)?)
    }

    /// Reads a file of the bed's folder and removes it.
    pub fn take(&self, name: &str) -> Result<String> {
        let path = self.path(name);
        let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {name}"))?;
        std::fs::remove_file(path)?;
        Ok(text)
    }

    /// Compiles `source`, a path in the repository, into `program` in the bed's folder.
    pub fn build(&self, source: &str, program: &str, flags: &[&str]) -> Result<()> {
        let source = workspace::root().join(source);
        output(self.rocspec(&["build", "-o", program]).arg(source).arg("--").args(flags)).map(drop)
    }
}

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    ensure!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
    Ok(stdout.into_owned())
}

/// How many seconds a command takes.
pub fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    output(command)?;
    Ok(start.elapsed().as_secs_f64())
}

/// The first two figures that a program measured itself and printed.
pub fn printed_pair(command: &mut Command) -> Result<(f64, f64)> {
    let text = output(command)?;
    let [first, second, ..] = Vec::from_iter(text.split_whitespace())[..] else {
        bail!("expected two numbers: {text}");
    };
    Ok((first.parse()?, second.parse()?))
}
