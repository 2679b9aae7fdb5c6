//! Edits the environment of a command, keeping what the user had in it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

pub(crate) const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";

/// Adds `library` to the command's preloads, after the user's own: a sanitizer must come first.
///
/// Returns the name by which the loader finds it. That has no blank even if the path has, and so it
/// also suits other lists that are split at blanks, such as `HSA_TOOLS_LIB`.
pub fn preload(command: &mut Command, library: &Path) -> OsString {
    let name = match (library.parent(), library.file_name()) {
        (Some(folder), Some(file)) if library.as_os_str().as_bytes().contains(&b' ') => {
            prepend(command, LIBRARY_PATH, folder);
            file
        }
        _ => library.as_os_str(),
    };
    let before = value(command, "LD_PRELOAD");
    command.env("LD_PRELOAD", list([before.as_deref(), Some(name)]));
    name.to_owned()
}

/// Makes an OpenMP program fail when it cannot offload. Left alone, it runs on the host in silence.
pub fn require_offload(command: &mut Command) {
    command.env("OMP_TARGET_OFFLOAD", "mandatory");
}

/// Puts `folder` first in a search path.
pub(crate) fn prepend(command: &mut Command, variable: &str, folder: &Path) {
    let before = value(command, variable);
    command.env(variable, list([Some(folder.as_os_str()), before.as_deref()]));
}

/// What the program would see, unless that is empty: an empty entry means the current folder.
pub(crate) fn value(command: &Command, variable: &str) -> Option<OsString> {
    let value = match command.get_envs().find(|(name, _)| *name == variable) {
        Some((_, set)) => set.map(OsStr::to_owned),
        None => std::env::var_os(variable),
    };
    value.filter(|value| !value.is_empty())
}

fn list(entries: [Option<&OsStr>; 2]) -> OsString {
    entries.into_iter().flatten().collect::<Vec<_>>().join(OsStr::new(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_preloads_stay_first() {
        let mut command = Command::new("true");
        command.env("LD_PRELOAD", "libasan.so");
        assert_eq!(preload(&mut command, Path::new("/cache/tool.so")), "/cache/tool.so");
        assert_eq!(value(&command, "LD_PRELOAD").unwrap(), "libasan.so:/cache/tool.so");
    }

    #[test]
    fn a_path_with_a_blank_is_preloaded_through_the_library_path() {
        let mut command = Command::new("true");
        command.env("LD_PRELOAD", "").env(LIBRARY_PATH, "/own");
        assert_eq!(preload(&mut command, Path::new("/my cache/tool.so")), "tool.so");
        assert_eq!(value(&command, "LD_PRELOAD").unwrap(), "tool.so");
        assert_eq!(value(&command, LIBRARY_PATH).unwrap(), "/my cache:/own");
    }
}
