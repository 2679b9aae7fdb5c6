//! The user's cache: everything that rocspec installs, unpacks or builds. Safe to delete when idle.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::{Error, IoContext};

/// Where the cache is.
#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    /// `ROCSPEC_CACHE_DIR`, else `rocspec` in `XDG_CACHE_HOME`, else in `~/.cache`.
    pub fn from_env() -> Result<Self, Error> {
        let variable = std::env::var_os;
        let root =
            locate(variable("ROCSPEC_CACHE_DIR"), variable("XDG_CACHE_HOME"), std::env::home_dir());
        Self::at(&root.ok_or(Error::NoCache)?)
    }

    /// A cache in `root`, which need not exist yet.
    pub fn at(root: &Path) -> Result<Self, Error> {
        let root = std::path::absolute(root).at("find", root)?;
        if root.as_os_str().as_bytes().iter().any(|byte| b":;$\"".contains(byte)) {
            return Err(Error::CachePath(root));
        }
        Ok(Self { root })
    }

    /// The top of the cache, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A folder of the cache, made if it is missing.
    pub fn folder(&self, name: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let path = self.root.join(name);
        make_folder(&path)?;
        Ok(path)
    }
}

fn locate(own: Option<OsString>, xdg: Option<OsString>, home: Option<PathBuf>) -> Option<PathBuf> {
    if let Some(own) = own.filter(|own| !own.is_empty()) {
        return Some(own.into());
    }
    // The XDG specification says to ignore a relative path.
    let xdg = xdg.map(PathBuf::from).filter(|xdg| xdg.is_absolute());
    Some(xdg.or(home.map(|home| home.join(".cache")))?.join("rocspec"))
}

fn make_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path)
        .map_err(|cause| Error::CacheUnwritable { path: path.to_owned(), cause })
}

/// Removes a folder, if it is there, and makes it anew.
pub(crate) fn empty_folder(path: &Path) -> Result<(), Error> {
    if path.exists() {
        fs::remove_dir_all(path).at("remove", path)?;
    }
    make_folder(path)
}

/// Sole use of a part of the cache, among threads and processes. The kernel frees it after a crash.
pub(crate) struct Lock(File);

impl Lock {
    /// Calls `on_wait` first if somebody else holds the lock.
    pub(crate) fn take(path: &Path, on_wait: impl FnOnce()) -> Result<Self, Error> {
        path.parent().map_or(Ok(()), make_folder)?;
        let file = File::options().read(true).append(true).create(true).open(path);
        let file = file.map_err(|cause| Error::CacheUnwritable { path: path.to_owned(), cause })?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock().at("lock", path)?;
            }
            Err(TryLockError::Error(cause)) => return Err(cause).at("lock", path),
        }
        Ok(Self(file))
    }

    /// An empty standard input that also holds the lock: a child that outlives a killed rocspec
    /// keeps the next one out until it has stopped writing.
    pub(crate) fn as_stdin(&self) -> std::io::Result<File> {
        self.0.try_clone()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while another thread's fork holds a copy of the descriptor.
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_specific_setting_wins() {
        let find = |own: &str, xdg: &str| {
            locate(Some(own.into()), Some(xdg.into()), Some("/home/a".into()))
        };
        assert_eq!(find("/own", "/xdg"), Some("/own".into()));
        assert_eq!(find("", "/xdg"), Some("/xdg/rocspec".into()));
        assert_eq!(find("", "relative"), Some("/home/a/.cache/rocspec".into()));
        assert_eq!(locate(None, None, None), None);
    }

    #[test]
    fn a_path_that_the_loader_would_split_is_refused() {
        assert!(matches!(Cache::at(Path::new("/a:b")), Err(Error::CachePath(_))));
        assert!(Cache::at(Path::new("/a b")).is_ok());
    }
}
