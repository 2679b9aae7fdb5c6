//! Runs the workloads that are likeliest to hang or to race, many times and many at once.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::json;

use crate::workspace;

/// A name, a source below `bin/`, and its arguments.
const WORKLOADS: [(&str, &str, &[&str]); 4] = [
    ("streams", "hip/streams.hip", &[]),
    ("waiting-streams", "features/features.hip", &["streams"]),
    ("graph", "hip/graph.hip", &[]),
    ("fork", "features/features.hip", &["fork"]),
];

#[derive(clap::Args)]
pub struct Soak {
    /// How often each workload runs; every other run is traced
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,

    /// How many run at once
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    at_once: u16,

    /// The program to use, in place of one that is built now
    #[arg(long, value_name = "FILE")]
    rocspec: Option<PathBuf>,

    /// More arguments of `rocspec test`, such as --arch
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl Soak {
    /// Ends as `rocspec test` does: a hang is a case that times out, and nothing is retried.
    pub fn run(&self) -> Result<()> {
        let rocspec = self.rocspec.clone().map_or_else(workspace::build_rocspec, Ok)?;
        let folder = tempfile::tempdir().context("cannot make a folder for the manifest")?;
        let manifest = folder.path().join("soak.toml");
        fs::write(&manifest, self.manifest()).context("cannot write the manifest")?;
        let status = Command::new(&rocspec)
            .args(["test", "--quiet", "--test-threads", &self.at_once.to_string(), "--manifest"])
            .arg(manifest)
            .args(&self.arguments)
            .status()
            .with_context(|| format!("cannot run {}", rocspec.display()))?;
        drop(folder);
        std::process::exit(status.code().unwrap_or(1))
    }

    /// TOML reads JSON's strings and lists.
    fn manifest(&self) -> String {
        let runs = json!(Vec::from_iter(1..=self.runs));
        let traced = json!(Vec::from_iter((1..=self.runs).step_by(2)));
        let mut text = format!(
            "[defaults]\ntimeout = '60s'\nflags = ['-O3']\nmatrix.run = {runs}\nexpect = [{{ stdout = 'PASS' }}]\n\
             switch = [{{ run = {traced}, expect = [{{ kernel = '*' }}, {{ hip = '*' }}] }}, {{ run = '> 0' }}]\n"
        );
        for (name, source, arguments) in WORKLOADS {
            let (source, arguments) =
                (json!(workspace::root().join("bin").join(source)), json!(arguments));
            text += &format!("[[test]]\nname = '{name}'\nhip = {source}\nargs = {arguments}\n");
        }
        text
    }
}
