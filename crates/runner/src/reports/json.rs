//! The stored form of a run.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use crate::results::Results;
use crate::stored;

/// About a million cases.
const MAX_BYTES: u64 = 1 << 30;

pub(super) fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, results)?;
    writeln!(out)
}

pub(super) fn read(path: &Path) -> io::Result<Results> {
    let mut file = File::open(path)?;
    if file.metadata()?.len() > MAX_BYTES {
        return Err(io::Error::other("it is larger than the limit of 1 GiB"));
    }
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    if text.trim().is_empty() {
        return Err(io::Error::other("it is empty, as a run that was killed leaves it"));
    }
    let results: Results = stored::parse(&text, Results::SCHEMA)?;
    let (found, promised) = (results.cases.len(), results.run.case_count);
    match results.run.shard {
        Some(shard) if !(1..=shard.total).contains(&shard.index) => {
            Err(io::Error::other(format!("there is no shard {shard}")))
        }
        _ if found != promised => {
            Err(io::Error::other(format!("it has {found} cases, but `case_count` is {promised}")))
        }
        _ => Ok(results),
    }
}
