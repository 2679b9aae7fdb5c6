//! ROCTx's pause and resume. As in rocprofv3, they hold for all threads and do not nest.
//!
//! Linked calls bind straight to this library. Those that reach AMD's ROCTx through a handle come
//! back as callbacks of the sdk.

use std::ffi::c_int;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

static PAUSED: LazyLock<AtomicBool> =
    LazyLock::new(|| crate::settings().is_some_and(|settings| settings.start_paused).into());

pub(crate) fn is_paused() -> bool {
    PAUSED.load(Ordering::Relaxed)
}

pub(crate) fn set(paused: bool) {
    PAUSED.store(paused, Ordering::Relaxed);
}

#[unsafe(export_name = "roctxProfilerPause")]
extern "C" fn pause(_thread: u64) -> c_int {
    set(true);
    0
}

#[unsafe(export_name = "roctxProfilerResume")]
extern "C" fn resume(_thread: u64) -> c_int {
    set(false);
    0
}
