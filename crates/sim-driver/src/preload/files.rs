//! The C library's functions through which the runtime reaches the driver's devices and sysfs files.
//!
//! `open` and `ioctl` are variadic in C. On x86-64 their one optional argument arrives in the register
//! of a fixed one, so they are defined with that.

use std::ffi::{CStr, c_char, c_int, c_ulong, c_void};
use std::os::fd::{AsFd, IntoRawFd};
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use libc::{DIR, FILE, dirent};
use rocspec_hooks::lock;

use super::real::real;
use super::{driver, ending, open_driver};
use crate::kfd::{Code, Driver, Request};
use crate::topology::{self, Topology};

/// Sets `errno`, and returns `result`.
fn fail<T>(errno: c_int, result: T) -> T {
    // SAFETY: the location is this thread's own.
    unsafe { *libc::__errno_location() = errno };
    result
}

/// # Safety
/// `path` is null or a C string.
unsafe fn text<'a>(path: *const c_char) -> Option<&'a str> {
    // SAFETY: by the contract above.
    (!path.is_null()).then(|| unsafe { CStr::from_ptr(path) })?.to_str().ok()
}

/// The rest of a path within the topology. Only a program that has opened the driver sees ours.
///
/// # Safety
/// `path` is null or a C string.
unsafe fn in_topology<'a>(path: *const c_char) -> Option<(&'static Topology, &'a str)> {
    // SAFETY: by the contract above.
    Some((driver()?.topology(), unsafe { text(path) }?.strip_prefix(topology::ROOT)?))
}

/// A new descriptor for one of the driver's devices, or -1 with `errno` set.
pub fn open_device(driver: &Driver) -> c_int {
    driver.device_file().as_fd().try_clone_to_owned().map_or(-1, IntoRawFd::into_raw_fd)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn open(path: *const c_char, flags: c_int, mode: libc::mode_t) -> c_int {
    // SAFETY: the caller passes a C string.
    let name = unsafe { text(path) }.unwrap_or_default();
    if name == "/dev/kfd" {
        return open_device(open_driver());
    }
    let minor = name.strip_prefix("/dev/dri/renderD").and_then(|minor| minor.parse().ok());
    match driver().zip(minor) {
        Some((driver, minor)) if driver.topology().has_render_node(minor) => open_device(driver),
        // SAFETY: the call is passed on as it came.
        _ => unsafe {
            real!(c"open", unsafe extern "C" fn(*const c_char, c_int, ...) -> c_int)(
                path, flags, mode,
            )
        },
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(fd: c_int, request: c_ulong, argument: *mut c_void) -> c_int {
    let ours = driver()
        .zip(Code::parse(request as u32))
        .filter(|(driver, _)| driver.device_file().is_behind(fd));
    let Some((driver, code)) = ours else {
        // SAFETY: the call is passed on as it came.
        return unsafe {
            real!(c"ioctl", unsafe extern "C" fn(c_int, c_ulong, ...) -> c_int)(
                fd, request, argument,
            )
        };
    };
    ending::refuse_forked_child();
    // SAFETY: the caller keeps the contract of `ioctl`.
    let Err(refusal) = (unsafe { driver.ioctl(code, argument) }) else { return 0 };
    if !refusal.is_routine() {
        let name = Request::numbered(code.number)
            .map_or_else(|| format!("{:#x}", code.number), |name| format!("{name:?}"));
        ending::report(format_args!("refused the driver request {name}: {refusal}"));
    }
    fail(refusal.errno(), -1)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: the caller passes a C string.
    let Some((topology, rest)) = (unsafe { in_topology(path) }) else {
        // SAFETY: the call is passed on as it came.
        return unsafe {
            real!(c"fopen", unsafe extern "C" fn(*const c_char, *const c_char) -> *mut FILE)(
                path, mode,
            )
        };
    };
    let Some(content) = topology.file(rest) else { return fail(libc::ENOENT, ptr::null_mut()) };
    // SAFETY: the stream owns its buffer, which has room for the text and the null that follows it.
    unsafe {
        let file = libc::fmemopen(ptr::null_mut(), content.len() + 1, c"w+".as_ptr());
        if !file.is_null() {
            libc::fwrite(content.as_ptr().cast(), 1, content.len(), file);
            libc::rewind(file);
        }
        file
    }
}

/// An open folder of the topology, whose entries are numbered from 0.
struct Listing {
    /// A real stream, so that the functions we do not replace can be given it safely.
    stream: usize,
    left: std::ops::Range<u32>,
    entry: Box<dirent>,
}

static LISTINGS: Mutex<Vec<Listing>> = Mutex::new(Vec::new());
/// The length of `LISTINGS`, which spares every other folder the lock.
static OPEN_LISTINGS: AtomicUsize = AtomicUsize::new(0);

fn with_listings<T>(act: impl FnOnce(&mut Vec<Listing>) -> T) -> T {
    let mut listings = lock(&LISTINGS);
    let result = act(&mut listings);
    OPEN_LISTINGS.store(listings.len(), Ordering::Relaxed);
    result
}

fn any_listing_is_open() -> bool {
    OPEN_LISTINGS.load(Ordering::Relaxed) > 0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn opendir(path: *const c_char) -> *mut DIR {
    // SAFETY: that is the type of `opendir`, and it is only given C strings.
    let open =
        |path| unsafe { real!(c"opendir", unsafe extern "C" fn(*const c_char) -> *mut DIR)(path) };
    // SAFETY: the caller passes a C string.
    let Some((topology, rest)) = (unsafe { in_topology(path) }) else { return open(path) };
    let Some(entries) = topology.entries(rest) else { return fail(libc::ENOENT, ptr::null_mut()) };
    let stream = open(c"/".as_ptr());
    if !stream.is_null() {
        // SAFETY: a `dirent` is integers only.
        let entry = Box::new(unsafe { std::mem::zeroed() });
        with_listings(|listings| {
            listings.push(Listing { stream: stream as usize, left: 0..entries, entry })
        });
    }
    stream
}

#[unsafe(no_mangle)]
unsafe extern "C" fn readdir(stream: *mut DIR) -> *mut dirent {
    let next_of_ours = |listings: &mut Vec<Listing>| {
        let Listing { left, entry, .. } =
            listings.iter_mut().find(|listing| listing.stream == stream as usize)?;
        Some(left.next().map_or(ptr::null_mut(), |number| {
            entry.d_type = libc::DT_DIR;
            entry
                .d_name
                .iter_mut()
                .zip(format!("{number}\0").bytes())
                .for_each(|(to, from)| *to = from as c_char);
            &raw mut **entry
        }))
    };
    let ours = any_listing_is_open().then(|| with_listings(next_of_ours)).flatten();
    // SAFETY: the call is passed on as it came.
    ours.unwrap_or_else(|| unsafe {
        real!(c"readdir", unsafe extern "C" fn(*mut DIR) -> *mut dirent)(stream)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn closedir(stream: *mut DIR) -> c_int {
    if any_listing_is_open() {
        with_listings(|listings| listings.retain(|listing| listing.stream != stream as usize));
    }
    // SAFETY: the call is passed on as it came.
    unsafe { real!(c"closedir", unsafe extern "C" fn(*mut DIR) -> c_int)(stream) }
}
