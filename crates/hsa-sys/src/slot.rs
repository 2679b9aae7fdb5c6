//! The table slots that we use. Each name is both a [`Slot`] and the type of its function.

use std::ffi::{c_char, c_int, c_void};

use crate::Family::{Amd, Core, Tools};
use crate::*;

macro_rules! slots {
    ($list:ident: $($family:ident[$index:literal] $slot:ident = $name:ident(
        $($argument:ident: $type:ty),* $(,)?
    ) $(-> $result:ty)?;)*) => {
        $(
            #[doc = concat!("A pointer to `", stringify!($name), "`.")]
            pub type $slot = unsafe extern "C" fn($($argument: $type),*) $(-> $result)?;
            #[doc = concat!("The slot of `", stringify!($name), "`.")]
            #[allow(non_upper_case_globals)]
            pub const $slot: Slot<$slot> = Slot::new(stringify!($name), $family, $index);
        )*

        /// These slots, each with the sizes of its arguments.
        pub const $list: &[(Position, &[usize])] =
            &[$(($slot.position(), &[$(size_of::<$type>()),*])),*];
    };
}

slots! { SINCE_ROCM_6:
    Core[2] SystemGetInfo = hsa_system_get_info(attribute: u32, value: *mut c_void) -> Status;
    Core[5] IterateAgents = hsa_iterate_agents(visit: AgentVisitor, data: *mut c_void) -> Status;
    Core[6] AgentGetInfo = hsa_agent_get_info(
        agent: Agent, attribute: u32, value: *mut c_void,
    ) -> Status;
    Core[7] QueueCreate = hsa_queue_create(
        agent: Agent, packets: u32, kind: u32, on_error: Option<QueueErrorHandler>,
        data: *mut c_void, scratch: u32, lds: u32, queue: *mut *mut Queue,
    ) -> Status;
    Core[9] QueueDestroy = hsa_queue_destroy(queue: *mut Queue) -> Status;
    Core[21] AddWriteIndexAcqRel = hsa_queue_add_write_index_scacq_screl(
        queue: *const Queue, count: u64,
    ) -> u64;
    Core[22] AddWriteIndexAcquire = hsa_queue_add_write_index_scacquire(
        queue: *const Queue, count: u64,
    ) -> u64;
    Core[23] AddWriteIndexRelaxed = hsa_queue_add_write_index_relaxed(
        queue: *const Queue, count: u64,
    ) -> u64;
    Core[24] AddWriteIndexRelease = hsa_queue_add_write_index_screlease(
        queue: *const Queue, count: u64,
    ) -> u64;
    Core[33] MemoryAllocate = hsa_memory_allocate(
        region: Pool, bytes: usize, address: *mut u64,
    ) -> Status;
    Core[34] MemoryFree = hsa_memory_free(address: u64) -> Status;
    Core[38] SignalDestroy = hsa_signal_destroy(signal: Signal) -> Status;
    Core[42] SignalStore = hsa_signal_store_screlease(signal: Signal, value: i64);
    Core[43] SignalWaitRelaxed = hsa_signal_wait_relaxed(
        signal: Signal, condition: u32, value: i64, timeout: u64, wait_state: u32,
    ) -> i64;
    Core[44] SignalWaitAcquire = hsa_signal_wait_scacquire(
        signal: Signal, condition: u32, value: i64, timeout: u64, wait_state: u32,
    ) -> i64;
    Core[67] SignalSubtract = hsa_signal_subtract_screlease(signal: Signal, value: i64);
    Core[86] ExecutableFreeze = hsa_executable_freeze(
        executable: Executable, options: *const c_char,
    ) -> Status;
    Core[93] SymbolGetInfo = hsa_executable_symbol_get_info(
        symbol: Symbol, attribute: u32, value: *mut c_void,
    ) -> Status;
    Core[94] IterateSymbols = hsa_executable_iterate_symbols(
        executable: Executable, visit: SymbolVisitor, data: *mut c_void,
    ) -> Status;
    Core[98] GetExtensionTable = hsa_system_get_major_extension_table(
        extension: u16, major: u16, bytes: usize, table: *mut c_void,
    ) -> Status;
    Amd[2] SetProfilerEnabled = hsa_amd_profiling_set_profiler_enabled(
        queue: *mut Queue, enable: c_int,
    ) -> Status;
    Amd[3] CopyProfilingEnable = hsa_amd_profiling_async_copy_enable(enable: bool) -> Status;
    Amd[4] GetDispatchTime = hsa_amd_profiling_get_dispatch_time(
        agent: Agent, signal: Signal, span: *mut Span,
    ) -> Status;
    Amd[5] GetCopyTime = hsa_amd_profiling_get_async_copy_time(
        signal: Signal, span: *mut Span,
    ) -> Status;
    Amd[7] SignalAsyncHandler = hsa_amd_signal_async_handler(
        signal: Signal, condition: u32, value: i64, handler: SignalHandler, data: *mut c_void,
    ) -> Status;
    Amd[10] QueueSetCuMask = hsa_amd_queue_cu_set_mask(
        queue: *const Queue, bits: u32, mask: *const u32,
    ) -> Status;
    Amd[12] IteratePools = hsa_amd_agent_iterate_memory_pools(
        agent: Agent, visit: PoolVisitor, data: *mut c_void,
    ) -> Status;
    Amd[13] PoolAllocate = hsa_amd_memory_pool_allocate(
        pool: Pool, bytes: usize, flags: u32, address: *mut u64,
    ) -> Status;
    Amd[14] PoolFree = hsa_amd_memory_pool_free(address: u64) -> Status;
    Amd[15] AsyncCopy = hsa_amd_memory_async_copy(
        to: *mut c_void, to_agent: Agent, from: *const c_void, from_agent: Agent, bytes: usize,
        dependency_count: u32, dependencies: *const Signal, done: Signal,
    ) -> Status;
    Amd[16] AsyncCopyOnEngine = hsa_amd_memory_async_copy_on_engine(
        to: *mut c_void, to_agent: Agent, from: *const c_void, from_agent: Agent, bytes: usize,
        dependency_count: u32, dependencies: *const Signal, done: Signal, engine: u32, force: bool,
    ) -> Status;
    Amd[19] AllowAccess = hsa_amd_agents_allow_access(
        agent_count: u32, agents: *const Agent, flags: *const u32, address: u64,
    ) -> Status;
    Amd[23] MemoryUnlock = hsa_amd_memory_unlock(host: u64) -> Status;
    Amd[28] GetPointerInfo = hsa_amd_pointer_info(
        address: *const c_void, info: *mut PointerInfo, allocate: *const c_void,
        agent_count: *mut u32, agents: *mut *mut Agent,
    ) -> Status;
    Amd[33] SignalCreate = hsa_amd_signal_create(
        value: i64, consumer_count: u32, consumers: *const Agent, attributes: u64,
        signal: *mut Signal,
    ) -> Status;
    Amd[37] InterceptCreate = hsa_amd_queue_intercept_create(
        agent: Agent, packets: u32, kind: u32, on_error: Option<QueueErrorHandler>,
        data: *mut c_void, scratch: u32, lds: u32, queue: *mut *mut Queue,
    ) -> Status;
    Amd[38] InterceptRegister = hsa_amd_queue_intercept_register(
        queue: *mut Queue, handler: PacketHandler, data: *mut c_void,
    ) -> Status;
    Amd[39] QueueSetPriority = hsa_amd_queue_set_priority(
        queue: *mut Queue, priority: u32,
    ) -> Status;
    Amd[42] MemoryLockToPool = hsa_amd_memory_lock_to_pool(
        host: u64, bytes: usize, agents: *mut Agent, agent_count: i32, pool: Pool, flags: u32,
        address: *mut u64,
    ) -> Status;
    Amd[40] AsyncCopyRect = hsa_amd_memory_async_copy_rect(
        to: *const PitchedPointer, to_offset: *const Dim3, from: *const PitchedPointer,
        from_offset: *const Dim3, range: *const Dim3, agent: Agent, direction: u32,
        dependency_count: u32, dependencies: *const Signal, done: Signal,
    ) -> Status;
    Amd[57] VmemCreate = hsa_amd_vmem_handle_create(
        pool: Pool, bytes: usize, kind: u32, flags: u64, handle: *mut u64,
    ) -> Status;
    Amd[58] VmemRelease = hsa_amd_vmem_handle_release(handle: u64) -> Status;
    Amd[68] QueueGetInfo = hsa_amd_queue_get_info(
        queue: *const Queue, attribute: u32, value: *mut c_void,
    ) -> Status;
    Tools[0] ScratchTaking = hsa_amd_tool_scratch_event_alloc_start(
        event: *const ScratchEvent,
    ) -> Status;
    Tools[1] ScratchTaken = hsa_amd_tool_scratch_event_alloc_end(
        event: *const ScratchTakenEvent,
    ) -> Status;
    Tools[2] ScratchFreeing = hsa_amd_tool_scratch_event_free_start(
        event: *const ScratchEvent,
    ) -> Status;
    Tools[3] ScratchFreed = hsa_amd_tool_scratch_event_free_end(
        event: *const ScratchEvent,
    ) -> Status;
}

// Newer than the headers that the tests compile against. A table may end before them.
slots! { NEWER:
    Amd[76] CountedQueueAcquire = hsa_amd_counted_queue_acquire(
        agent: Agent, kind: u32, priority: u32, on_error: Option<QueueErrorHandler>,
        data: *mut c_void, flags: u64, queue: *mut *mut Queue,
    ) -> Status;
    Amd[78] AsyncCopyBatch = hsa_amd_memory_async_batch_copy(
        copies: *const c_void, copy_count: u32, dependency_count: u32, dependencies: *const Signal,
    ) -> Status;
    Amd[86] QueueCreateMany = hsa_amd_queue_create(
        agent: Agent, descriptors: *mut QueueDescriptor, count: u32,
    ) -> Status;
}
