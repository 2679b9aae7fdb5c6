//! Whether a backend can take thread traces, for which it needs AMD's own profiler.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use rocspec_launch::Launcher;

/// Why no thread trace can be had.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    /// The backend is the software GPU.
    #[error("the software GPU gives no thread trace")]
    Simulated,
    /// The program is not at this path.
    #[error("a thread trace needs rocprofv3 of ROCm 7.0 or later, and there is no {0}")]
    NoProfiler(PathBuf),
    /// It is too old, or lacks the decoder. This is what it said.
    #[error("a thread trace needs ROCm 7.0 or later and AMD's trace decoder; rocprofv3 says: {0}")]
    Refused(String),
}

/// The `rocprofv3` of the launcher's ROCm, once it has agreed to trace a program that does nothing.
/// `folder` takes whatever that leaves behind.
pub fn rocprofv3(launcher: &Launcher, folder: &Path) -> Result<PathBuf, Unavailable> {
    if launcher.target().is_simulated() {
        return Err(Unavailable::Simulated);
    }
    let program = launcher.toolchain().root().join("bin/rocprofv3");
    if !program.exists() {
        return Err(Unavailable::NoProfiler(program));
    }
    let mut trial = launcher.command(&program);
    trial.args(["--att", "-d"]).arg(folder).args(["--", "true"]).stdin(Stdio::null());
    let output = trial.output().map_err(|cause| Unavailable::Refused(cause.to_string()))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(Unavailable::Refused(said.trim().lines().last().unwrap_or("nothing").into()));
    }
    Ok(program)
}
