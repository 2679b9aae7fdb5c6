//! Tells whoever started the program which kernels have been running for long.
//!
//! Each has a file that holds its name. That outlasts the process however it is killed, and takes no
//! signal from the program.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Most kernels end sooner, and so cost no file.
pub const LONG: Duration = Duration::from_millis(50);

/// The file of one kernel. Dropping it removes the file.
pub struct Notice(PathBuf);

impl Notice {
    /// `packet_address` tells the kernels of a process apart.
    pub fn post(folder: &Path, packet_address: u64, kernel: &str) -> Self {
        let path = folder.join(format!("{}-{packet_address:x}", std::process::id()));
        // Without the file, a time-out only lacks the name.
        let _ = fs::create_dir(folder);
        let _ = fs::write(&path, kernel);
        Self(path)
    }
}

impl Drop for Notice {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
