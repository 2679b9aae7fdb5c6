//! The log of this process. Counted dispatches run one at a time, so one lane serves all threads.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex};

use rocspec_hooks::lock;
use rocspec_record::{Domain, ProcessWriter, Record, Severity, boottime};

struct Journal {
    pid: u32,
    log: Mutex<Arc<ProcessWriter>>,
}

/// Never freed. A forked child abandons it, with any lock that a thread of the parent held.
static JOURNAL: AtomicPtr<Journal> = AtomicPtr::new(null_mut());

fn own(journal: *mut Journal) -> Option<&'static Journal> {
    // SAFETY: the pointer is null or comes from a box that is never freed.
    unsafe { journal.as_ref() }.filter(|journal| journal.pid == std::process::id())
}

/// Whether this process, and not just its parent, has written anything.
pub(crate) fn is_open() -> bool {
    own(JOURNAL.load(Ordering::Acquire)).is_some()
}

fn open() -> Option<&'static Journal> {
    let before = JOURNAL.load(Ordering::Acquire);
    own(before).or_else(|| {
        let log = Mutex::new(ProcessWriter::for_this_process(&crate::settings()?.folder));
        let made = Box::into_raw(Box::new(Journal { pid: std::process::id(), log }));
        // The loser of a race has written nothing yet.
        let swap = JOURNAL.compare_exchange(before, made, Ordering::AcqRel, Ordering::Acquire);
        own(swap.map_or_else(|winner| winner, |_| made))
    })
}

/// Once this returns, the record survives any end of the process.
pub(crate) fn write(record: &Record<'_>) {
    if let Some(journal) = open() {
        // The time is taken under the lock, which keeps the lane in order.
        let log = lock(&journal.log);
        log.writer(thread()).write(boottime(), record);
    }
}

/// Tells the user why values are missing.
pub(crate) fn note(text: &str) {
    let (severity, domain) = (Severity::Missing, Domain::Counter);
    write(&Record::Note { severity, domain, text: text.as_bytes() });
}

pub(crate) fn thread() -> u32 {
    // SAFETY: the call has no arguments and cannot fail.
    unsafe { libc::gettid() }.cast_unsigned()
}
