//! A report that is one file, written when the run ends.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::results::{Event, Reporter, Results};

/// Writes a whole run in one format.
pub(super) type Format = fn(&Results, &mut dyn Write) -> io::Result<()>;

pub(super) struct ReportFile {
    path: PathBuf,
    file: BufWriter<File>,
    format: Format,
}

impl ReportFile {
    /// Empties the file now, so that a run that is killed leaves no earlier run's report behind.
    pub(super) fn create(path: &Path, format: Format) -> io::Result<Self> {
        let folders = path.parent().map_or(Ok(()), fs::create_dir_all);
        let file = folders.and_then(|()| File::create(path)).map_err(cannot_write(path))?;
        Ok(Self { path: path.to_owned(), file: BufWriter::new(file), format })
    }
}

impl Reporter for ReportFile {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        let Event::RunFinished(results) = event else { return Ok(()) };
        (self.format)(results, &mut self.file)
            .and_then(|()| self.file.flush())
            .map_err(cannot_write(&self.path))
    }
}

pub(super) fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display()))
}
