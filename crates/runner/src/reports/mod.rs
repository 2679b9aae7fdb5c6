//! The reports that a run writes beside its text, each made from the same stream of events.

mod file;
mod json;

use std::io;
use std::path::PathBuf;

use self::file::ReportFile;
use crate::results::Reporter;

/// Which reports to write.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Reports", about = None, long_about = None)]
pub struct Outputs {
    /// Write the results as JSON, which `rocspec report` reads
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
}

impl Outputs {
    /// A reporter for each report; they take each event after the text report has.
    /// A file that cannot be written is found here, before any case runs.
    pub fn reporters(&self) -> io::Result<Vec<Box<dyn Reporter>>> {
        self.reporters_off_stdout()
    }

    /// The same, for a run whose standard output a program reads.
    pub fn reporters_off_stdout(&self) -> io::Result<Vec<Box<dyn Reporter>>> {
        let file = |path: &PathBuf| Ok(Box::new(ReportFile::create(path, json::write)?) as _);
        self.json.iter().map(file).collect()
    }
}
