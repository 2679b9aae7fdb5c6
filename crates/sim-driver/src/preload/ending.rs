//! How the process ends: on a fault, with work still on the GPU, and in a forked child.

use std::ffi::{c_int, c_void};
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

/// How long queued work may go on once the program has called `exit`.
const EXIT_GRACE: Duration = Duration::from_secs(3);
/// As everywhere in rocspec: the input or the set-up is wrong.
const STATUS_REFUSED: c_int = 2;

static IS_FORKED_CHILD: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn ftrylockfile(file: *mut libc::FILE) -> c_int;
    fn fcloseall() -> c_int;
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
}

/// Writes one line to standard error, in one piece.
pub fn report(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("rocspec: software GPU: {message}\n").as_bytes());
}

/// Ends the process after a fault, with SIGABRT as the runtime does on a real card.
pub fn abort(message: impl Display) -> ! {
    report(message);
    // SAFETY: what the program has printed is flushed under the stream's lock, unless another thread
    // holds that, perhaps for good.
    unsafe {
        if ftrylockfile(stdout) == 0 {
            libc::fflush(stdout);
        }
    }
    unregister_openmp();
    std::process::abort()
}

/// Ends a process that cannot run as it is set up.
pub fn refuse(message: impl Display) -> ! {
    report(message);
    leave(STATUS_REFUSED)
}

/// Exits without the exit handlers, where the runtime would wait for the GPU.
fn leave(status: c_int) -> ! {
    unregister_openmp();
    // SAFETY: glibc's `fcloseall` is the flush that `exit` ends with, and no code runs after it.
    unsafe {
        fcloseall();
        libc::_exit(status)
    }
}

/// Removes the file that LLVM's OpenMP runtime would have removed in its exit handler.
fn unregister_openmp() {
    // SAFETY: `getuid` has no preconditions.
    let (process, user) = (std::process::id(), unsafe { libc::getuid() });
    let _ = std::fs::remove_file(format!("/dev/shm/__KMP_REGISTERED_LIB_{process}_{user}"));
}

/// Makes sure that `exit` ends. Handlers run newest first, and ours must start before the one in which
/// HIP waits for a module's kernels, so this is called again whenever code is loaded.
pub fn watch_exit() {
    extern "C" fn start_watchdog(status: c_int, _: *mut c_void) {
        static STARTED: AtomicBool = AtomicBool::new(false);
        if STARTED.swap(true, Ordering::Relaxed) {
            return;
        }
        // The handler itself must not wait: a later one may be what tells a kernel to stop.
        let _ = thread::Builder::new().spawn(move || {
            loop {
                thread::sleep(EXIT_GRACE);
                if let Some(work) = super::driver().and_then(|driver| driver.unfinished()) {
                    report(format_args!("the program has exited, but {work}; abandoning it"));
                    leave(status);
                }
            }
        });
    }
    // SAFETY: the handler lives as long as the process: a preloaded library is never unloaded.
    unsafe { on_exit(start_watchdog, std::ptr::null_mut()) };
}

/// A forked child has neither the GPU's thread nor the runtime's, for which the exit handlers that it
/// inherits would wait. So it leaves before them.
pub fn watch_forks() {
    extern "C" fn leave_child(status: c_int, _: *mut c_void) {
        leave(status)
    }
    extern "C" fn in_child() {
        IS_FORKED_CHILD.store(true, Ordering::Relaxed);
        // SAFETY: the handler lives as long as the process, which a fork leaves with one thread.
        unsafe {
            on_exit(leave_child, std::ptr::null_mut());
            super::hsa::divert_all_calls(end_forked_child);
        }
    }
    // SAFETY: the handler lives as long as the process.
    unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
}

/// Ends a forked child that turns to its parent's GPU, which would never answer.
pub fn refuse_forked_child() {
    if IS_FORKED_CHILD.load(Ordering::Relaxed) {
        end_forked_child();
    }
}

extern "C" fn end_forked_child() -> ! {
    refuse("a forked child cannot use the GPU that its parent opened; start a new program instead")
}
