//! The ROCTx C API. A preloaded library comes first in the search for a symbol, so these
//! functions also stand in for those of AMD's libraries.

#![allow(non_snake_case, reason = "the names are those of the C API")]

mod c_string;
#[cfg(target_arch = "x86_64")]
mod handles;
mod levels;

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rocspec_record::{Domain, FORMAT_VERSION, Named, Record};

use self::c_string::bytes;
use self::levels::Levels;
use crate::{gpu, recorder, thread};

/// Tells our ROCTx libraries that the tool is loaded.
#[unsafe(no_mangle)]
static ROCSPEC_TOOL_LOG_FORMAT: u32 = FORMAT_VERSION;

static NEXT_RANGE: AtomicU64 = AtomicU64::new(1);
/// Until a start has been recorded, no stop can matter.
static ANY_START_RECORDED: AtomicBool = AtomicBool::new(false);

/// Leaves the ranges that are open at a `fork` to the parent's trace.
pub(crate) fn forget_open_ranges() {
    Levels::of_this_thread().forget();
    ANY_START_RECORDED.store(false, Ordering::Relaxed);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxMarkA(message: *const c_char) {
    if recorder::is_recording(Domain::Marker) {
        // SAFETY: the API asks for a C string.
        recorder::write_unordered(&Record::Mark { text: unsafe { bytes(message) } });
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxRangePushA(message: *const c_char) -> c_int {
    let recording = recorder::is_recording(Domain::Marker);
    let depth = Levels::of_this_thread().push(recording);
    if recording {
        recorder::write_range_edge(
            #[inline(always)]
            move || {
                // SAFETY: the API asks for a C string.
                Record::Push { text: unsafe { bytes(message) }, depth }
            },
        );
    }
    depth.cast_signed()
}

#[unsafe(no_mangle)]
extern "C" fn roctxRangePop() -> c_int {
    let Some((depth, recorded)) = Levels::of_this_thread().pop() else { return -1 };
    if recorded.unwrap_or_else(|| recorder::is_traced(Domain::Marker)) {
        recorder::write_range_edge(move || Record::Pop { depth });
    }
    depth.cast_signed()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxRangeStartA(message: *const c_char) -> u64 {
    let id = NEXT_RANGE.fetch_add(1, Ordering::Relaxed);
    if recorder::is_recording(Domain::Marker) {
        ANY_START_RECORDED.store(true, Ordering::Relaxed);
        // SAFETY: the API asks for a C string.
        recorder::write_unordered(&Record::Start { text: unsafe { bytes(message) }, id });
    }
    id
}

#[unsafe(no_mangle)]
extern "C" fn roctxRangeStop(id: u64) {
    let was_issued = (1..NEXT_RANGE.load(Ordering::Relaxed)).contains(&id);
    if was_issued && ANY_START_RECORDED.load(Ordering::Relaxed) {
        recorder::write(&Record::Stop { id });
    }
}

#[unsafe(no_mangle)]
extern "C" fn roctxProfilerPause(_thread: u64) -> c_int {
    recorder::set_paused(true);
    write_if_traced(&Record::Pause)
}

#[unsafe(no_mangle)]
extern "C" fn roctxProfilerResume(_thread: u64) -> c_int {
    recorder::set_paused(false);
    write_if_traced(&Record::Resume)
}

#[unsafe(no_mangle)]
extern "C" fn roctxGetThreadId(id: Option<&mut u64>) -> c_int {
    let Some(id) = id else { return -1 };
    *id = thread::id().into();
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameOsThread(name: *const c_char) -> c_int {
    // SAFETY: the API asks for a C string.
    write_name(Named::Thread, thread::id().into(), unsafe { bytes(name) })
}

/// An `hsa_agent_t` is a struct of one `u64`.
#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameHsaAgent(name: *const c_char, agent: Option<&u64>) -> c_int {
    let Some(&handle) = agent else { return -1 };
    // SAFETY: the API asks for a C string.
    write_name(Named::HsaAgent, handle, unsafe { bytes(name) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameHipDevice(name: *const c_char, device: c_int) -> c_int {
    let Some(index) = gpu::gpu_of_device(device.cast_unsigned()) else { return 0 };
    // SAFETY: the API asks for a C string.
    write_name(Named::HipDevice, index.into(), unsafe { bytes(name) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn roctxNameHipStream(name: *const c_char, stream: *const c_void) -> c_int {
    let number = gpu::stream_number(stream.addr() as u64);
    // SAFETY: the API asks for a C string.
    write_name(Named::HipStream, number, unsafe { bytes(name) })
}

/// Names serve every domain, so they are kept even if markers are not traced.
fn write_name(target: Named, id: u64, name: &[u8]) -> c_int {
    recorder::write(&Record::Name { target, id, name });
    0
}

/// Writes a record that a pause does not hide, and returns the API's code for success.
fn write_if_traced(record: &Record<'_>) -> c_int {
    if recorder::is_traced(Domain::Marker) {
        recorder::write(record);
    }
    0
}
