//! The files that travel inside the binary, and how they get into the cache.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use rocspec_toolchain::{Cache, Error};

/// The software GPU, the profiler's two tools, and the mend for blanks in paths.
pub(crate) static PRELOADS: Bundle = include!(concat!(env!("OUT_DIR"), "/preloads.rs"));
/// ROCTx's headers, libraries and Python module, and the C++ benchmark harness.
/// Built programs name its folder, so it is kept apart from [`PRELOADS`]:
/// a change to those does not make every workload compile again.
pub(crate) static ROCTX: Bundle = include!(concat!(env!("OUT_DIR"), "/roctx.rs"));

pub(crate) struct Bundle {
    /// Named after the content, so that different versions of rocspec share a cache in peace.
    folder: &'static str,
    files: &'static [(&'static str, &'static [u8])],
}

impl Bundle {
    /// Its folder, from the top of a cache.
    pub(crate) fn place(&self) -> PathBuf {
        Path::new("embedded").join(self.folder)
    }

    /// Writes whatever is missing or damaged, and returns the folder.
    ///
    /// Each file appears whole or not at all, so any number of processes may do this at once.
    pub(crate) fn unpack(&self, cache: &Cache) -> Result<PathBuf, Error> {
        let original = cache.original().map(|root| root.join(self.place()));
        if let Some(folder) = original.filter(|folder| self.mend(folder).is_ok()) {
            return Ok(folder);
        }
        let path = cache.folder(self.place())?;
        self.mend(&path).map_err(|cause| Error::CacheUnwritable { path: path.clone(), cause })?;
        Ok(path)
    }

    /// Only reads, if all is well.
    fn mend(&self, folder: &Path) -> io::Result<()> {
        for (name, content) in self.files {
            let path = folder.join(name);
            // The size is not enough: a power cut can leave a file of the right length, full of zeros.
            if !fs::read(&path).is_ok_and(|found| found == *content) {
                write_whole(&path, content)?;
            }
            // The linker looks for a library's name without its version.
            if let Some((stem, _)) = name.split_once(".so.") {
                let link = folder.join(format!("{stem}.so"));
                if !link.exists() {
                    let made = symlink(path.file_name().unwrap_or_default(), &link);
                    made.or_else(|error| if link.exists() { Ok(()) } else { Err(error) })?;
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o644)).tempfile_in(folder)?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    static SAMPLE: Bundle =
        Bundle { folder: "sample", files: &[("lib/liba.so.1", b"code"), ("a/b/c.h", b"text")] };

    #[test]
    fn several_at_once_each_see_whole_files() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let library = || fs::read(SAMPLE.unpack(&cache).unwrap().join("lib/liba.so")).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(library(), b"code"));
            }
        });
    }

    #[test]
    fn a_half_written_folder_is_mended() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::at(root.path()).unwrap();
        let folder = SAMPLE.unpack(&cache).unwrap();
        fs::remove_dir_all(folder.join("a")).unwrap();
        fs::write(folder.join("lib/liba.so.1"), "co").unwrap();
        SAMPLE.unpack(&cache).unwrap();
        assert_eq!(fs::read(folder.join("a/b/c.h")).unwrap(), b"text");
        assert_eq!(fs::read(folder.join("lib/liba.so")).unwrap(), b"code");
    }
}
