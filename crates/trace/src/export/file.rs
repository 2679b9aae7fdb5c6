//! What the writers of a single file share: its name in errors, and room beside it.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Writer;
use crate::model::Event;
use crate::{Error, Result};

const BUFFER_BYTES: usize = 64 << 10;

/// A format that puts a process into one file.
pub(super) trait Encoder {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()>;

    fn finish(self, path: &Path) -> io::Result<()>;
}

/// An [`Encoder`] whose failures name its file.
pub(super) struct OneFile<E> {
    path: PathBuf,
    encoder: E,
}

impl<'a, E: Encoder + 'a> OneFile<E> {
    pub(super) fn begin(
        path: PathBuf,
        encoder: impl FnOnce(&Path) -> io::Result<E>,
    ) -> Result<Box<dyn Writer + 'a>> {
        let encoder = encoder(&path).map_err(Error::writing(&path))?;
        Ok(Box::new(Self { path, encoder }))
    }
}

impl<E: Encoder> Writer for OneFile<E> {
    fn event(&mut self, event: &Event<'_>) -> Result<()> {
        self.encoder.event(event).map_err(Error::writing(&self.path))
    }

    fn finish(self: Box<Self>) -> Result<Vec<PathBuf>> {
        self.encoder.finish(&self.path).map_err(Error::writing(&self.path))?;
        Ok(vec![self.path])
    }
}

pub(super) type Output = BufWriter<File>;

pub(super) fn create(path: &Path) -> io::Result<Output> {
    Ok(BufWriter::with_capacity(BUFFER_BYTES, File::create(path)?))
}

/// A nameless file in the folder of `path`. `TMPDIR` will not do, as it is often held in memory.
pub(super) fn spool_beside(path: &Path) -> io::Result<Output> {
    let file = tempfile::tempfile_in(std::path::absolute(path)?.with_file_name(""))?;
    Ok(BufWriter::with_capacity(BUFFER_BYTES, file))
}

/// An array that waits on disk until its turn in a file comes.
pub(super) struct List {
    beside: PathBuf,
    separator: &'static str,
    items: Option<Output>,
}

impl List {
    pub(super) fn new(beside: &Path, separator: &'static str) -> Self {
        Self { beside: beside.to_owned(), separator, items: None }
    }

    /// Where to write one more item.
    pub(super) fn item(&mut self) -> io::Result<&mut Output> {
        match &mut self.items {
            Some(items) => items.write_all(self.separator.as_bytes()).map(|()| items),
            none => Ok(none.insert(spool_beside(&self.beside)?)),
        }
    }

    /// Adds an item as JSON, which for numbers and arrays of them is TOML too.
    pub(super) fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        Ok(serde_json::to_writer(self.item()?, item)?)
    }

    /// Writes the array, with its brackets.
    pub(super) fn drain(self, out: &mut Output) -> io::Result<()> {
        out.write_all(b"[")?;
        if let Some(items) = self.items {
            let mut items = items.into_inner()?;
            items.rewind()?;
            io::copy(&mut items, out)?;
        }
        out.write_all(b"]")
    }
}
