//! The repository, and the optimised `rocspec` that is built from it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

/// Returns the path of the program.
pub fn build_rocspec() -> Result<PathBuf> {
    Ok(Build::release()?.program)
}

pub struct Build {
    pub program: PathBuf,
    /// The folder in which the build script of `launch` laid out what the program embeds.
    pub embedded: PathBuf,
}

impl Build {
    pub fn release() -> Result<Self> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["build", "--release", "--package", "rocspec"]);
        cargo.arg("--message-format=json-render-diagnostics");
        let output = cargo.current_dir(root()).stderr(Stdio::inherit()).output();
        let output = output.context("cannot run cargo")?;
        ensure!(output.status.success(), "rocspec does not build");

        let messages: Vec<Value> = (String::from_utf8_lossy(&output.stdout).lines())
            .filter_map(|line| serde_json::from_str(line).ok())
            .collect();
        let path = |package: &str, field: &str| {
            let id = format!("#{package}@");
            (messages.iter())
                .filter(|message| message["package_id"].as_str().is_some_and(|it| it.contains(&id)))
                .find_map(|message| Some(PathBuf::from(message[field].as_str()?)))
                .with_context(|| format!("cargo named no `{field}` of {package}"))
        };
        Ok(Self {
            program: path("rocspec", "executable")?,
            embedded: path("rocspec-launch", "out_dir")?,
        })
    }
}
