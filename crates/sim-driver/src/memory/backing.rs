//! The sparse file in memory that holds all that the driver allocates.
//!
//! The runtime gets duplicates of its descriptor as device files, and maps them at the offsets that
//! the driver gives out, so `mmap` needs no interposing. Pages cost nothing until they are touched.

use std::fs::File;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Offsets are never used twice, so this bounds all that a process ever allocates.
const FILE_BYTES: u64 = 1 << 62;

pub struct Backing {
    file: File,
    /// The file's device and inode.
    identity: (u64, u64),
    next_offset: AtomicU64,
}

impl Backing {
    pub fn new() -> io::Result<Arc<Self>> {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: `limit` is a valid place for the result.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
        if limit.rlim_cur < FILE_BYTES {
            // Sizing the file would kill the process with SIGXFSZ.
            return Err(io::Error::other(
                "the size of files is limited; lift that with `ulimit -f unlimited`",
            ));
        }
        // SAFETY: the name is a C string.
        let fd = unsafe { libc::memfd_create(c"rocspec-gpu".as_ptr(), libc::MFD_CLOEXEC) };
        if fd < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the descriptor is new, and nothing else owns it.
        let file = unsafe { File::from_raw_fd(fd) };
        file.set_len(FILE_BYTES)?;
        let metadata = file.metadata()?;
        Ok(Arc::new(Self {
            file,
            identity: (metadata.dev(), metadata.ino()),
            next_offset: AtomicU64::new(0),
        }))
    }

    /// Whether `fd` is open on this file.
    pub fn is_behind(&self, fd: RawFd) -> bool {
        let mut status = MaybeUninit::<libc::stat>::uninit();
        // SAFETY: `fstat` takes any number, and fills `status` when it succeeds.
        let status =
            unsafe { (libc::fstat(fd, status.as_mut_ptr()) == 0).then(|| status.assume_init()) };
        status.is_some_and(|status| (status.st_dev, status.st_ino) == self.identity)
    }

    /// Takes `len` zeroed bytes, a whole number of pages.
    pub fn take(self: &Arc<Self>, len: u64) -> io::Result<Extent> {
        let advance = |offset: u64| offset.checked_add(len).filter(|&end| end <= FILE_BYTES);
        let offset = self.next_offset.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance);
        let offset = offset.map_err(|_| io::ErrorKind::OutOfMemory)?;
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_NORESERVE);
        // SAFETY: the kernel picks the address, so no memory in use is replaced.
        let view = unsafe {
            libc::mmap(
                std::ptr::null_mut(),
                len as usize,
                access,
                kind,
                self.file.as_raw_fd(),
                offset as i64,
            )
        };
        if view == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: advice on the mapping just made. A core dump would fill in every untouched page.
        unsafe { libc::madvise(view, len as usize, libc::MADV_DONTDUMP) };
        Ok(Extent { backing: Arc::clone(self), offset, len, host: view as usize })
    }
}

impl AsFd for Backing {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}

/// A part of the file, with the GPU's own view of it: the runtime's may forbid all access.
pub struct Extent {
    backing: Arc<Backing>,
    offset: u64,
    len: u64,
    host: usize,
}

impl Extent {
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn host(&self) -> usize {
        self.host
    }
}

impl Drop for Extent {
    fn drop(&mut self) {
        let give_back = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: the view and this part of the file belong to the extent alone.
        unsafe {
            libc::munmap(self.host as *mut _, self.len as usize);
            libc::fallocate(
                self.backing.file.as_raw_fd(),
                give_back,
                self.offset as i64,
                self.len as i64,
            );
        }
    }
}
