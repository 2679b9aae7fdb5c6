//! The user's cache: everything that rocspec installs, unpacks or builds. Safe to delete when idle.

mod lock;
mod stale;

use std::ffi::{CString, OsString};
use std::fs::{self, DirBuilder, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use lock::Lock;
pub use stale::{Size, Stale};

use crate::{Error, IoContext};

/// Where the cache is.
#[derive(Debug, Clone)]
pub struct Cache {
    root: PathBuf,
    /// The read-only cache that this one stands in for.
    original: Option<PathBuf>,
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
        Ok(Self { root, original: None })
    }

    /// The top of the cache, as an absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether this user can add to the cache, or make it.
    pub fn is_writable(&self) -> bool {
        self.nearest_folder().is_some_and(is_writable)
    }

    /// `None` if the path leads through a file, which is a mistake and no read-only cache.
    fn nearest_folder(&self) -> Option<&Path> {
        self.root.ancestors().find(|path| path.exists()).filter(|path| path.is_dir())
    }

    /// This cache if it can be written. Else a private one in the temporary folder takes what is
    /// new, if there can be one.
    #[must_use]
    pub fn or_stand_in(self) -> Self {
        if self.nearest_folder().is_none_or(is_writable) {
            return self;
        }
        let parents = [std::env::temp_dir(), "/tmp".into()];
        match parents.iter().find_map(|parent| private_cache_in(parent)) {
            Some(stand_in) => Self { original: Some(self.root), ..stand_in },
            None => self,
        }
    }

    /// The top of the read-only cache that this one stands in for. What is there is still used.
    pub fn original(&self) -> Option<&Path> {
        self.original.as_deref()
    }

    /// A folder of the cache, made if it is missing. Asking for it keeps it from going stale.
    pub fn folder(&self, name: impl AsRef<Path>) -> Result<PathBuf, Error> {
        let path = self.root.join(name);
        make_folder(&path)?;
        mark_used(&path);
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

/// Programs are run from it, so a folder that another user made or can write to is refused.
fn private_cache_in(parent: &Path) -> Option<Cache> {
    // SAFETY: `geteuid` takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    let cache = Cache::at(&parent.join(format!("rocspec-cache-{user}"))).ok()?;
    let _ = DirBuilder::new().mode(0o700).create(&cache.root);
    let found = fs::symlink_metadata(&cache.root).ok()?;
    let is_private = found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0;
    (is_private && cache.is_writable()).then_some(cache)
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

/// Notes that an entry of the cache is not stale. In a read-only cache nothing is ever removed.
pub(crate) fn mark_used(entry: &Path) {
    let _ = File::open(entry).and_then(|entry| entry.set_modified(SystemTime::now()));
}

/// Whether this user may read and write `path`, found without opening it.
pub fn is_writable(path: &Path) -> bool {
    CString::new(path.as_os_str().as_bytes()).is_ok_and(|path| {
        // SAFETY: `path` is a C string that outlives the call, and `access` only reads it.
        unsafe { libc::access(path.as_ptr(), libc::R_OK | libc::W_OK) == 0 }
    })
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
    fn a_stand_in_that_others_could_write_to_is_refused() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let parent = tempfile::tempdir().unwrap();
        let root = private_cache_in(parent.path()).unwrap().root;
        fs::rename(&root, parent.path().join("elsewhere")).unwrap();
        symlink("elsewhere", &root).unwrap();
        assert!(private_cache_in(parent.path()).is_none());
        fs::remove_file(&root).unwrap();
        fs::create_dir(&root).unwrap();
        fs::set_permissions(&root, fs::Permissions::from_mode(0o777)).unwrap();
        assert!(private_cache_in(parent.path()).is_none());
    }

    #[test]
    fn a_path_that_the_loader_would_split_is_refused() {
        assert!(matches!(Cache::at(Path::new("/a:b")), Err(Error::CachePath(_))));
        assert!(Cache::at(Path::new("/a b")).is_ok());
    }
}
