//! What the rest of the tool records through. Every function may be called on any thread.

use std::cell::Cell;
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rocspec_record::{Domain, Record, Settings, Severity, boottime};

use crate::{process, thread};

static SETTINGS: OnceLock<Option<Settings>> = OnceLock::new();
static PAUSED: AtomicBool = AtomicBool::new(false);
static NEXT_CORRELATION: AtomicU64 = AtomicU64::new(1);

/// The tool's settings, if it was given any. Read on first use, as the constructor of another
/// library may record before ours has run.
#[inline]
pub(crate) fn settings() -> Option<&'static Settings> {
    SETTINGS.get_or_init(read_settings).as_ref()
}

fn read_settings() -> Option<Settings> {
    let settings = Settings::from_environment().unwrap_or_else(|error| {
        // If standard error is closed, there is nobody to tell.
        let _ = writeln!(std::io::stderr(), "rocspec: {error}; nothing is recorded");
        None
    })?;
    PAUSED.store(settings.start_paused, Ordering::Relaxed);
    Some(settings)
}

/// Whether `domain` was asked for, paused or not. This decides which hooks are installed.
#[inline]
pub(crate) fn is_traced(domain: Domain) -> bool {
    settings().is_some_and(|settings| settings.domains.contains(domain))
}

/// Whether work of `domain` that begins now belongs in the trace. If so, its end does too.
#[inline]
pub(crate) fn is_recording(domain: Domain) -> bool {
    is_traced(domain) && !PAUSED.load(Ordering::Relaxed)
}

/// Pauses or resumes every thread and domain. Calls do not nest.
pub(crate) fn set_paused(paused: bool) {
    // Reading the settings later would undo this call.
    settings();
    PAUSED.store(paused, Ordering::SeqCst);
}

/// A new correlation id, from 1.
pub(crate) fn next_correlation() -> u64 {
    NEXT_CORRELATION.fetch_add(1, Ordering::Relaxed)
}

thread_local! {
    static CAUSE: Cell<u64> = const { Cell::new(0) };
}

/// The correlation id of the HIP call or OpenMP region that this thread is in, or 0.
pub(crate) fn cause() -> u64 {
    CAUSE.get()
}

/// Gives `correlation` to the kernels, copies and allocations of this thread from now on. Returns
/// the id that they got until now, for the caller to put back.
pub(crate) fn replace_cause(correlation: u64) -> u64 {
    CAUSE.replace(correlation)
}

/// Nanoseconds of `CLOCK_BOOTTIME`, by the clock that stamps the records.
pub(crate) fn now() -> u64 {
    thread::with_recording(|recording| recording.clock.now_ordered()).unwrap_or_else(boottime)
}

/// The calling thread's id, without a system call once the thread has recorded.
pub(crate) fn thread_id() -> u32 {
    thread::with_recording(|recording| recording.thread).unwrap_or_else(thread::id)
}

/// Writes `record`, stamped with the calling thread and the present, whether paused or not.
pub(crate) fn write(record: &Record<'_>) {
    thread::with_recording(|recording| {
        recording.writer.write(recording.clock.now_ordered(), record)
    })
    .unwrap_or_else(process::count_lost);
}

/// Like [`write`], but cheaper, for a record that no record of another thread refers to.
pub(crate) fn write_unordered(record: &Record<'_>) {
    thread::with_recording(|recording| recording.writer.write(recording.clock.now(), record))
        .unwrap_or_else(process::count_lost);
}

/// [`write_unordered`] for a push or a pop, with the common case inlined. The record is made by a
/// closure so that it stays in registers in that case.
#[inline(always)]
pub(crate) fn write_range_edge<'a>(record: impl Fn() -> Record<'a> + Copy) {
    #[cold]
    #[inline(never)]
    fn otherwise<'a>(record: impl Fn() -> Record<'a>) {
        write_unordered(&record());
    }
    let stored = thread::with_begun_recording(
        #[inline(always)]
        move |recording| match recording.clock.try_now() {
            Some(time) => recording.writer.try_write_short(time, &record()),
            None => false,
        },
    );
    if stored != Some(true) {
        otherwise(record);
    }
}

/// Tells the reader of the trace what is wrong with `domain`.
pub(crate) fn note(severity: Severity, domain: Domain, text: &str) {
    write(&Record::Note { severity, domain, text: text.as_bytes() });
}
