//! The recording state of the process, and what happens to it at load, `fork` and exit.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, Ordering};

use rocspec_record::{Clock, ProcessWriter, Record};

use crate::{markers, recorder, thread};

pub(crate) struct State {
    pub(crate) log: Arc<ProcessWriter>,
    pub(crate) clock: Clock,
}

/// Never freed. A forked child abandons it, with any lock that a thread of the parent held.
static STATE: AtomicPtr<State> = AtomicPtr::new(ptr::null_mut());

fn existing() -> Option<&'static State> {
    // SAFETY: the pointer is null or comes from a box that is never freed.
    unsafe { STATE.load(Ordering::Acquire).as_ref() }
}

/// The state, made on first use; `None` if the tool has no settings.
pub(crate) fn state() -> Option<&'static State> {
    existing().or_else(|| {
        let folder = &recorder::settings()?.folder;
        let log = ProcessWriter::for_this_process(folder);
        let made = Box::into_raw(Box::new(State { log, clock: Clock::calibrate() }));
        let null = ptr::null_mut();
        if STATE.compare_exchange(null, made, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread was first, so this box was never shared.
            drop(unsafe { Box::from_raw(made) });
        }
        existing()
    })
}

/// Counts a record that its thread could not write.
#[cold]
pub(crate) fn count_lost() {
    if let Some(state) = existing() {
        state.log.count_lost();
    }
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

#[used]
#[unsafe(link_section = ".fini_array")]
static ON_EXIT: extern "C" fn() = on_exit;

extern "C" fn on_load() {
    // Now, before the workload can change its environment.
    recorder::settings();
    crate::gpu::counting::read_settings();
    // SAFETY: the handler is a function of this library, which stays loaded.
    unsafe { libc::pthread_atfork(None, None, Some(in_forked_child)) };
}

extern "C" fn in_forked_child() {
    STATE.store(ptr::null_mut(), Ordering::Release);
    thread::abandon_recording();
    markers::forget_open_ranges();
}

extern "C" fn on_exit() {
    if existing().is_some_and(|state| state.log.has_recorded()) {
        recorder::write(&Record::Exit);
    }
}
