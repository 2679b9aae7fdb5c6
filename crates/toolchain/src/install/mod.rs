//! Installs the pinned toolchain, once.
//!
//! Conda packages are tied to the folder that they were installed in, so the tree cannot be made
//! aside and renamed. Instead a lock admits one installer, and a receipt is written last: a tree
//! without one is the remains of an interrupted run, and is removed.

mod apt;
mod conda;
mod download;
mod inventory;
mod layout;
mod progress;
#[cfg(test)]
mod tests;
mod workshop;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub(crate) use download::Download;
pub(crate) use inventory::{Extent, check};
pub(crate) use layout::RUNTIME_DIR;
use progress::Progress;
use workshop::Workshop;

use crate::cache::{Lock, empty_folder};
use crate::{Cache, Error, IoContext};

/// Raise the last number whenever the packages, the layout or the receipt change.
const PREFIX_NAME: &str = "rocm-6.3.3-1";
const RECEIPT: &str = "rocspec-receipt.json";

/// What a finished installation holds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    /// The version of the HIP headers, and where they came from.
    pub hip_headers: String,
    /// Why there is no OpenMP offload runtime, if there is none.
    pub openmp_missing: Option<String>,
}

impl Receipt {
    pub(crate) fn read(prefix: &Path) -> Option<Self> {
        // A cache that was restored or cleaned in part can keep the receipt and lose the rest.
        let intact = layout::ESSENTIALS.iter().all(|file| prefix.join(file).exists());
        serde_json::from_slice(&fs::read(prefix.join(RECEIPT)).ok().filter(|_| intact)?).ok()
    }

    fn write(&self, prefix: &Path) -> Result<(), Error> {
        let (draft, path) = (prefix.join("rocspec-receipt.draft"), prefix.join(RECEIPT));
        let json = serde_json::to_vec_pretty(self).map_err(std::io::Error::from);
        json.and_then(|json| fs::write(&draft, json)).at("write", &draft)?;
        fs::rename(&draft, &path).at("write", &path)
    }
}

/// The three parts of the toolchain, each of which comes from somewhere else.
pub(crate) trait Parts {
    fn runtime_and_compiler(&self, workshop: &Workshop) -> Result<(), Error>;
    /// Returns what [`Receipt::hip_headers`] says.
    fn hip_headers(&self, workshop: &Workshop) -> Result<String, Error>;
    fn openmp_offload(&self, workshop: &Workshop) -> Result<(), Error>;
}

pub(crate) fn prefix(cache: &Cache) -> PathBuf {
    cache.root().join("toolchains").join(PREFIX_NAME)
}

pub(crate) fn lock_file(prefix: &Path) -> PathBuf {
    prefix.with_file_name("install.lock")
}

/// Whether a folder beside the prefix is another version's, or what a killed installer left.
pub(crate) fn is_left_over(name: &str) -> bool {
    let is_number = |text: &str| text.split('.').all(|part| part.parse::<u32>().is_ok());
    let version = name.strip_prefix("rocm-").and_then(|rest| rest.split_once('-'));
    let is_prefix = version.is_some_and(|(rocm, layout)| is_number(rocm) && is_number(layout));
    name == workshop::SCRATCH || (is_prefix && name != PREFIX_NAME)
}

/// Installs into `prefix`, unless that is done. When it is, nothing is locked or written.
pub(crate) fn ensure(prefix: &Path, parts: &dyn Parts) -> Result<Receipt, Error> {
    install_unless(prefix, parts, Receipt::read, |_| true)
}

/// As [`ensure`], but an installation that is damaged, or lacks OpenMP offload, is not done.
pub(crate) fn complete(prefix: &Path, parts: &dyn Parts) -> Result<Receipt, Error> {
    let undamaged =
        |prefix: &Path| Receipt::read(prefix).filter(|_| check(prefix, Extent::Whole).is_ok());
    install_unless(prefix, parts, undamaged, |receipt| receipt.openmp_missing.is_none())
}

fn install_unless(
    prefix: &Path,
    parts: &dyn Parts,
    usable: fn(&Path) -> Option<Receipt>,
    done: fn(&Receipt) -> bool,
) -> Result<Receipt, Error> {
    if let Some(receipt) = usable(prefix).filter(done) {
        return Ok(receipt);
    }
    let lock = Lock::take(&lock_file(prefix), || {
        eprintln!("rocspec: waiting for another rocspec to install the toolchain");
    })?;
    let earlier = match usable(prefix) {
        Some(receipt) if done(&receipt) => return Ok(receipt),
        earlier => earlier,
    };

    let workshop = Workshop::open(prefix, lock)?;
    let mut progress = Progress::start(prefix, if earlier.is_some() { 1 } else { 3 });
    let hip_headers = match earlier {
        Some(receipt) => receipt.hip_headers,
        None => install_hip(&workshop, parts, &mut progress)?,
    };
    progress.step("the OpenMP offload runtime");
    let openmp_missing = parts.openmp_offload(&workshop).err().map(|error| error.to_string());
    let receipt = Receipt { hip_headers, openmp_missing };
    inventory::write(prefix)?;
    receipt.write(prefix)?;
    progress.finish();
    if let Some(reason) = receipt.openmp_missing.clone() {
        eprintln!("rocspec: {}", Error::NoOpenMp { reason });
    }
    Ok(receipt)
}

fn install_hip(
    workshop: &Workshop,
    parts: &dyn Parts,
    progress: &mut Progress,
) -> Result<String, Error> {
    let failed = |what| move |cause| Error::Install { what, cause: Box::new(cause) };
    // First, so that a tree whose removal is interrupted does not pass for a whole one.
    let _ = fs::remove_file(workshop.prefix.join(RECEIPT));
    empty_folder(workshop.prefix)?;
    progress.step("the ROCm runtime and LLVM (330 MB)");
    parts.runtime_and_compiler(workshop).map_err(failed("the ROCm runtime and compiler"))?;
    progress.step("the HIP headers");
    parts.hip_headers(workshop).map_err(failed("the HIP headers"))
}
