//! Follows memory from its allocation to its release, and the scratch memory of queues.

use std::cell::Cell;
use std::sync::Mutex;

use hsa_sys::{Pool, ScratchEvent, ScratchTakenEvent, Status, slot};
use rocspec_hooks::{Tables, lock};
use rocspec_record::{AllocationKind as Kind, Domain, Severity};
use rustc_hash::FxHashMap;

use super::journal::{self, Origin};
use super::{note_each, session};

/// What is known of some memory.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub agent: Option<u32>,
    pub bytes: u64,
    /// For scratch memory, the number of its queue.
    pub queue: u64,
}

/// The memory that is allocated, even during a pause, as a release does not say what it releases.
#[derive(Default)]
pub struct Blocks {
    /// By address, or by the handle of virtual memory.
    allocated: Mutex<FxHashMap<u64, Block>>,
    /// By queue, and by which of its two it is.
    scratch: Mutex<FxHashMap<(usize, u32), Block>>,
}

/// Installs the hooks.
pub fn hook(tables: &mut Tables) {
    tables.replace(slot::PoolAllocate, pool_allocate);
    tables.replace(slot::PoolFree, pool_free);
    tables.replace(slot::MemoryAllocate, memory_allocate);
    tables.replace(slot::MemoryFree, memory_free);
    tables.replace(slot::VmemCreate, vmem_create);
    tables.replace(slot::VmemRelease, vmem_release);
    let told = tables.listen(slot::ScratchTaking, scratch_changing)
        && tables.listen(slot::ScratchTaken, scratch_taken)
        && tables.listen(slot::ScratchFreeing, scratch_changing)
        && tables.listen(slot::ScratchFreed, scratch_freed);
    if !told {
        let text = "this HSA runtime does not report scratch memory in a known form";
        note_each(&[Domain::Allocation], Severity::Warning, text);
    }
}

/// # Safety
/// If `allocate` succeeds, it has written to `address`.
unsafe fn take(
    kind: Kind,
    (pool, bytes): (Pool, usize),
    address: *mut u64,
    allocate: impl FnOnce() -> Status,
) -> Status {
    let Some(session) = session::active() else { return allocate() };
    let origin = Origin::here(Domain::Allocation);
    let status = allocate();
    if status.is_ok() {
        let agent = session.agents.with_pool(pool).map(|device| device.node);
        // SAFETY: the caller's promise.
        let (address, block) =
            (unsafe { *address }, Block { agent, bytes: bytes as u64, queue: 0 });
        lock(&session.blocks.allocated).insert(address, block);
        journal::allocation(origin, kind, address, block);
    }
    status
}

fn release(kind: Kind, address: u64, free: impl FnOnce() -> Status) -> Status {
    let Some(session) = session::active().filter(|_| address != 0) else { return free() };
    let origin = Origin::here(Domain::Allocation);
    // Forgotten first, since another thread may be given the address as soon as it is free.
    let block = lock(&session.blocks.allocated).remove(&address);
    let status = free();
    if status.is_ok() {
        journal::allocation(origin, kind, address, block.unwrap_or_default());
    } else if let Some(block) = block {
        lock(&session.blocks.allocated).insert(address, block);
    }
    status
}

unsafe extern "C" fn pool_allocate(pool: Pool, bytes: usize, flags: u32, to: *mut u64) -> Status {
    let allocate = session::runtime().pool_allocate;
    // SAFETY: the caller's arguments.
    unsafe { take(Kind::Allocate, (pool, bytes), to, || allocate(pool, bytes, flags, to)) }
}

unsafe extern "C" fn memory_allocate(region: Pool, bytes: usize, to: *mut u64) -> Status {
    let allocate = session::runtime().memory_allocate;
    // SAFETY: the caller's arguments.
    unsafe { take(Kind::Allocate, (region, bytes), to, || allocate(region, bytes, to)) }
}

unsafe extern "C" fn vmem_create(
    pool: Pool,
    bytes: usize,
    kind: u32,
    flags: u64,
    to: *mut u64,
) -> Status {
    let Some(create) = session::runtime().vmem_create else { return Status::ERROR };
    // SAFETY: the caller's arguments.
    unsafe { take(Kind::VmemAllocate, (pool, bytes), to, || create(pool, bytes, kind, flags, to)) }
}

unsafe extern "C" fn pool_free(address: u64) -> Status {
    // SAFETY: the caller's argument.
    release(Kind::Free, address, || unsafe { (session::runtime().pool_free)(address) })
}

unsafe extern "C" fn memory_free(address: u64) -> Status {
    // SAFETY: the caller's argument.
    release(Kind::Free, address, || unsafe { (session::runtime().memory_free)(address) })
}

unsafe extern "C" fn vmem_release(handle: u64) -> Status {
    let Some(free) = session::runtime().vmem_release else { return Status::ERROR };
    // SAFETY: the caller's argument.
    release(Kind::VmemFree, handle, || unsafe { free(handle) })
}

thread_local! {
    /// When this thread began to take or to free scratch memory.
    static SCRATCH_BEGAN: Cell<Option<Origin>> = const { Cell::new(None) };
}

fn scratch_key(event: &ScratchEvent) -> (usize, u32) {
    (event.queue as usize, event.flags & ScratchEvent::ALTERNATE)
}

extern "C" fn scratch_changing(_: *const ScratchEvent) -> Status {
    SCRATCH_BEGAN.set(Origin::here(Domain::Allocation));
    Status::SUCCESS
}

unsafe extern "C" fn scratch_taken(taken: *const ScratchTakenEvent) -> Status {
    // SAFETY: the runtime passes the event of this slot.
    let ScratchTakenEvent { event, bytes, .. } = unsafe { *taken };
    if let Some(session) = session::active() {
        // SAFETY: a queue that needs scratch memory is alive.
        let agent = session.agents.get(unsafe { session.runtime.queue_agent(event.queue) });
        let block = Block {
            agent: agent.map(|device| device.node),
            bytes: bytes as u64,
            queue: session.queues.number(event.queue).unwrap_or(0),
        };
        lock(&session.blocks.scratch).insert(scratch_key(&event), block);
        journal::allocation(SCRATCH_BEGAN.take(), Kind::ScratchAllocate, 0, block);
    }
    Status::SUCCESS
}

unsafe extern "C" fn scratch_freed(event: *const ScratchEvent) -> Status {
    // SAFETY: the runtime passes the event of this slot.
    let key = scratch_key(unsafe { &*event });
    // A queue that ends frees its scratch memory even if it had none.
    let block = session::active().and_then(|session| lock(&session.blocks.scratch).remove(&key));
    if let Some(block) = block {
        journal::allocation(SCRATCH_BEGAN.take(), Kind::ScratchFree, 0, block);
    }
    Status::SUCCESS
}
