//! Makes the runtime a good neighbour to a GPU that shares its cores.
//!
//! The runtime loads this library as one of its tools, and so lets it wrap entries of its function
//! table. That reaches HIP and OpenMP alike, however they were loaded, and chains with a profiler.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use hsa_sys::{ApiTable, Executable, Family, Signal, Slot, Status, TableVersion, slot};

use super::{driver, ending};

/// `HSA_WAIT_STATE_BLOCKED`: sleep in the driver after a short spin.
const WAIT_BLOCKED: u32 = 0;

/// The runtime looks for this symbol in every loaded library.
#[unsafe(no_mangle)]
static HSA_AMD_TOOL_PRIORITY: u32 = 0;

/// What the table held before.
struct Wrapped {
    wait_relaxed: slot::SignalWaitRelaxed,
    wait_acquire: slot::SignalWaitAcquire,
    store: slot::SignalStore,
    freeze: slot::ExecutableFreeze,
}

/// A runtime that is shut down and started again resets its table to the same functions.
static WRAPPED: OnceLock<Wrapped> = OnceLock::new();

/// The table, while the runtime is up.
static TABLE: AtomicPtr<ApiTable> = AtomicPtr::new(ptr::null_mut());

#[unsafe(no_mangle)]
unsafe extern "C" fn OnLoad(table: *mut ApiTable, _: u64, _: u64, _: *const c_void) -> bool {
    // SAFETY: the runtime passes its table, and calls nothing through it meanwhile. With these major
    // versions the slots are where `hsa_sys` says.
    unsafe {
        let core = (*table).core;
        if (*table).version.major != ApiTable::MAJOR || (*core).major != Family::MAJOR {
            ending::refuse("this version of the HSA runtime is not supported");
        }
        let wrapped = Wrapped {
            wait_relaxed: replace(core.cast(), slot::SignalWaitRelaxed, wait_relaxed),
            wait_acquire: replace(core.cast(), slot::SignalWaitAcquire, wait_acquire),
            store: replace(core.cast(), slot::SignalStore, store),
            freeze: replace(core.cast(), slot::ExecutableFreeze, freeze),
        };
        WRAPPED.get_or_init(|| wrapped);
        super::checking::wrap(&*table);
    }
    TABLE.store(table, Ordering::Release);
    ending::watch_exit();
    true
}

#[unsafe(no_mangle)]
extern "C" fn OnUnload() {
    TABLE.store(ptr::null_mut(), Ordering::Release);
    super::checking::runtime_stopped();
}

/// Makes every call into the runtime a call to `instead`.
///
/// # Safety
/// The process has one thread.
pub unsafe fn divert_all_calls(instead: extern "C" fn() -> !) {
    // SAFETY: the runtime is up, and each table is a header followed by functions, of the size that it
    // states. A function that reads no argument and never returns can stand for any other.
    unsafe {
        let Some(root) = TABLE.load(Ordering::Acquire).as_ref() else { return };
        for table in [root.core, root.amd] {
            let slots =
                ((*table).bytes as usize - size_of::<TableVersion>()) / size_of_val(&instead);
            std::slice::from_raw_parts_mut(table.add(1).cast(), slots).fill(instead);
        }
    }
}

/// # Safety
/// `table` has `slot`, and nothing else uses it meanwhile.
pub unsafe fn replace<F>(table: *mut u8, slot: Slot<F>, with: F) -> F {
    // SAFETY: by the contract above.
    unsafe { table.add(slot.position().offset()).cast::<F>().replace(with) }
}

fn wrapped() -> &'static Wrapped {
    WRAPPED.wait()
}

fn wake_gpu() {
    if let Some(driver) = driver() {
        driver.wake();
    }
}

// HIP asks to spin while it waits, which would take a core from the interpreter.
unsafe extern "C" fn wait_relaxed(
    signal: Signal,
    condition: u32,
    value: i64,
    timeout: u64,
    _: u32,
) -> i64 {
    wake_gpu();
    // SAFETY: the call is passed on, with another valid wait state.
    unsafe { (wrapped().wait_relaxed)(signal, condition, value, timeout, WAIT_BLOCKED) }
}

unsafe extern "C" fn wait_acquire(
    signal: Signal,
    condition: u32,
    value: i64,
    timeout: u64,
    _: u32,
) -> i64 {
    wake_gpu();
    // SAFETY: the call is passed on, with another valid wait state.
    unsafe { (wrapped().wait_acquire)(signal, condition, value, timeout, WAIT_BLOCKED) }
}

/// This is how a doorbell is rung.
unsafe extern "C" fn store(signal: Signal, value: i64) {
    // SAFETY: the call is passed on as it came.
    unsafe { (wrapped().store)(signal, value) };
    wake_gpu();
}

unsafe extern "C" fn freeze(executable: Executable, options: *const c_char) -> Status {
    ending::watch_exit();
    // SAFETY: the call is passed on as it came.
    unsafe { (wrapped().freeze)(executable, options) }
}
