//! `run.toml`: what the profiler knows about a run, and the tool inside the workload does not.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::model::Domains;
use crate::{Error, Result};

const FILE: &str = "run.toml";
const SCHEMA: u32 = 1;

/// The facts that make a log folder readable by itself.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// Whether the workload ran on the software GPU.
    pub simulated: bool,
    /// The machine that it ran on.
    pub hostname: String,
    /// What was asked for.
    pub domains: Domains,
    /// The id of the process that started the workload.
    pub profiler_pid: u32,
    /// The workload's exit code, once it has one.
    pub exit_code: Option<i32>,
    /// The signal that ended the workload, if one did.
    pub signal: Option<i32>,
}

impl Run {
    /// Makes an empty log for this run in `folder`, and returns that folder's absolute path.
    pub fn begin(&self, folder: &Path) -> Result<PathBuf> {
        let folder = std::path::absolute(folder).map_err(Error::writing(folder))?;
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let earlier = entry.path();
            if earlier.extension().is_some_and(|extension| extension == "lane") {
                fs::remove_file(&earlier).map_err(Error::writing(&earlier))?;
            }
        }
        rocspec_record::Log::create(&folder)?;
        self.save(&folder)?;
        Ok(folder)
    }

    /// Stores it in a log folder. If that fails, what was stored before is intact.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let (path, draft) = (folder.join(FILE), folder.join(FILE).with_extension("new"));
        toml::to_string(self)
            .map_err(io::Error::other)
            .and_then(|text| fs::write(&draft, format!("schema = {SCHEMA}\n{text}")))
            .and_then(|()| fs::rename(&draft, &path))
            .map_err(Error::writing(&path))
    }

    pub(super) fn load(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            schema: u32,
        }
        let path = folder.join(FILE);
        let text = fs::read_to_string(&path).map_err(Error::reading(&path))?;
        let malformed = |reason| Error::Malformed { path: path.clone(), reason };
        let invalid = |error: toml::de::Error| malformed(error.to_string());
        match toml::from_str(&text).map_err(invalid)? {
            Versioned { schema: SCHEMA } => toml::from_str(&text).map_err(invalid),
            Versioned { schema } => {
                Err(malformed(format!("it has schema {schema}, but this rocspec reads {SCHEMA}")))
            }
        }
    }
}
