//! Which kernels a program on the software GPU was running when it was killed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// Names a folder, which need not exist, in which the software GPU keeps the name of each kernel
/// that has been running for long.
pub const RUNNING_VARIABLE: &str = "ROCSPEC_SIM_RUNNING";

/// The kernels that never ended, from the folder that [`RUNNING_VARIABLE`] named.
pub fn unfinished_kernels(folder: &Path) -> BTreeSet<String> {
    let files = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = files.filter_map(|file| fs::read_to_string(file.path()).ok());
    // The process may have been killed between making a file and writing to it.
    names.filter(|name| !name.is_empty()).collect()
}
