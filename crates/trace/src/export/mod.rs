//! Writes traces in the formats of `rocprofv3`, one set of files for each process.

mod csv;
mod destination;
mod extras;
mod file;
mod info;
mod json;
mod keys;
mod perfetto;
mod rocpd;
mod spelling;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use destination::Destination;
pub(crate) use extras::{Extra, Info};
pub(crate) use keys::KEYS;

pub use self::csv::statistics::StatisticsFiles;
use self::destination::Prefix;
use self::file::OneFile;
use crate::Result;
use crate::model::{Event, Metadata, Process, Source};

/// A format that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Format {
    /// A CSV file for each domain that has events, and one for the agents.
    Csv,
    /// `results.json`.
    Json,
    /// `results.pftrace`, a timeline for Perfetto, with a track for each stream.
    Perfetto,
    /// The same file, with a track for each hardware queue instead.
    PerfettoByQueue,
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
        let mut writers = Vec::new();
        source.stream(index, &mut |event| {
            if writers.is_empty() {
                writers = begin(metadata, process, &prefixes.claim(process), formats)?;
            }
            writers.iter_mut().try_for_each(|writer| writer.event(event))
        })?;
        for writer in writers {
            files.extend(writer.finish()?);
        }
    }
    Ok(files)
}

fn begin<'a>(
    metadata: &Metadata,
    process: &'a Process,
    prefix: &Prefix,
    formats: &[Format],
) -> Result<Vec<Box<dyn Writer + 'a>>> {
    prefix.create_folder()?;
    let info = || Info::new(metadata, process);
    let writers = formats.iter().map(|&format| match format {
        Format::Csv => Ok(Box::new(csv::Csv::new(process, prefix.clone())) as _),
        Format::Json => OneFile::begin(prefix.file("results.json"), |path| {
            Ok(json::Json::new(path, info(), process))
        }),
        Format::Perfetto | Format::PerfettoByQueue => {
            OneFile::begin(prefix.file("results.pftrace"), |path| {
                perfetto::Perfetto::new(path, info(), process, format == Format::PerfettoByQueue)
            })
        }
        Format::Rocpd => OneFile::begin(prefix.file("results.db"), |path| {
            rocpd::Rocpd::new(path, info(), process)
        }),
    });
    let info_file = OneFile::begin(prefix.file("trace_info.toml"), |path| {
        Ok(info::InfoFile::new(path, info(), formats.contains(&Format::Csv)))
    });
    writers.chain([info_file]).collect()
}
