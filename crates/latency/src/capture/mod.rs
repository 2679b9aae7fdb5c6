//! Thread traces, in any of their forms, as one [`Capture`].

mod executions;
mod find;
mod folder;
mod json;
mod occupancy;
mod rows;
mod sheet;
mod stats;
mod tally;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use find::{find, is_capture};

use crate::input::malformed;
pub use crate::input::{Error, Result};
use crate::listing::Listing;
use crate::measured::Measured;
use crate::schedule::Schedule;

/// What a thread trace recorded of one dispatch. At least one of its instructions ran.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Capture {
    /// The folder or file that was read.
    pub path: PathBuf,
    /// Its form.
    pub format: Format,
    /// Its instructions, with those that never ran.
    pub listing: Listing,
    /// What each wave ran. Where there are only sums, a plausible way through each kernel.
    pub schedule: Schedule,
    /// One for each line of the listing, over the waves that could be read.
    pub measured: Vec<Measured>,
    /// How many waves were read one by one: none where there are only sums.
    pub waves: usize,
    /// The chip's major version, such as 9. No capture says more of its chip.
    pub gfxip: Option<u32>,
    /// Each sign that data is missing, as a sentence. A complete capture has none.
    pub partial: Vec<String>,
}

/// The forms of a capture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// A `ui_output` folder of `rocprofv3`.
    Folder,
    /// Its `stats` file, which has sums and no waves.
    Stats,
    /// One or more `*executions.csv` beside an `isa.csv`.
    Executions,
}

/// Reads the capture at `path`, or the only one below it.
pub fn read(path: &Path) -> Result<Capture> {
    let found = find(path)?;
    match &found[..] {
        [] => Err(malformed(
            path,
            "it holds no capture: no ui_output folder, stats CSV or executions CSV",
        )),
        [only] => read_one(only),
        _ => Err(Error::Several { path: path.to_owned(), found }),
    }
}

fn read_one(path: &Path) -> Result<Capture> {
    if path.is_dir() {
        let runs = find::executions_in(path)?;
        return match runs.is_empty() {
            true => folder::read(path),
            false => executions::read(path, path, &runs),
        };
    }
    if find::has_extension(path, "att") {
        let cause = "a raw trace has no instructions; name the ui_output folder decoded from it";
        return Err(malformed(path, cause));
    }
    let sheet = sheet::Sheet::open(path)?;
    match sheet.has("duration") {
        true => executions::read(path, find::folder_of(path), &[path.to_owned()]),
        false => stats::read(&sheet),
    }
}

fn empty(path: &Path, cause: &'static str) -> Error {
    Error::Empty { path: path.to_owned(), cause }
}
