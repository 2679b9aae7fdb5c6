//! The tool's own completion signals: pooled, because making one costs more than a launch, and
//! standing in for the workload's wherever the workload asks when its work ran.

use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};

use hsa_sys::{Agent, Signal, SignalBlock, Span, Status};
use rocspec_hooks::lock;
use rustc_hash::FxHashMap;

use super::runtime::Runtime;
use super::session;

/// Idle signals of one sort. They are never destroyed: the runtime frees them all as it shuts down.
pub struct Pool {
    attributes: u64,
    idle: Mutex<Vec<Signal>>,
}

impl Pool {
    /// Signals that can only be polled. They cost the device no interrupt and the driver no event.
    pub fn polled() -> Self {
        Self { attributes: Signal::GPU_ONLY, idle: Mutex::default() }
    }

    /// Signals that can wake the runtime's thread.
    pub fn interrupting() -> Self {
        Self { attributes: 0, idle: Mutex::default() }
    }

    /// A signal with the value 1, unless the runtime can make no more.
    pub fn lend(&'static self, runtime: &Runtime) -> Option<Lease> {
        let idle = lock(&self.idle).pop();
        let signal = idle.or_else(|| {
            let mut signal = Signal::NONE;
            let consumers = std::ptr::null();
            // SAFETY: no consumers are named, and `signal` is writable.
            let status =
                unsafe { (runtime.signal_create)(1, 0, consumers, self.attributes, &mut signal) };
            status.is_ok().then_some(signal)
        })?;
        let lease = Lease { signal, pool: self };
        lease.block().value.store(1, Release);
        Some(lease)
    }
}

/// A signal that goes back to its pool when dropped, which must not be while a device holds it.
pub struct Lease {
    pub signal: Signal,
    pool: &'static Pool,
}

impl Lease {
    /// Whether its work has finished.
    pub fn is_done(&self) -> bool {
        self.block().value.load(Acquire) < 1
    }

    fn block(&self) -> &SignalBlock {
        // SAFETY: a handle is the address of its block, and ours are never destroyed.
        unsafe { &*(self.signal.0 as *const SignalBlock) }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        lock(&self.pool.idle).push(self.signal);
    }
}

/// For each signal of the workload whose latest work completed one of ours instead, that one.
/// The device wrote the times there, and `hipEventElapsedTime` needs them.
#[derive(Default)]
pub struct StandIns(Mutex<FxHashMap<Signal, Arc<Lease>>>);

impl StandIns {
    /// Notes that `theirs` is being used anew, with or without a stand-in.
    pub fn set(&self, theirs: Signal, ours: Option<Arc<Lease>>) {
        if theirs != Signal::NONE {
            match ours {
                Some(ours) => lock(&self.0).insert(theirs, ours),
                None => lock(&self.0).remove(&theirs),
            };
        }
    }
}

/// Calls `ask` with the signal that holds the times of the latest work of `theirs`.
fn with_times(theirs: Signal, ask: impl FnOnce(Signal) -> Status) -> Status {
    let ours =
        session::active().and_then(|session| lock(&session.stand_ins.0).get(&theirs).cloned());
    ask(ours.as_ref().map_or(theirs, |ours| ours.signal))
}

pub unsafe extern "C" fn get_dispatch_time(
    agent: Agent,
    signal: Signal,
    span: *mut Span,
) -> Status {
    // SAFETY: the caller's arguments, with at most one live signal in place of another.
    with_times(signal, |signal| unsafe {
        (session::runtime().get_dispatch_time)(agent, signal, span)
    })
}

pub unsafe extern "C" fn get_copy_time(signal: Signal, span: *mut Span) -> Status {
    // SAFETY: the caller's arguments, with at most one live signal in place of another.
    with_times(signal, |signal| unsafe { (session::runtime().get_copy_time)(signal, span) })
}

pub unsafe extern "C" fn destroy(signal: Signal) -> Status {
    if let Some(session) = session::active() {
        session.stand_ins.set(signal, None);
    }
    // SAFETY: the caller's argument.
    unsafe { (session::runtime().signal_destroy)(signal) }
}
