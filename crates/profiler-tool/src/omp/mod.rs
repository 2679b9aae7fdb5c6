//! OpenMP, through its tool interface, OMPT.
//!
//! The runtime looks for [`ompt_start_tool`] among the process's symbols before it tries
//! `OMP_TOOL_LIBRARIES`, so a preloaded library needs no variable. There is room for one tool: unless
//! OpenMP is traced, the place goes to whoever would have had it.

mod audit;
mod host;
mod kinds;
mod scopes;
mod target;

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};

use rocspec_record::{Domain, OmpCallback, Severity};

use crate::recorder;

/// An `ompt_data_t`: a word that the runtime keeps for the tool with each region and task.
type Data<'a> = Option<&'a AtomicU64>;
/// An argument that is not looked at.
type Unused = *const c_void;

type StartTool = unsafe extern "C" fn(c_uint, *const c_char) -> *mut Tool;
type Lookup = unsafe extern "C" fn(*const c_char) -> Option<SetCallback>;
type SetCallback = unsafe extern "C" fn(OmpCallback, *const ()) -> c_int;

/// An `ompt_start_tool_result_t`.
#[repr(C)]
struct Tool {
    initialize: unsafe extern "C" fn(Lookup, c_int, Unused) -> c_int,
    finalize: extern "C" fn(Unused),
    data: AtomicU64,
}

static TOOL: Tool = Tool { initialize, finalize, data: AtomicU64::new(0) };

#[unsafe(no_mangle)]
unsafe extern "C" fn ompt_start_tool(version: c_uint, runtime: *const c_char) -> *mut Tool {
    if recorder::is_traced(Domain::Omp) {
        audit::STARTED.store(true, Ordering::Relaxed);
        return (&raw const TOOL).cast_mut();
    }
    // SAFETY: the standard gives the symbol this type, and the call is passed on as it came.
    unsafe {
        let next = libc::dlsym(libc::RTLD_NEXT, c"ompt_start_tool".as_ptr());
        let next = mem::transmute::<*mut c_void, Option<StartTool>>(next);
        next.map_or(std::ptr::null_mut(), |next| next(version, runtime))
    }
}

unsafe extern "C" fn initialize(lookup: Lookup, _host: c_int, _: Unused) -> c_int {
    /// `ompt_set_sometimes`. Lower answers mean that the callback never comes.
    const SOMETIMES: c_int = 3;

    // SAFETY: the runtime's lookup answers this name with a `SetCallback`, or with null.
    let set = unsafe { lookup(c"ompt_set_callback".as_ptr()) };
    let is_refused = |callback: &OmpCallback| {
        // SAFETY: each handler takes the leading arguments of its callback.
        set.is_none_or(|set| unsafe { set(*callback, handler(*callback)) } < SOMETIMES)
    };
    let refused: Vec<_> =
        OmpCallback::ALL.iter().copied().filter(is_refused).map(OmpCallback::name).collect();
    if !refused.is_empty() {
        let text = format!("this OpenMP runtime does not report {}", refused.join(", "));
        recorder::note(Severity::Warning, Domain::Omp, &text);
    }
    1
}

extern "C" fn finalize(_: Unused) {}

/// The C calling convention lets a handler leave out the last arguments.
fn handler(callback: OmpCallback) -> *const () {
    use OmpCallback as C;

    macro_rules! plain {
        ($callback:expr) => {{
            extern "C" fn handler() {
                scopes::instant($callback, &[]);
            }
            handler as _
        }};
    }
    macro_rules! mutex {
        ($callback:expr) => {{
            extern "C" fn handler(kind: c_int) {
                scopes::instant($callback, &[("kind", kinds::mutex(kind))]);
            }
            handler as _
        }};
    }
    macro_rules! synchronisation {
        ($callback:expr) => {{
            extern "C" fn handler(kind: c_int, endpoint: scopes::Endpoint) {
                scopes::edge($callback, endpoint, &[("kind", kinds::sync_region(kind))]);
            }
            handler as _
        }};
    }

    match callback {
        C::ThreadBegin => host::thread_begin as _,
        C::ThreadEnd => host::thread_end as _,
        C::ParallelBegin => host::parallel_begin as _,
        C::ParallelEnd => host::parallel_end as _,
        C::ImplicitTask => host::implicit_task as _,
        C::TaskCreate => host::task_create as _,
        C::TaskSchedule => host::task_schedule as _,
        C::Work => host::work as _,
        C::Masked => host::masked as _,
        C::SyncRegion => synchronisation!(C::SyncRegion),
        C::SyncRegionWait => synchronisation!(C::SyncRegionWait),
        C::Reduction => synchronisation!(C::Reduction),
        C::LockInit => mutex!(C::LockInit),
        C::LockDestroy => mutex!(C::LockDestroy),
        C::MutexAcquire => mutex!(C::MutexAcquire),
        C::MutexAcquired => mutex!(C::MutexAcquired),
        C::MutexReleased => mutex!(C::MutexReleased),
        C::NestLock => plain!(C::NestLock),
        C::Dependences => plain!(C::Dependences),
        C::TaskDependence => plain!(C::TaskDependence),
        C::Dispatch => plain!(C::Dispatch),
        C::Flush => plain!(C::Flush),
        C::Cancel => plain!(C::Cancel),
        C::Error => plain!(C::Error),
        C::DeviceInitialize => target::device_initialize as _,
        C::DeviceLoad => target::device_load as _,
        C::DeviceFinalize => target::device_finalize as _,
        C::Target => target::region as _,
        C::TargetDataOp => target::data_operation as _,
        C::TargetSubmit => target::submit as _,
    }
}
