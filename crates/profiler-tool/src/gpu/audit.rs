//! Notices at exit that a runtime went around the hooks, which would otherwise pass for a program
//! that did not use the GPU.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hsa_sys::{info, slot};
use rocspec_record::{Domain, Severity};

use super::loaded::{self, Library};
use super::{ALL_DOMAINS, note_each, session};
use crate::recorder;

/// Something that the tool has seen happen in this process.
pub struct Seen(AtomicBool);

impl Seen {
    pub fn set(&self) {
        self.0.store(true, Relaxed);
    }

    fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// The runtime called `OnLoad`.
pub static ON_LOAD: Seen = Seen(AtomicBool::new(false));
/// HIP was asked to launch a kernel.
pub static LAUNCH: Seen = Seen(AtomicBool::new(false));
/// A queue was intercepted.
pub static QUEUE: Seen = Seen(AtomicBool::new(false));

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = audit;

extern "C" fn audit() {
    if session::is_forked() || !ALL_DOMAINS.into_iter().any(recorder::is_traced) {
        return;
    }
    if !ON_LOAD.get() && runtime_is_running() == Some(true) {
        let text =
            "the HSA runtime started without the tool: another profiler may have taken its place";
        note_each(&ALL_DOMAINS, Severity::Missing, text);
    }
    if LAUNCH.get() && !QUEUE.get() {
        let text = "HIP was asked to launch kernels, but made no queue that could be traced";
        note_each(&[Domain::Kernel], Severity::Missing, text);
    }
}

fn runtime_is_running() -> Option<bool> {
    let library = Library::open(&loaded::find("libhsa-runtime64")?)?;
    let mut rate = 0_u64;
    // SAFETY: this is the function's type and the attribute's. A runtime that has not been started
    // answers with an error.
    unsafe {
        let get_info: slot::SystemGetInfo = library.function(c"hsa_system_get_info")?;
        Some(get_info(info::SYSTEM_TICKS_PER_SECOND.0, (&raw mut rate).cast()).is_ok())
    }
}
