//! Programs of the user's machine, and what to do when one is not there.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;

/// What runs Python workloads: `ROCSPEC_PYTHON`, else `python3`.
pub fn python_interpreter() -> OsString {
    std::env::var_os("ROCSPEC_PYTHON").filter(|name| !name.is_empty()).unwrap_or("python3".into())
}

/// The `cause` for which `program` did not start and, if it is not on `PATH`, the cure.
pub fn why_not_started(program: impl AsRef<OsStr>, cause: &io::Error) -> String {
    let name = program.as_ref().to_string_lossy();
    if cause.kind() != io::ErrorKind::NotFound {
        return cause.to_string();
    }
    let is_python = |file: &OsStr| file.as_encoded_bytes().starts_with(b"python");
    let cure = if Path::new(&*name).file_name().is_some_and(is_python) {
        "Install Python 3.10 or later. For a manifest's `python` key, ROCSPEC_PYTHON can name one."
    } else if name.contains('/') {
        return cause.to_string();
    } else {
        "Install it, add its folder to PATH, or give its path, which starts with `./` for a file here."
    };
    format!("{cause}\n{cure}")
}
