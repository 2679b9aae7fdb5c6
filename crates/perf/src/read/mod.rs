//! Reads what Tensile, TensileLite, `hipblaslt-bench` and `rocblas-bench` print.
//!
//! A log is any text with tables in it. A header says which program wrote the rows below it, and
//! each value is found by its column's name.

mod bench;
mod blas;
mod cells;
mod device;
mod findings;
mod header;
mod lines;
mod names;
mod results;
mod shape;
mod tensile;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use self::cells::{Cells, Row};
use self::findings::{Fault, Findings};
use self::header::{Header, Kind};
use self::lines::Line;
use crate::run::Run;

/// Why a log gave no run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It could not be read.
    #[error("cannot read {name}: {cause}")]
    Unreadable {
        /// The log.
        name: String,
        /// What the system said.
        cause: io::Error,
    },
    /// A line is ambiguous, or past a limit.
    #[error("{name}:{line}: {cause}")]
    Refused {
        /// The log.
        name: String,
        /// The line, from 1.
        line: u64,
        /// What is wrong with it.
        cause: String,
    },
    /// It holds no result.
    #[error("{name} has no result: {cause}")]
    NoResult {
        /// The log.
        name: String,
        /// What it holds instead.
        cause: String,
    },
}

/// Reads the log at `path`, or standard input if that is `-`.
pub fn file(path: &Path) -> Result<Run, Error> {
    if path == Path::new("-") {
        return stream(io::stdin().lock(), "standard input");
    }
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => stream(file, &name),
        Err(cause) => Err(Error::Unreadable { name, cause }),
    }
}

/// Reads a log from `source` to its end. Errors call it `name`.
pub fn stream(source: impl Read, name: &str) -> Result<Run, Error> {
    let mut reader = Reader::default();
    lines::each(source, name, &mut |line| reader.take(line))?;
    reader.finish().map_err(|cause| Error::NoResult { name: name.to_owned(), cause })
}

#[derive(Default)]
struct Reader {
    header: Option<Header>,
    cells: Cells,
    bench: bench::Reader,
    results: results::Reader,
    tensile: tensile::Reader,
    found: Findings,
}

impl Reader {
    /// An error is the reason to refuse the whole log.
    fn take(&mut self, line: Line<'_>) -> Result<(), String> {
        if self.header.as_ref().is_some_and(|header| header.is_repeated_by(line.text)) {
            self.start_table(line);
            return Ok(());
        }
        let fault = match self.row(line) {
            Ok(true) => return self.found.check_size(),
            Ok(false) => None,
            Err(Fault::Ambiguous(cause)) => return Err(cause),
            Err(Fault::Damaged(cause)) => Some(cause),
        };
        if self.bench.remark(line, &mut self.found) || self.found.device.remark(line) {
            return Ok(());
        }
        if let Some(header) = Header::parse(line, &mut self.cells) {
            self.found.saw(header.program);
            self.results = results::Reader::default();
            self.header = Some(header);
            self.start_table(line);
        } else if let Some(cause) = fault {
            self.found.leave_out(line, &cause);
        }
        Ok(())
    }

    fn start_table(&mut self, line: Line<'_>) {
        self.bench.start_table(line);
        self.tensile.start_table();
    }

    /// Whether the line was a row of the current table.
    fn row(&mut self, line: Line<'_>) -> Result<bool, Fault> {
        let Some(header) = &self.header else { return Ok(false) };
        self.cells.split(line.text, header.separator);
        let row = Row::new(line, &self.cells, header);
        match header.kind {
            Kind::Tensile => self.tensile.row(&row, &mut self.found),
            Kind::Results => self.results.row(&row, &mut self.found),
            Kind::Bench => self.bench.row(&row, &mut self.found),
        }
    }

    fn finish(mut self) -> Result<Run, String> {
        self.tensile.drop_waiting(&mut self.found);
        self.found.into_run()
    }
}
