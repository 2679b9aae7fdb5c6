//! Writes traces in the formats of `rocprofv3`, one set of files for each process.

mod csv;
mod destination;
mod info;

use std::path::PathBuf;

pub use destination::{Destination, KEYS};

use crate::Result;
use crate::model::{Event, Source};

/// A format that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// A CSV file for each domain that has events, and one for the agents.
    Csv,
    /// `results.json`.
    Json,
    /// `results.pftrace`, a timeline for Perfetto.
    Perfetto,
    /// `results.db`, a SQLite database.
    Rocpd,
}

/// Writes the files of one process in one format.
trait Writer {
    fn event(&mut self, event: &Event<'_>) -> Result<()>;

    /// Completes the files, and returns them.
    fn finish(self: Box<Self>) -> Result<Vec<PathBuf>>;
}

/// Writes a trace, and returns the files that it made. A process that has no events gets none.
pub fn write(source: &dyn Source, to: &Destination, formats: &[Format]) -> Result<Vec<PathBuf>> {
    let metadata = source.metadata();
    let mut prefixes = to.prefixes(metadata);
    let mut files = Vec::new();
    for (index, process) in metadata.processes.iter().enumerate() {
        let mut begin = || -> Result<Vec<Box<dyn Writer>>> {
            let prefix = prefixes.claim(process);
            prefix.create_folder()?;
            let formats = formats.iter().map(|format| -> Result<Box<dyn Writer>> {
                match format {
                    Format::Csv => Ok(Box::new(csv::Csv::new(process, prefix.clone()))),
                    _ => Err(crate::Error::writing(prefix.file("results"))(
                        std::io::ErrorKind::Unsupported.into(),
                    )),
                }
            });
            let info = info::Info::new(metadata, process, &prefix);
            formats.chain([Ok(Box::new(info) as _)]).collect()
        };
        let mut writers = Vec::new();
        source.stream(index, &mut |event| {
            if writers.is_empty() {
                writers = begin()?;
            }
            writers.iter_mut().try_for_each(|writer| writer.event(event))
        })?;
        for writer in writers {
            files.extend(writer.finish()?);
        }
    }
    Ok(files)
}
