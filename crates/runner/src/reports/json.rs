//! The stored form of a run.

use std::io::{self, Write};

use crate::results::Results;

pub(super) fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, results)?;
    writeln!(out)
}
