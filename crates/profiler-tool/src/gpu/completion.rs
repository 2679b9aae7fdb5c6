//! When the ends of kernels are collected, other than during later launches: as soon as the workload
//! has waited, so that `_exit` loses nothing that it saw finish; now and then, so that a hang shows
//! which kernel hung; and at exit.

use std::sync::Once;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::{Duration, Instant};

use hsa_sys::Signal;
use rocspec_hooks::without_signals;
use rocspec_record::{Domain, Severity};

use super::session;
use crate::recorder;

const SWEEP_PERIOD: Duration = Duration::from_millis(50);
/// How long an exit waits while nothing finishes.
const EXIT_PATIENCE: Duration = Duration::from_secs(5);

/// Records the end of every kernel that has finished, and counts the kernels and copies left.
pub fn collect() -> usize {
    session::active()
        .map_or(0, |session| session.queues.collect(session) + session.running_copies.load(Acquire))
}

macro_rules! waiting {
    ($($name:ident),*) => {$(
        pub unsafe extern "C" fn $name(
            signal: Signal,
            condition: u32,
            value: i64,
            timeout: u64,
            wait_state: u32,
        ) -> i64 {
            let wait = session::runtime().$name;
            // SAFETY: the caller's arguments.
            let seen = unsafe { wait(signal, condition, value, timeout, wait_state) };
            collect();
            seen
        }
    )*};
}

waiting!(signal_wait_acquire, signal_wait_relaxed);

/// Starts the sweeping thread and the exit handler, once. Called when there is work to follow, so
/// that the handler runs before those with which the runtimes take themselves down.
pub fn start() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        without_signals(|| {
            // Without this thread ends are still collected, only later.
            let _ = std::thread::Builder::new().name("rocspec-sweep".into()).spawn(|| {
                loop {
                    std::thread::sleep(SWEEP_PERIOD);
                    collect();
                }
            });
        });
        // SAFETY: the tool is preloaded, and so is never unloaded before its handler runs.
        unsafe { libc::atexit(drain) };
    });
}

/// Waits for the work that is still running, for as long as some of it keeps finishing.
pub extern "C" fn drain() {
    static GAVE_UP: AtomicBool = AtomicBool::new(false);
    let (mut fewest, mut since) = (usize::MAX, Instant::now());
    loop {
        match collect() {
            0 => return,
            _ if GAVE_UP.load(Relaxed) => return,
            left if left < fewest => (fewest, since) = (left, Instant::now()),
            left if since.elapsed() > EXIT_PATIENCE => {
                let seconds = EXIT_PATIENCE.as_secs();
                let text = format!(
                    "kernels and copies still unfinished after {seconds} s of waiting at exit: {left}"
                );
                let kernels = recorder::is_traced(Domain::Kernel);
                let domain = if kernels { Domain::Kernel } else { Domain::Copy };
                GAVE_UP.store(true, Relaxed);
                return recorder::note(Severity::Warning, domain, &text);
            }
            _ => std::thread::sleep(Duration::from_micros(200)),
        }
    }
}
