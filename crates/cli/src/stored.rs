//! What the commands that read a stored trace share.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use miette::{IntoDiagnostic, Result};
use rocspec_trace::Source;
use serde::Serialize;

/// Opens a trace, and warns of each way in which it may fall short.
pub fn open(path: &Path) -> Result<Box<dyn Source>> {
    let source = rocspec_trace::open(&[path]).into_diagnostic()?;
    for problem in source.metadata().problems() {
        eprintln!("warning: {}: {problem}", path.display());
    }
    Ok(source)
}

/// Writes to standard output. A reader such as `head` may leave early.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.into_diagnostic(),
    }
}

/// Writes an object as a line of JSON, after the version of its layout.
pub fn write_json(out: &mut dyn Write, schema: u32, body: impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        schema: u32,
        #[serde(flatten)]
        body: T,
    }
    serde_json::to_writer(&mut *out, &Versioned { schema, body })?;
    writeln!(out)
}
