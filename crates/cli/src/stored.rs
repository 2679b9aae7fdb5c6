//! What the commands that read a stored trace share.

use std::path::Path;

use miette::{IntoDiagnostic, Result};
use rocspec_trace::Source;

use crate::output;

/// Opens a trace, and warns of each way in which it may fall short.
pub fn open(path: &Path) -> Result<Box<dyn Source>> {
    let source = rocspec_trace::open(&[path]).into_diagnostic()?;
    for problem in source.metadata().problems() {
        output::warn(format_args!("{}: {problem}", path.display()));
    }
    Ok(source)
}
