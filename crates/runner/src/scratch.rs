//! The folder of one case.

use std::fs;
use std::path::{Path, PathBuf};

use rocspec_trace::rows::Kind;

use crate::error::{Doing, Error};

/// It is removed when dropped, unless it is kept.
pub(crate) struct Scratch {
    path: PathBuf,
    is_kept: bool,
}

impl Scratch {
    pub(crate) fn create(path: PathBuf) -> Result<Self, Error> {
        let scratch = Self { path, is_kept: false };
        for folder in [&scratch.path, &scratch.out(), &scratch.temporary()] {
            fs::create_dir(folder).doing(|| format!("create {}", folder.display()))?;
        }
        Ok(scratch)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn out(&self) -> PathBuf {
        self.path.join("out")
    }

    pub(crate) fn temporary(&self) -> PathBuf {
        self.path.join("tmp")
    }

    /// Where the software GPU names its long kernels.
    pub(crate) fn running(&self) -> PathBuf {
        self.path.join("running")
    }

    pub(crate) fn trace(&self) -> PathBuf {
        self.path.join("trace")
    }

    pub(crate) fn counters(&self) -> PathBuf {
        self.path.join("counters")
    }

    pub(crate) fn thread_trace(&self) -> PathBuf {
        self.path.join("thread-trace")
    }

    pub(crate) fn findings(&self) -> PathBuf {
        self.path.join("findings")
    }

    pub(crate) fn measurements(&self) -> PathBuf {
        self.path.join("benchmarks.jsonl")
    }

    pub(crate) fn stream(&self, kind: &Kind) -> PathBuf {
        self.path.join(kind.name)
    }

    /// Keeps all but the workload's temporary files.
    pub(crate) fn keep(&mut self) {
        self.is_kept = true;
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // What cannot be removed is left to whatever cleans the temporary folder.
        let _ = fs::remove_dir_all(self.running());
        let _ = fs::remove_dir_all(if self.is_kept { self.temporary() } else { self.path.clone() });
    }
}
