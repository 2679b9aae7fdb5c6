//! Sole use of a part of the cache, among threads and processes.

use std::fs::{File, TryLockError};
use std::path::Path;

use super::make_folder;
use crate::{Error, IoContext};

/// The kernel frees it after a crash.
#[derive(Debug)]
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

    /// Neither waits, nor makes the file.
    pub(crate) fn if_free(path: &Path) -> Option<Self> {
        File::open(path).ok().filter(|file| file.try_lock().is_ok()).map(Self)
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
