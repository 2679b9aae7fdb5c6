//! A preload that lets HIP 6 load the kernels of a program or library whose path holds a blank.
//!
//! HIP looks in `/proc/self/maps` for the file that holds its kernels, and reads the path only up to
//! the first blank. It cannot open that, so no kernel runs, and a program that does not check its
//! launches never learns of it. Shown inode 0 instead, HIP takes the kernels from memory.
//!
//! Only `fopen` is replaced, through which a C++ stream opens a file.

use std::ffi::{CStr, c_char, c_void};
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use libc::FILE;

type Fopen = unsafe extern "C" fn(*const c_char, *const c_char) -> *mut FILE;

/// The C library's `fopen`, but for the process's own memory map.
///
/// # Safety
/// As for the C library's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: these are the caller's own arguments.
    unsafe { open_stream(path, mode) }
}

/// Another name for [`fopen`] on a 64-bit system.
///
/// # Safety
/// As for the C library's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fopen64(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: these are the caller's own arguments.
    unsafe { open_stream(path, mode) }
}

/// Not exported, so that no other preload can come between the two names and this.
unsafe fn open_stream(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: the caller passes a C string, unless it passes null.
    let is_map = !path.is_null() && unsafe { CStr::from_ptr(path) } == c"/proc/self/maps";
    if let Some(stream) = is_map.then(mended_map).flatten() {
        return stream;
    }
    // SAFETY: these are the caller's own arguments.
    next_fopen().map_or(std::ptr::null_mut(), |next| unsafe { next(path, mode) })
}

fn next_fopen() -> Option<Fopen> {
    static NEXT: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
    if NEXT.load(Relaxed).is_null() {
        // SAFETY: the name is a C string.
        NEXT.store(unsafe { libc::dlsym(libc::RTLD_NEXT, c"fopen".as_ptr()) }, Relaxed);
    }
    // SAFETY: the pointer is null or `fopen`, which has this signature.
    unsafe { std::mem::transmute::<*mut c_void, Option<Fopen>>(NEXT.load(Relaxed)) }
}

/// `None` if the real map will do, or if no other can be made.
fn mended_map() -> Option<*mut FILE> {
    let real = fs::read("/proc/self/maps").ok()?;
    let mended = Some(mend(&real)).filter(|mended| *mended != real)?;
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"maps".as_ptr(), libc::MFD_CLOEXEC) };
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = (descriptor >= 0).then(|| unsafe { File::from_raw_fd(descriptor) })?;
    file.write_all(&mended).and_then(|()| file.rewind()).ok()?;
    // SAFETY: the descriptor is open, and `file` is forgotten once the stream owns it.
    let stream = unsafe { libc::fdopen(file.as_raw_fd(), c"r".as_ptr()) };
    (!stream.is_null()).then(|| {
        std::mem::forget(file);
        stream
    })
}

/// Sets the inode to 0 on each line whose path holds a blank.
fn mend(map: &[u8]) -> Vec<u8> {
    let mend_line = |line: &[u8]| {
        let mut fields: Vec<&[u8]> = line.splitn(6, |&byte| byte == b' ').collect();
        if let [_range, _rights, _offset, _device, inode, path] = &mut fields[..]
            && path.trim_ascii_start().contains(&b' ')
        {
            *inode = b"0";
        }
        fields.join(&b' ')
    };
    map.split_inclusive(|&byte| byte == b'\n').flat_map(mend_line).collect()
}

#[cfg(test)]
mod tests {
    use super::mend;

    #[test]
    fn only_a_path_with_a_blank_loses_its_inode() {
        let plain = "1-2 r--p 0 fe:00 71    /bin/sh\n3-4 rw-p 0 00:00 0 \n";
        let map = |inode| format!("{plain}5-6 r--p 0 fe:00 {inode}    /my work/a\n");
        assert_eq!(mend(map(72).as_bytes()), map(0).as_bytes());
    }
}
