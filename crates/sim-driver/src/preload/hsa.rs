//! Makes the runtime a good neighbour to a GPU that shares its cores.
//!
//! The runtime loads this library as one of its tools, and so lets it wrap entries of its function
//! table. That reaches HIP and OpenMP alike, however they were loaded, and chains with a profiler.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use hsa_sys::{ApiTable, Executable, Family, Signal, Status, slot};
use rocspec_hooks::{Tables, Unsupported};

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
    // SAFETY: the runtime passes its tables, and calls nothing through them meanwhile.
    if let Err(reason) = unsafe { Tables::open(table) }.and_then(wrap) {
        ending::refuse(format_args!("this version of the HSA runtime is not supported: {reason}"));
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
    // SAFETY: the table is null or that of a runtime that is up, and no other thread can use it.
    if let Ok(mut tables) = unsafe { Tables::open(TABLE.load(Ordering::Acquire)) } {
        tables.divert(Family::Core, instead);
        tables.divert(Family::Amd, instead);
    }
}

fn wrap(mut tables: Tables) -> Result<(), Unsupported> {
    let wrapped = Wrapped {
        wait_relaxed: tables.wrap(slot::SignalWaitRelaxed, wait::<false>)?,
        wait_acquire: tables.wrap(slot::SignalWaitAcquire, wait::<true>)?,
        store: tables.wrap(slot::SignalStore, store)?,
        freeze: tables.wrap(slot::ExecutableFreeze, freeze)?,
    };
    WRAPPED.get_or_init(|| wrapped);
    super::checking::wrap(&mut tables)
}

fn wrapped() -> &'static Wrapped {
    WRAPPED.wait()
}

fn wake_gpu() {
    if let Some(driver) = driver() {
        driver.wake();
    }
}

/// HIP asks to spin while it waits, which would take a core from the interpreter.
unsafe extern "C" fn wait<const ACQUIRE: bool>(
    signal: Signal,
    condition: u32,
    value: i64,
    timeout: u64,
    _: u32,
) -> i64 {
    wake_gpu();
    let wait = if ACQUIRE { wrapped().wait_acquire } else { wrapped().wait_relaxed };
    // SAFETY: the call is passed on, with another valid wait state.
    unsafe { wait(signal, condition, value, timeout, WAIT_BLOCKED) }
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
