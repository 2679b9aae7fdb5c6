//! Opens a stored trace.

use std::path::Path;

use crate::log::LogTrace;
use crate::{Error, Result, Source};

/// Opens the trace that these paths hold together.
pub fn open(paths: &[impl AsRef<Path>]) -> Result<Box<dyn Source>> {
    match paths {
        [folder] => Ok(Box::new(LogTrace::open(folder.as_ref())?)),
        _ => Err(Error::Malformed { path: ".".into(), reason: "name one log folder".into() }),
    }
}
