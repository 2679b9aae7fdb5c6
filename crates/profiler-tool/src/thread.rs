//! The recording state of each thread.
//!
//! It has no Rust destructor, after which it would be out of reach: a workload may record from
//! its own thread-local destructors and exit handlers. A pthread key frees it instead, later.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{Ordering, compiler_fence};

use rocspec_record::{ThreadClock, Writer};

use crate::process;

pub(crate) struct Recording {
    pub(crate) clock: ThreadClock<'static>,
    pub(crate) writer: Writer,
    pub(crate) thread: u32,
}

struct Slot {
    /// Null, or a box that this thread owns.
    recording: Cell<*mut Recording>,
    /// Keeps a signal handler away from a recording that is in use.
    busy: Cell<bool>,
}

roctx::static_tls!(fn thread_slot() -> *mut Slot);

#[inline(always)]
fn slot() -> &'static Slot {
    // SAFETY: zeroes are a valid slot. It lasts as long as the thread, which a reference to a
    // cell cannot leave.
    unsafe { &*thread_slot() }
}

/// The calling thread's id.
pub(crate) fn id() -> u32 {
    // SAFETY: the call takes no arguments and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as u32 }
}

/// Runs `work` on this thread's state, unless the tool has no settings or the call interrupts
/// another one.
pub(crate) fn with_recording<T>(work: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    with_recording_or(begin_recording, work)
}

/// Like [`with_recording`], but only once the thread has its state, and so without any call.
#[inline(always)]
pub(crate) fn with_begun_recording<T>(work: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    with_recording_or(ptr::null_mut, work)
}

#[inline(always)]
fn with_recording_or<T>(
    begin: impl FnOnce() -> *mut Recording,
    work: impl FnOnce(&mut Recording) -> T,
) -> Option<T> {
    let slot = slot();
    if slot.busy.replace(true) {
        return None;
    }
    compiler_fence(Ordering::SeqCst);
    if slot.recording.get().is_null() {
        slot.recording.set(begin());
    }
    // SAFETY: the pointer is null or this thread's box, and `busy` makes the borrow the only one.
    let result = unsafe { slot.recording.get().as_mut() }.map(work);
    compiler_fence(Ordering::SeqCst);
    slot.busy.set(false);
    result
}

#[cold]
fn begin_recording() -> *mut Recording {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();

    let Some(state) = process::state() else { return ptr::null_mut() };
    let key = KEY.get_or_init(|| {
        let mut key = 0;
        // SAFETY: `key` is a valid place, and the destructor is in this library, which stays loaded.
        (unsafe { libc::pthread_key_create(&mut key, Some(end_recording)) } == 0).then_some(key)
    });
    if let Some(key) = *key {
        // SAFETY: the key is valid. Its value is never read: any but null arms the destructor.
        unsafe { libc::pthread_setspecific(key, ptr::dangling()) };
    }
    let (thread, clock) = (id(), ThreadClock::new(&state.clock));
    Box::into_raw(Box::new(Recording { clock, writer: state.log.writer(thread), thread }))
}

extern "C" fn end_recording(_: *mut c_void) {
    let slot = slot();
    // A thread that was ended in the middle of a record keeps its lane from later ones.
    if slot.busy.replace(true) {
        return;
    }
    let recording = slot.recording.replace(ptr::null_mut());
    if !recording.is_null() {
        // SAFETY: this is the thread's box, which is not in use and now out of reach.
        drop(unsafe { Box::from_raw(recording) });
    }
    slot.busy.set(false);
}

/// Lets go of this thread's state untouched, as in a forked child its lane is the parent's.
pub(crate) fn abandon_recording() {
    slot().recording.set(ptr::null_mut());
}
