//! The reports that a run writes beside its text, each made from the same stream of events.

mod file;
mod github;
mod html;
mod json;
mod junit;
mod merge;
mod words;

use std::io;
use std::path::PathBuf;

use self::file::{Format, ReportFile};
use self::github::GitHub;
pub use self::merge::{MergeError, merge};
use crate::results::Reporter;

/// Which reports to write.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports", about = None, long_about = None)]
pub struct Outputs {
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the results as JSON, which `rocspec report` reads
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write annotations and a step summary for GitHub Actions [default: on there]
    #[arg(long)]
    pub github: bool,
}

impl Outputs {
    /// A reporter for each report; they take each event after the text report has.
    /// A file that cannot be written is found here, before any case runs.
    pub fn reporters(&self) -> io::Result<Vec<Box<dyn Reporter>>> {
        // GitHub keeps the order of lines only within one stream, so commands go with the text.
        self.with_commands_on(io::stdout())
    }

    /// The same, for a run whose standard output a program reads.
    pub fn reporters_off_stdout(&self) -> io::Result<Vec<Box<dyn Reporter>>> {
        self.with_commands_on(io::stderr())
    }

    fn with_commands_on(
        &self,
        log: impl io::Write + Send + 'static,
    ) -> io::Result<Vec<Box<dyn Reporter>>> {
        let formats: [(_, Format); 3] =
            [(&self.junit, junit::write), (&self.json, json::write), (&self.html, html::write)];
        let mut reporters: Vec<Box<dyn Reporter>> = Vec::new();
        let mut taken = Vec::new();
        for (path, format) in formats {
            let Some(path) = path else { continue };
            reporters.push(Box::new(ReportFile::create(path, format)?));
            let real = path.canonicalize().ok().filter(|real| real.is_file());
            if real.is_some() && taken.contains(&real) {
                return Err(io::Error::other(format!(
                    "{} is named for two reports",
                    path.display()
                )));
            }
            taken.push(real);
        }
        if self.github || std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            reporters.push(Box::new(GitHub::new(log)?));
        }
        Ok(reporters)
    }
}
