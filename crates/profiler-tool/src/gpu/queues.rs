//! Puts an intercept queue in place of each queue that the workload creates.

use std::ffi::{c_int, c_void};
use std::sync::{Arc, PoisonError, RwLock};

use hsa_sys::{Agent, Packet, Queue, QueueDescriptor, QueueErrorHandler, Status};

use super::audit;
use super::dispatch::{self, TracedQueue};
use super::journal::Gap;
use super::session::{self, Session};

/// The queues that are being traced.
#[derive(Default)]
pub struct Queues(RwLock<Vec<(usize, Arc<TracedQueue>)>>);

impl Queues {
    /// Records the end of every kernel that has finished, and counts those that have not.
    pub fn collect(&self, session: &Session) -> usize {
        let queues = self.0.read().unwrap_or_else(PoisonError::into_inner);
        queues.iter().map(|(_, queue)| queue.collect(session)).sum()
    }

    /// Stops tracing every queue.
    pub fn retire_all(&self, session: &Session) {
        self.change(|queues| {
            for (_, queue) in queues.drain(..) {
                queue.retire(session);
                // It is still the data of a handler.
                std::mem::forget(queue);
            }
        });
    }

    /// The number of a queue in the log.
    pub fn number(&self, queue: *const Queue) -> Option<u64> {
        self.find(queue).map(|traced| traced.number)
    }

    fn find(&self, queue: *const Queue) -> Option<Arc<TracedQueue>> {
        let queues = self.0.read().unwrap_or_else(PoisonError::into_inner);
        queues.iter().find(|(key, _)| *key == queue as usize).map(|(_, found)| found.clone())
    }

    fn change(&self, change: impl FnOnce(&mut Vec<(usize, Arc<TracedQueue>)>)) {
        change(&mut self.0.write().unwrap_or_else(PoisonError::into_inner));
    }
}

/// Creates a traced queue, or leaves nothing behind.
///
/// # Safety
/// The request's pointers are as `hsa_amd_queue_create` requires.
unsafe fn intercept(agent: Agent, request: &QueueDescriptor, lds: u32) -> Option<*mut Queue> {
    let session = session::active()?;
    let runtime = &session.runtime;
    let node = session.agents.get(agent).filter(|device| device.is_gpu)?.node;
    let &QueueDescriptor { kind, on_error, data, scratch, .. } = request;
    let packets = request.ring_bytes / size_of::<Packet>() as u32;
    let mut queue = std::ptr::null_mut();
    // SAFETY: the caller's request. The handler's data stays in the list for as long as the queue
    // exists, and no packet can come before this function returns.
    unsafe {
        let create = runtime.intercept_create;
        if !create(agent, packets, kind, on_error, data, scratch, lds, &mut queue).is_ok() {
            return None;
        }
        let traced = Arc::new(TracedQueue::new(agent, node));
        let data = Arc::as_ptr(&traced).cast_mut().cast();
        if !(runtime.set_profiler_enabled)(queue, 1).is_ok()
            || !(runtime.intercept_register)(queue, dispatch::rewrite, data).is_ok()
        {
            (runtime.queue_destroy)(queue);
            return None;
        }
        session.queues.change(|queues| queues.push((queue as usize, traced)));
    }
    audit::QUEUE.set();
    Some(queue)
}

pub unsafe extern "C" fn create(
    agent: Agent,
    packets: u32,
    kind: u32,
    on_error: Option<QueueErrorHandler>,
    data: *mut c_void,
    scratch: u32,
    lds: u32,
    queue: *mut *mut Queue,
) -> Status {
    let ring_bytes = packets.saturating_mul(size_of::<Packet>() as u32);
    let request =
        QueueDescriptor { ring_bytes, kind, on_error, data, scratch, ..Default::default() };
    // SAFETY: the caller's arguments.
    unsafe {
        if !queue.is_null()
            && let Some(traced) = intercept(agent, &request, lds)
        {
            queue.write(traced);
            return Status::SUCCESS;
        }
        let create = session::runtime().queue_create;
        untraced(create(agent, packets, kind, on_error, data, scratch, lds, queue))
    }
}

pub unsafe extern "C" fn create_many(
    agent: Agent,
    requests: *mut QueueDescriptor,
    count: u32,
) -> Status {
    let runtime = session::runtime();
    let Some(create) = runtime.queue_create_many else { return Status::ERROR };
    // SAFETY: the caller's arguments. Only the version is read of a descriptor whose layout is
    // unknown, and every version has that first.
    unsafe {
        if requests.is_null() || count == 0 {
            return create(agent, requests, count);
        }
        let mut result = Status::SUCCESS;
        for index in 0..count {
            let request = requests.add(index as usize);
            if (*request).version != QueueDescriptor::VERSION {
                let rest = untraced(create(agent, request, count - index));
                return if result.is_ok() { rest } else { result };
            }
            let status = if (*request).engine != QueueDescriptor::COMPUTE {
                create(agent, request, 1)
            } else if let Some(queue) = intercept(agent, &*request, u32::MAX) {
                configure(queue, &mut *request)
            } else {
                untraced(create(agent, request, 1))
            };
            result = if result.is_ok() { status } else { result };
        }
        result
    }
}

/// Applies the parts of a request that an intercept queue is not created with.
///
/// # Safety
/// `queue` was just created, and the request's mask is null or as long as it says.
unsafe fn configure(queue: *mut Queue, request: &mut QueueDescriptor) -> Status {
    let runtime = session::runtime();
    // SAFETY: the caller's promise.
    unsafe {
        let mut status = (runtime.queue_set_priority)(queue, request.priority);
        if status.is_ok() && !request.cu_mask.is_null() && request.cu_mask_bits > 0 {
            status = (runtime.queue_set_cu_mask)(queue, request.cu_mask_bits, request.cu_mask);
        }
        if !status.is_ok() && status != Status::CU_MASK_REDUCED {
            destroy(queue);
            return status;
        }
    }
    request.queue = queue;
    Status::SUCCESS
}

/// A queue that the runtime shares out cannot be replaced, so the trace says that it is missing.
pub unsafe extern "C" fn acquire_counted(
    agent: Agent,
    kind: u32,
    priority: u32,
    on_error: Option<QueueErrorHandler>,
    data: *mut c_void,
    flags: u64,
    queue: *mut *mut Queue,
) -> Status {
    let Some(acquire) = session::runtime().counted_queue_acquire else { return Status::ERROR };
    // SAFETY: the caller's arguments.
    untraced(unsafe { acquire(agent, kind, priority, on_error, data, flags, queue) })
}

fn untraced(status: Status) -> Status {
    if status.is_ok() {
        Gap::Queue.note();
    }
    status
}

pub unsafe extern "C" fn destroy(queue: *mut Queue) -> Status {
    let found = session::active().and_then(|session| Some((session, session.queues.find(queue)?)));
    if let Some((session, traced)) = &found {
        session.queues.change(|queues| queues.retain(|(key, _)| *key != queue as usize));
        traced.retire(session);
        // The runtime owns the one cooperative queue of a device, and an intercept queue that is
        // destroyed would free it.
        // SAFETY: a queue that was in the list is alive.
        if unsafe { (*queue).kind } == Queue::COOPERATIVE {
            std::mem::forget(found);
            return Status::SUCCESS;
        }
    }
    // SAFETY: the caller's argument; `found` keeps the handler's data alive until the queue is gone.
    unsafe { (session::runtime().queue_destroy)(queue) }
}

/// Keeps a queue's kernels timed when the workload turns that off.
pub unsafe extern "C" fn keep_profiling(queue: *mut Queue, _: c_int) -> Status {
    // SAFETY: the caller's queue.
    unsafe { (session::runtime().set_profiler_enabled)(queue, 1) }
}

macro_rules! reserving {
    ($($name:ident),*) => {$(
        pub unsafe extern "C" fn $name(queue: *const Queue, count: u64) -> u64 {
            // SAFETY: the caller's arguments.
            let reserve = || unsafe { (session::runtime().$name)(queue, count) };
            match session::active().and_then(|session| session.queues.find(queue)) {
                Some(traced) => traced.reserve(count, reserve),
                None => reserve(),
            }
        }
    )*};
}

reserving!(
    add_write_index_acq_rel,
    add_write_index_acquire,
    add_write_index_relaxed,
    add_write_index_release
);
