//! In the checking mode, learns from the runtime's calls what the driver's requests do not tell:
//! the true bounds of allocations, and the files of code objects.

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use hsa_sys::info::{self, Attribute};
use hsa_sys::{Agent, CodeObjectTable, Executable, LoaderTable, Pool, Status, slot};
use rocspec_hooks::{Tables, Unsupported};

use super::ending;
use crate::checking::Checking;

/// What the table held before.
struct Wrapped {
    checking: &'static Checking,
    allocate: slot::PoolAllocate,
    free: slot::PoolFree,
    core_free: slot::MemoryFree,
    allow_access: slot::AllowAccess,
    lock: slot::MemoryLockToPool,
    unlock: slot::MemoryUnlock,
    agent_info: slot::AgentGetInfo,
    freeze: slot::ExecutableFreeze,
    extension: slot::GetExtensionTable,
}

static WRAPPED: OnceLock<Wrapped> = OnceLock::new();

pub fn wrap(tables: &mut Tables) -> Result<(), Unsupported> {
    let Some(checking) = Checking::active() else { return Ok(()) };
    let wrapped = Wrapped {
        checking,
        allocate: tables.wrap(slot::PoolAllocate, allocate)?,
        free: tables.wrap(slot::PoolFree, free)?,
        core_free: tables.wrap(slot::MemoryFree, core_free)?,
        allow_access: tables.wrap(slot::AllowAccess, allow_access)?,
        lock: tables.wrap(slot::MemoryLockToPool, lock)?,
        unlock: tables.wrap(slot::MemoryUnlock, unlock)?,
        agent_info: tables.wrap(slot::AgentGetInfo, agent_info)?,
        freeze: tables.wrap(slot::ExecutableFreeze, freeze)?,
        extension: tables.get(slot::GetExtensionTable)?,
    };
    WRAPPED.get_or_init(|| wrapped);
    Ok(())
}

pub fn runtime_stopped() {
    if let Some(wrapped) = WRAPPED.get() {
        wrapped.checking.heap.forget();
    }
}

fn free_block(block: u64) {
    // SAFETY: the runtime gave this block, and nothing refers to it any more.
    unsafe { (WRAPPED.wait().free)(block) };
}

unsafe extern "C" fn allocate(pool: Pool, bytes: usize, flags: u32, address: *mut u64) -> Status {
    let wrapped = WRAPPED.wait();
    // SAFETY: the caller gives a place for the address, or null, which the runtime refuses.
    let Some(address) = (unsafe { address.as_mut() }) else {
        // SAFETY: the call is passed on as it came.
        return unsafe { (wrapped.allocate)(pool, bytes, flags, address) };
    };
    let take_block = |bytes| {
        let mut block = 0;
        // SAFETY: the call is passed on, with another size.
        let status = unsafe { (wrapped.allocate)(pool, bytes as usize, flags, &mut block) };
        if status.is_ok() { Ok(block) } else { Err(status) }
    };
    let allocated = wrapped.checking.heap.allocate(bytes as u64, take_block, free_block);
    allocated.map(|start| *address = start).err().unwrap_or(Status::SUCCESS)
}

unsafe extern "C" fn free(address: u64) -> Status {
    // SAFETY: the call is passed on as it came.
    unsafe { free_or(WRAPPED.wait().free, address) }
}

unsafe extern "C" fn core_free(address: u64) -> Status {
    // SAFETY: the call is passed on as it came.
    unsafe { free_or(WRAPPED.wait().core_free, address) }
}

/// # Safety
/// As for `runtimes_own`, which gets what the heap does not know.
unsafe fn free_or(runtimes_own: slot::PoolFree, address: u64) -> Status {
    if WRAPPED.wait().checking.heap.free(address, free_block) {
        return Status::SUCCESS;
    }
    // SAFETY: by the contract above.
    unsafe { runtimes_own(address) }
}

unsafe extern "C" fn allow_access(
    count: u32,
    agents: *const Agent,
    flags: *const u32,
    address: u64,
) -> Status {
    let wrapped = WRAPPED.wait();
    let block = wrapped.checking.heap.block_of(address).unwrap_or(address);
    // SAFETY: the call is passed on, with the address by which the runtime knows the memory.
    unsafe { (wrapped.allow_access)(count, agents, flags, block) }
}

unsafe extern "C" fn lock(
    host: u64,
    bytes: usize,
    agents: *mut Agent,
    count: i32,
    pool: Pool,
    flags: u32,
    address: *mut u64,
) -> Status {
    let wrapped = WRAPPED.wait();
    // SAFETY: the call is passed on as it came, and has written the address if it succeeds.
    unsafe {
        let status = (wrapped.lock)(host, bytes, agents, count, pool, flags, address);
        if status.is_ok() {
            wrapped.checking.heap.register(host, *address..*address + bytes as u64);
        }
        status
    }
}

unsafe extern "C" fn unlock(host: u64) -> Status {
    let wrapped = WRAPPED.wait();
    wrapped.checking.heap.unregister(host);
    // SAFETY: the call is passed on as it came.
    unsafe { (wrapped.unlock)(host) }
}

/// A program that asks how much memory is free expects to find what it has freed.
unsafe extern "C" fn agent_info(agent: Agent, attribute: u32, value: *mut c_void) -> Status {
    let wrapped = WRAPPED.wait();
    if attribute == info::AGENT_FREE_MEMORY.0 {
        wrapped.checking.heap.empty_quarantine(free_block);
    }
    // SAFETY: the call is passed on as it came.
    unsafe { (wrapped.agent_info)(agent, attribute, value) }
}

unsafe extern "C" fn freeze(executable: Executable, options: *const c_char) -> Status {
    let wrapped = WRAPPED.wait();
    let mut loader = CodeObjectTable::default();
    let (bytes, table) = (size_of_val(&loader), (&raw mut loader).cast());
    // SAFETY: the call is passed on as it came. The runtime fills as much of the table as it is told
    // to, and `keep_code_object` expects that table.
    unsafe {
        let status = (wrapped.freeze)(executable, options);
        (wrapped.extension)(LoaderTable::EXTENSION, LoaderTable::MAJOR, bytes, table);
        let visit = |iterate: unsafe extern "C" fn(_, _, _) -> Status| {
            iterate(executable, keep_code_object as hsa_sys::CodeObjectVisitor, table).is_ok()
        };
        if status.is_ok() && !loader.iterate.is_some_and(visit) {
            ending::refuse("the runtime does not describe the code that is to be checked");
        }
        status
    }
}

unsafe extern "C" fn keep_code_object(_: Executable, object: u64, loader: *mut c_void) -> Status {
    let ask = |attribute: Attribute<u64>| {
        let mut value = 0u64;
        // SAFETY: `freeze` passes the table, and the attribute's value has 64 bits.
        let status = unsafe {
            (*loader.cast::<CodeObjectTable>()).get_info?(
                object,
                attribute.0,
                (&raw mut value).cast(),
            )
        };
        status.is_ok().then_some(value)
    };
    let keep = || {
        let (start, bytes) =
            (ask(info::CODE_FILE).filter(|&at| at != 0)?, ask(info::CODE_FILE_BYTES)?);
        // SAFETY: the program keeps a code object's file in memory until its executable is frozen.
        let file = unsafe { std::slice::from_raw_parts(start as *const u8, bytes as usize) };
        let base = ask(info::CODE_LOAD_BASE)?;
        let loaded = base..base + ask(info::CODE_LOAD_BYTES)?;
        WRAPPED.wait().checking.code_loaded(file.to_vec(), loaded, ask(info::CODE_LOAD_DELTA)?);
        Some(Status::SUCCESS)
    };
    keep().unwrap_or(Status::ERROR)
}
