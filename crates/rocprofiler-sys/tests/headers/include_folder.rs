//! Where AMD's headers are, if this machine has them.

use std::path::PathBuf;

use rocspec_toolchain::Toolchain;

/// The folder that holds `rocprofiler-sdk/` and what that includes.
pub fn find() -> Option<PathBuf> {
    std::env::var_os("ROCPROFILER_SDK_INCLUDE").map(PathBuf::from).or_else(|| {
        let folder = Toolchain::system().ok()?.include_dir();
        folder.join("rocprofiler-sdk").exists().then_some(folder)
    })
}
