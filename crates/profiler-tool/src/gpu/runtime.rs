//! The runtime's own functions, as they were before any was hooked.

use std::ffi::c_void;

use hsa_sys::info::{self, Attribute};
use hsa_sys::{Agent, Queue, Span, Status, Symbol, slot};
use rocspec_hooks::{Tables, Unsupported};

macro_rules! runtime {
    (needed { $($needed:ident: $slot:ident,)* } optional { $($optional:ident: $newer:ident,)* }) => {
        /// The functions that the hooks call.
        pub struct Runtime {
            $(pub $needed: slot::$slot,)*
            $(pub $optional: Option<slot::$newer>,)*
        }

        impl Runtime {
            /// Copies them out of the tables.
            pub fn read(tables: &Tables) -> Result<Self, Unsupported> {
                Ok(Self {
                    $($needed: tables.get(slot::$slot)?,)*
                    $($optional: tables.get(slot::$newer).ok(),)*
                })
            }
        }
    };
}

runtime! {
    needed {
        system_get_info: SystemGetInfo,
        get_extension_table: GetExtensionTable,
        iterate_agents: IterateAgents,
        agent_get_info: AgentGetInfo,
        get_pointer_info: GetPointerInfo,
        iterate_pools: IteratePools,
        pool_allocate: PoolAllocate,
        pool_free: PoolFree,
        memory_allocate: MemoryAllocate,
        memory_free: MemoryFree,
        executable_freeze: ExecutableFreeze,
        iterate_symbols: IterateSymbols,
        symbol_get_info: SymbolGetInfo,
        queue_create: QueueCreate,
        queue_destroy: QueueDestroy,
        queue_set_priority: QueueSetPriority,
        queue_set_cu_mask: QueueSetCuMask,
        intercept_create: InterceptCreate,
        intercept_register: InterceptRegister,
        set_profiler_enabled: SetProfilerEnabled,
        add_write_index_acq_rel: AddWriteIndexAcqRel,
        add_write_index_acquire: AddWriteIndexAcquire,
        add_write_index_relaxed: AddWriteIndexRelaxed,
        add_write_index_release: AddWriteIndexRelease,
        signal_create: SignalCreate,
        signal_destroy: SignalDestroy,
        signal_subtract: SignalSubtract,
        signal_wait_acquire: SignalWaitAcquire,
        signal_wait_relaxed: SignalWaitRelaxed,
        signal_async_handler: SignalAsyncHandler,
        get_dispatch_time: GetDispatchTime,
        get_copy_time: GetCopyTime,
        copy_profiling_enable: CopyProfilingEnable,
        async_copy: AsyncCopy,
        async_copy_on_engine: AsyncCopyOnEngine,
        async_copy_rect: AsyncCopyRect,
    }
    optional {
        vmem_create: VmemCreate,
        vmem_release: VmemRelease,
        queue_get_info: QueueGetInfo,
        counted_queue_acquire: CountedQueueAcquire,
        queue_create_many: QueueCreateMany,
        async_copy_batch: AsyncCopyBatch,
    }
}

impl Runtime {
    /// An attribute of an agent, or zero if it has none.
    pub fn agent_info<T: Plain>(&self, agent: Agent, attribute: Attribute<T>) -> T {
        // SAFETY: the runtime checks the handle, and writes a `T` for this attribute.
        ask(|value| unsafe { (self.agent_get_info)(agent, attribute.0, value) })
    }

    /// An attribute of a symbol, or zero if it has none.
    pub fn symbol_info<T: Plain>(&self, symbol: Symbol, attribute: Attribute<T>) -> T {
        // SAFETY: the runtime checks the handle, and writes a `T` for this attribute.
        ask(|value| unsafe { (self.symbol_get_info)(symbol, attribute.0, value) })
    }

    /// The agent of a queue, or zero if the runtime does not say.
    ///
    /// # Safety
    /// The queue is alive.
    pub unsafe fn queue_agent(&self, queue: *const Queue) -> Agent {
        let Some(get_info) = self.queue_get_info else { return Agent::ZERO };
        // SAFETY: the caller's queue, and the runtime writes an agent for this attribute.
        ask(|value| unsafe { get_info(queue, info::QUEUE_AGENT.0, value) })
    }

    /// The clock in which the runtime gives the times of kernels and copies.
    pub fn clock(&self) -> Clock {
        let attribute = info::SYSTEM_TICKS_PER_SECOND;
        // SAFETY: the runtime writes a `u64` for this attribute.
        let rate = ask(|value| unsafe { (self.system_get_info)(attribute.0, value) });
        Clock { ticks_per_second: rate }
    }
}

/// The runtime's view of `CLOCK_BOOTTIME`.
#[derive(Clone, Copy)]
pub struct Clock {
    ticks_per_second: u64,
}

impl Clock {
    /// The same span in nanoseconds.
    pub fn nanoseconds(self, span: Span) -> Span {
        const SECOND: u64 = 1_000_000_000;
        let convert = |ticks: u64| match self.ticks_per_second {
            0 | SECOND => ticks,
            rate => (u128::from(ticks) * u128::from(SECOND) / u128::from(rate)) as u64,
        };
        Span { start: convert(span.start), end: convert(span.end) }
    }
}

/// A value that the runtime may overwrite with any bits.
pub trait Plain {
    const ZERO: Self;
}

impl Plain for u32 {
    const ZERO: Self = 0;
}

impl Plain for u64 {
    const ZERO: Self = 0;
}

impl Plain for Agent {
    const ZERO: Self = Self(0);
}

impl Plain for info::Name {
    const ZERO: Self = [0; 64];
}

fn ask<T: Plain>(fill: impl FnOnce(*mut c_void) -> Status) -> T {
    let mut value = T::ZERO;
    if fill((&raw mut value).cast()).is_ok() { value } else { T::ZERO }
}
