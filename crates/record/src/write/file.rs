//! The system calls behind a log. No descriptor stays open between them, so a workload that
//! closes or reuses descriptors that it does not know can harm neither the log nor itself.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::layout::{FORMAT_VERSION, LOST_FILE, header};

/// The size of a lane's buffer.
pub(super) const CAPACITY: usize = (128 << 10) - header::BYTES;

unsafe extern "C" {
    fn pthread_setcancelstate(state: c_int, previous: *mut c_int) -> c_int;
}
const PTHREAD_CANCEL_DISABLE: c_int = 1;

/// While this lives, our system calls neither act on a pending cancellation of the thread nor
/// change the `errno` that the workload will see.
pub(super) struct Undisturbed {
    errno: c_int,
    cancel_state: c_int,
}

impl Undisturbed {
    pub(super) fn begin() -> Self {
        let mut cancel_state = 0;
        // SAFETY: both pointers are valid, and both calls concern the calling thread alone.
        unsafe {
            pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &mut cancel_state);
            Self { errno: *libc::__errno_location(), cancel_state }
        }
    }
}

impl Drop for Undisturbed {
    fn drop(&mut self) {
        // SAFETY: as in `begin`.
        unsafe {
            pthread_setcancelstate(self.cancel_state, &mut 0);
            *libc::__errno_location() = self.errno;
        }
    }
}

/// A shared, writable mapping of the start of a file.
struct Mapping {
    start: *mut u8,
    length: usize,
}

// SAFETY: the mapping belongs to no thread.
unsafe impl Send for Mapping {}
// SAFETY: a shared reference gives access to atomics alone.
unsafe impl Sync for Mapping {}

impl Mapping {
    fn new(file: &File, length: usize) -> io::Result<Self> {
        if file.metadata()?.len() < length as u64 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: a new mapping at an address of the kernel's choice disturbs no other memory.
        let start = unsafe {
            libc::mmap(ptr::null_mut(), length, protection, libc::MAP_SHARED, file.as_raw_fd(), 0)
        };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { start: start.cast(), length })
    }

    /// # Safety
    /// `OFFSET` must be that of an aligned `u64` within the mapping.
    #[inline]
    unsafe fn counter<const OFFSET: usize>(&self) -> &AtomicU64 {
        // SAFETY: the caller vouches for the place, and counters are only ever used as atomics.
        unsafe { AtomicU64::from_ptr(self.start.add(OFFSET).cast()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is this value's own, and no reference into it outlives the value.
        unsafe { libc::munmap(self.start.cast(), self.length) };
    }
}

/// The log's count of records that found no lane, which all processes share.
pub(super) struct LostCounter(Mapping);

impl LostCounter {
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let file = File::options().read(true).write(true).open(folder.join(LOST_FILE))?;
        Mapping::new(&file, size_of::<u64>()).map(Self)
    }

    pub(super) fn increment(&self) {
        // SAFETY: the mapping is one `u64` at the start of a page.
        unsafe { self.0.counter::<0>() }.fetch_add(1, Ordering::Relaxed);
    }
}

/// A lane's file. Each change takes effect through one store to the header, after the bytes that
/// it covers are in place, so the file is whole at every instant.
pub(super) struct LaneFile {
    mapping: Mapping,
    /// The bytes in the buffer.
    used: usize,
    /// The size of the buffer, or 0 while it takes nothing.
    limit: usize,
    flushed: u64,
    path: PathBuf,
}

impl LaneFile {
    pub(super) fn create(path: PathBuf) -> io::Result<Self> {
        let _undisturbed = Undisturbed::begin();
        // Writing the buffer out reserves its blocks: in a sparse file, a full disk means SIGBUS.
        let mut start = vec![0; header::BYTES + CAPACITY];
        start[..header::VERSION].copy_from_slice(header::MAGIC);
        start[header::VERSION..][..4].copy_from_slice(&FORMAT_VERSION.to_le_bytes());
        start[header::CAPACITY..][..4].copy_from_slice(&(CAPACITY as u32).to_le_bytes());
        let file = File::create_new(&path)?;
        match write_at(&file, &start, 0).and_then(|()| Mapping::new(&file, start.len())) {
            Ok(mapping) => Ok(Self { mapping, used: 0, limit: CAPACITY, flushed: 0, path }),
            Err(error) => fs::remove_file(path).and(Err(error)),
        }
    }

    /// Adds a record to the buffer, if there is room.
    #[inline]
    pub(super) fn try_buffer(&mut self, head: &[u8], payload: &[u8]) -> bool {
        let used = self.used + head.len() + payload.len();
        if used > self.limit {
            return false;
        }
        let written = self.flushed + used as u64;
        // SAFETY: `limit` is at most the buffer's size, so both copies end within the mapping,
        // which the slices cannot overlap. `WRITTEN` is a counter of the header.
        unsafe {
            let place = self.mapping.start.add(header::BYTES + self.used);
            ptr::copy_nonoverlapping(head.as_ptr(), place, head.len());
            ptr::copy_nonoverlapping(payload.as_ptr(), place.add(head.len()), payload.len());
            self.mapping.counter::<{ header::WRITTEN }>().store(written, Ordering::Release);
        }
        self.used = used;
        true
    }

    /// Empties the buffer into the file, followed by `extra`. If that fails, the buffer keeps
    /// its records and takes no more until a flush succeeds.
    pub(super) fn flush(&mut self, extra: &[&[u8]]) -> io::Result<()> {
        let _undisturbed = Undisturbed::begin();
        self.limit = 0;
        let file = File::options().write(true).open(&self.path)?;
        // SAFETY: the first `used` bytes of the buffer are mapped, and only `self` writes them.
        let buffered =
            unsafe { std::slice::from_raw_parts(self.mapping.start.add(header::BYTES), self.used) };
        let mut flushed = self.flushed;
        for bytes in [buffered].iter().chain(extra) {
            write_at(&file, bytes, (header::BYTES + CAPACITY) as u64 + flushed)?;
            flushed += bytes.len() as u64;
        }
        // SAFETY: `FLUSHED` is a counter of the header.
        unsafe { self.mapping.counter::<{ header::FLUSHED }>() }.store(flushed, Ordering::SeqCst);
        (self.flushed, self.used, self.limit) = (flushed, 0, CAPACITY);
        Ok(())
    }

    pub(super) fn count_lost(&self) {
        // SAFETY: `LOST` is a counter of the header.
        unsafe { self.mapping.counter::<{ header::LOST }>() }.fetch_add(1, Ordering::Relaxed);
    }
}

/// Writes, unless that would pass the limit on file sizes, for which the kernel kills.
fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limit` is a valid place for the result.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    if offset + bytes.len() as u64 > limit.rlim_cur {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    file.write_all_at(bytes, offset)
}
