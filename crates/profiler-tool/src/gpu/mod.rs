//! The hooks into the GPU runtimes.
//!
//! The HSA runtime finds the tool by [`HSA_AMD_TOOL_PRIORITY`] and hands [`OnLoad`] the tables
//! through which all of its calls pass. Those calls, kernels, copies and allocations are followed
//! there, whoever makes them.
//!
//! [`hip`] follows HIP's calls, and tells each launch which call it belongs to.
//!
//! A runtime that is not understood is left untouched, and a note in the log says what is missing.

#![allow(non_snake_case, reason = "the runtime looks the entry points up by these names")]

mod agents;
mod allocations;
mod audit;
mod calls;
mod completion;
mod copies;
pub(crate) mod counting;
mod dispatch;
mod hip;
mod journal;
pub(crate) mod loaded;
mod queues;
mod runtime;
mod session;
mod signals;
mod symbols;
#[cfg(test)]
mod tests;

use std::ffi::c_char;

use hsa_sys::{ApiTable, slot};
use rocspec_hooks::{Tables, Unsupported};
use rocspec_record::{Domain, Domains, Severity};

use self::runtime::Runtime;
use crate::recorder;

pub(crate) use self::hip::{gpu_of_device, stream_number};

/// What is followed through the runtime's tables.
const TABLE_DOMAINS: [Domain; 4] = [Domain::Kernel, Domain::Copy, Domain::Allocation, Domain::Hsa];
const ALL_DOMAINS: [Domain; 6] = [
    Domain::Kernel,
    Domain::Copy,
    Domain::Allocation,
    Domain::Hsa,
    Domain::Hip,
    Domain::HipCompiler,
];

/// Marks this library as a tool.
#[unsafe(no_mangle)]
static HSA_AMD_TOOL_PRIORITY: u32 = 0;

/// Called as the runtime starts, which may be again after it has shut down.
#[unsafe(no_mangle)]
unsafe extern "C" fn OnLoad(root: *mut ApiTable, _: u64, _: u64, _: *const *const c_char) -> bool {
    audit::ON_LOAD.set();
    let wanted = recorder::settings().map(|settings| settings.domains).unwrap_or_default();
    // SAFETY: the runtime passes its own tables, and lets no call through before it has started.
    if let Err(reason) = unsafe { install(root, wanted) } {
        let text = format!("this HSA runtime cannot be traced: {reason}");
        note_each(&TABLE_DOMAINS, Severity::Missing, &text);
    }
    if ALL_DOMAINS.into_iter().any(recorder::is_traced) {
        hip::attach();
    }
    true
}

/// Called as the runtime shuts down, while it still answers.
#[unsafe(no_mangle)]
extern "C" fn OnUnload() {
    completion::drain();
    session::end();
}

/// Hooks what it takes to follow the `wanted` domains, or on failure nothing.
///
/// # Safety
/// As for [`Tables::open`].
unsafe fn install(root: *mut ApiTable, wanted: Domains) -> Result<(), Unsupported> {
    let (kernels, copies) = (wanted.contains(Domain::Kernel), wanted.contains(Domain::Copy));
    // SAFETY: the caller's promise.
    let mut tables = unsafe { Tables::open(root) }?;
    let session = session::begin(Runtime::read(&tables)?);
    if kernels || copies {
        tables.replace(slot::ExecutableFreeze, symbols::freeze);
        tables.replace(slot::SignalDestroy, signals::destroy);
    }
    if kernels {
        tables.replace(slot::QueueCreate, queues::create);
        tables.replace(slot::QueueCreateMany, queues::create_many);
        tables.replace(slot::CountedQueueAcquire, queues::acquire_counted);
        tables.replace(slot::QueueDestroy, queues::destroy);
        tables.replace(slot::SetProfilerEnabled, queues::keep_profiling);
        tables.replace(slot::AddWriteIndexAcqRel, queues::add_write_index_acq_rel);
        tables.replace(slot::AddWriteIndexAcquire, queues::add_write_index_acquire);
        tables.replace(slot::AddWriteIndexRelaxed, queues::add_write_index_relaxed);
        tables.replace(slot::AddWriteIndexRelease, queues::add_write_index_release);
        tables.replace(slot::SignalWaitAcquire, completion::signal_wait_acquire);
        tables.replace(slot::SignalWaitRelaxed, completion::signal_wait_relaxed);
        tables.replace(slot::GetDispatchTime, signals::get_dispatch_time);
    }
    if copies {
        tables.replace(slot::AsyncCopy, copies::linear);
        tables.replace(slot::AsyncCopyOnEngine, copies::on_engine);
        tables.replace(slot::AsyncCopyRect, copies::rectangle);
        tables.replace(slot::AsyncCopyBatch, copies::batch);
        tables.replace(slot::CopyProfilingEnable, copies::keep_profiling);
        tables.replace(slot::GetCopyTime, signals::get_copy_time);
        // SAFETY: the call has no preconditions.
        unsafe { (session.runtime.copy_profiling_enable)(true) };
    }
    if wanted.contains(Domain::Allocation) {
        allocations::hook(&mut tables);
    }
    if wanted.contains(Domain::Hsa) {
        calls::wrap(&mut tables);
    }
    Ok(())
}

/// Writes a note for each of `domains` that is traced.
fn note_each(domains: &[Domain], severity: Severity, text: &str) {
    for &domain in domains.iter().filter(|&&domain| recorder::is_traced(domain)) {
        recorder::note(severity, domain, text);
    }
}
