//! The flags that write a run in Tensile's own formats, through the chain of reporters.

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

use super::Error;
use crate::Request;
use crate::chain::{Chain, Json, LibraryUpdate, Log, PerformanceModel, ResultsCsv};

/// The first three have the names that Tensile's client gives them.
#[derive(Debug, Clone, clap::Args)]
#[group(conflicts_with = "new")]
pub(super) struct Files {
    /// Also write the run as a log, in Tensile's columns
    #[arg(long, value_name = "FILE")]
    log_file: Option<PathBuf>,

    /// Also write Tensile's results CSV: a row a problem, and a column a solution
    #[arg(long, value_name = "FILE")]
    results_file: Option<PathBuf>,

    /// Also write each problem's winner as Tensile's library update, in YAML
    #[arg(long, value_name = "FILE")]
    library_update_file: Option<PathBuf>,

    /// Also write every value that was reported to the chain, as JSON
    #[arg(long, value_name = "FILE")]
    values_file: Option<PathBuf>,
}

impl Files {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let Self { log_file, results_file, library_update_file, values_file } = self;
        [log_file, results_file, library_update_file, values_file].into_iter().flatten()
    }

    /// Creates the files, and gives the model with a reporter for each.
    pub fn chain(&self, request: &Request) -> Result<Chain<'static>, Error> {
        let model = PerformanceModel::new(&request.device, request.model);
        let mut chain = Chain::default().with(model.map_err(crate::request::Error::from)?);
        let create = |path: &PathBuf| {
            File::create(path).map(BufWriter::new).map_err(|why| Error::Write(path.clone(), why))
        };
        if let Some(path) = &self.log_file {
            chain.push(Log::new(create(path)?));
        }
        if let Some(path) = &self.results_file {
            chain.push(ResultsCsv::new(create(path)?));
        }
        if let Some(path) = &self.library_update_file {
            chain.push(LibraryUpdate::new(create(path)?));
        }
        if let Some(path) = &self.values_file {
            chain.push(Json::new(create(path)?));
        }
        Ok(chain)
    }
}
