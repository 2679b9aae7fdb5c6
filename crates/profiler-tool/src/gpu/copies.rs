//! Follows asynchronous copies.
//!
//! A copy engine has no packet that could complete a second signal. So a traced copy completes a
//! signal of ours, and the runtime's thread records its end and then completes the workload's.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use hsa_sys::{Agent, Dim3, PitchedPointer, Signal, Span, Status};
use rocspec_record::Domain;

use super::journal::{self, Gap, Origin, Work};
use super::session::{self, Session};
use super::signals::Lease;

/// A copy as its caller describes it: each end is an address and the agent that was named for it.
struct Request {
    to: (*const c_void, Agent),
    from: (*const c_void, Agent),
    bytes: u64,
    done: Signal,
}

struct Running {
    session: &'static Session,
    work: Work,
    lease: Arc<Lease>,
    theirs: Signal,
}

impl Request {
    /// Starts the copy through `start`, which takes the signal to complete.
    fn trace(self, start: impl FnOnce(Signal) -> Status) -> Status {
        // The runtime completes no signal for an empty copy, and refuses a copy without one.
        let Some(session) =
            session::active().filter(|_| self.bytes > 0 && self.done != Signal::NONE)
        else {
            return start(self.done);
        };
        let Some(origin) = Origin::here(Domain::Copy) else {
            session.stand_ins.set(self.done, None);
            return start(self.done);
        };
        let runtime = &session.runtime;
        let owners = [self.from, self.to]
            .map(|(address, agent)| session.agents.owner(runtime, address, agent));
        let internal = [self.from.0, self.to.0].map(|end| session.symbols.is_runtime_variable(end));
        let lease = session.copy_signals.lend(runtime).map(Arc::new);

        session.stand_ins.set(self.done, lease.clone());
        let status = start(lease.as_ref().map_or(self.done, |lease| lease.signal));
        if !status.is_ok() {
            session.stand_ins.set(self.done, None);
            return status;
        }
        let work = journal::copy(origin, owners, self.bytes, internal.contains(&true));
        match lease {
            Some(lease) => Running { session, work, lease, theirs: self.done }.watch(),
            None => Gap::CopyTime.note(),
        }
        status
    }
}

impl Running {
    fn watch(self) {
        unsafe extern "C" fn finished(_: i64, running: *mut c_void) -> bool {
            // SAFETY: this is the box below, and answering false makes this the only call.
            unsafe { Box::from_raw(running.cast::<Running>()) }.finish();
            false
        }
        let (runtime, signal) = (&self.session.runtime, self.lease.signal);
        self.session.running_copies.fetch_add(1, Relaxed);
        let running = Box::into_raw(Box::new(self)).cast();
        // SAFETY: the signal is ours, and `finished` is called once: by the runtime or else here.
        unsafe {
            if !(runtime.signal_async_handler)(signal, Signal::LESS_THAN, 1, finished, running)
                .is_ok()
            {
                // Nobody else would ever complete the workload's signal.
                while (runtime.signal_wait_acquire)(signal, Signal::LESS_THAN, 1, u64::MAX, 0) >= 1
                {
                }
                finished(0, running);
            }
        }
    }

    fn finish(self) {
        let Self { session, work, lease, theirs } = self;
        let mut span = Span::default();
        // SAFETY: the signal is ours, and `span` is writable.
        if unsafe { (session.runtime.get_copy_time)(lease.signal, &mut span) }.is_ok() {
            work.done(session.clock.nanoseconds(span));
        } else {
            Gap::CopyTime.note();
        }
        // SAFETY: the workload keeps its signal until its copy has completed it, which is now.
        unsafe { (session.runtime.signal_subtract)(theirs, 1) };
        session.running_copies.fetch_sub(1, Release);
    }
}

pub unsafe extern "C" fn linear(
    to: *mut c_void,
    to_agent: Agent,
    from: *const c_void,
    from_agent: Agent,
    bytes: usize,
    count: u32,
    after: *const Signal,
    done: Signal,
) -> Status {
    let copy = session::runtime().async_copy;
    Request { to: (to, to_agent), from: (from, from_agent), bytes: bytes as u64, done }
        // SAFETY: the caller's arguments, with at most one live signal in place of another.
        .trace(|done| unsafe { copy(to, to_agent, from, from_agent, bytes, count, after, done) })
}

pub unsafe extern "C" fn on_engine(
    to: *mut c_void,
    to_agent: Agent,
    from: *const c_void,
    from_agent: Agent,
    bytes: usize,
    count: u32,
    after: *const Signal,
    done: Signal,
    engine: u32,
    force: bool,
) -> Status {
    let copy = session::runtime().async_copy_on_engine;
    Request { to: (to, to_agent), from: (from, from_agent), bytes: bytes as u64, done }
        // SAFETY: the caller's arguments, with at most one live signal in place of another.
        .trace(|done| unsafe {
            copy(to, to_agent, from, from_agent, bytes, count, after, done, engine, force)
        })
}

pub unsafe extern "C" fn rectangle(
    to: *const PitchedPointer,
    to_offset: *const Dim3,
    from: *const PitchedPointer,
    from_offset: *const Dim3,
    range: *const Dim3,
    agent: Agent,
    direction: u32,
    count: u32,
    after: *const Signal,
    done: Signal,
) -> Status {
    let session = session::current();
    let copy = session.runtime.async_copy_rect;
    // SAFETY: the caller's arguments, with at most one live signal in place of another.
    let start = |done| unsafe {
        copy(to, to_offset, from, from_offset, range, agent, direction, count, after, done)
    };
    // SAFETY: the caller passes pointers that are readable, or null for the runtime to refuse.
    let (Some(to), Some(from), Some(range)) =
        (unsafe { (to.as_ref(), from.as_ref(), range.as_ref()) })
    else {
        return start(done);
    };
    let named = |bit| if direction & bit == 0 { session.agents.any_host() } else { agent };
    let request = Request {
        to: (to.base, named(hsa_sys::COPY_TO_DEVICE)),
        from: (from.base, named(hsa_sys::COPY_FROM_DEVICE)),
        bytes: range.iter().fold(1, |bytes: u64, &side| bytes.saturating_mul(side.into())),
        done,
    };
    request.trace(start)
}

/// The layout of a batch is not known, so it passes untraced and the trace says so.
pub unsafe extern "C" fn batch(
    copies: *const c_void,
    copy_count: u32,
    count: u32,
    after: *const Signal,
) -> Status {
    let Some(copy) = session::runtime().async_copy_batch else { return Status::ERROR };
    if Origin::here(Domain::Copy).is_some() {
        Gap::BatchCopy.note();
    }
    // SAFETY: the caller's arguments.
    unsafe { copy(copies, copy_count, count, after) }
}

/// Keeps copies timed when the workload turns that off.
pub unsafe extern "C" fn keep_profiling(_: bool) -> Status {
    // SAFETY: the call has no preconditions.
    unsafe { (session::runtime().copy_profiling_enable)(true) }
}
