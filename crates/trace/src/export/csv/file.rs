//! One CSV file, spelt as `rocprofv3` spells it: every text quoted, every number bare.
//!
//! The `csv` crate decides on quotes by a field's content, so it would write the marker `42` as a
//! number.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use crate::stats::scientific;
use crate::{Error, Result};

const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct CsvFile {
    path: PathBuf,
    file: File,
    /// Whole lines, then the fields of the current one, each followed by a comma.
    buffer: Vec<u8>,
}

impl CsvFile {
    /// Creates the file with its header, given as names separated by white space.
    pub(super) fn create(path: PathBuf, columns: &str) -> Result<Self> {
        let file = File::create(&path).map_err(Error::writing(&path))?;
        let mut csv = Self { path, file, buffer: Vec::with_capacity(2 * BUFFER_BYTES) };
        for column in columns.split_whitespace() {
            csv.text(column);
        }
        csv.end_line()?;
        Ok(csv)
    }

    pub(super) fn text(&mut self, text: &str) -> &mut Self {
        self.joined("", text)
    }

    /// One text that follows a constant, which must hold no quote.
    pub(super) fn joined(&mut self, constant: &str, text: &str) -> &mut Self {
        self.buffer.push(b'"');
        self.buffer.extend_from_slice(constant.as_bytes());
        if text.contains('"') {
            self.buffer.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        } else {
            self.buffer.extend_from_slice(text.as_bytes());
        }
        self.buffer.extend_from_slice(b"\",");
        self
    }

    pub(super) fn agent(&mut self, node: u32) -> &mut Self {
        self.joined("Agent ", itoa::Buffer::new().format(node))
    }

    pub(super) fn numbers<N: Into<u64>>(&mut self, all: impl IntoIterator<Item = N>) -> &mut Self {
        for number in all {
            self.buffer.extend_from_slice(itoa::Buffer::new().format(number.into()).as_bytes());
            self.buffer.push(b',');
        }
        self
    }

    /// With six decimals or, up to 0.01, with an exponent of two digits, as in C.
    pub(super) fn real(&mut self, number: f64) -> &mut Self {
        self.bare(&if number <= 0.01 { scientific(number, 8) } else { format!("{number:.6}") })
    }

    /// A number that is spelt already.
    pub(super) fn bare(&mut self, number: &str) -> &mut Self {
        self.buffer.extend_from_slice(number.as_bytes());
        self.buffer.push(b',');
        self
    }

    pub(super) fn end_line(&mut self) -> Result<()> {
        self.buffer.pop();
        self.buffer.push(b'\n');
        if self.buffer.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    /// Writes what is left, and returns the file's path.
    pub(super) fn finish(mut self) -> Result<PathBuf> {
        self.flush()?;
        Ok(self.path)
    }

    fn flush(&mut self) -> Result<()> {
        self.file.write_all(&self.buffer).map_err(Error::writing(&self.path))?;
        self.buffer.clear();
        Ok(())
    }
}
