//! What a log can say. Times are nanoseconds of `CLOCK_BOOTTIME`; text is bytes as the workload
//! gave them, which need not be UTF-8; ids are unique within one process.

use crate::arguments::Arguments;
use crate::codec::{coded_enum, coded_struct};
use crate::settings::Domain;

/// One record. Its thread and the time at which it was written are kept beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// `roctxMark`.
    Mark {
        /// The message.
        text: &'a [u8],
    },
    /// `roctxRangePush`. A range of this thread that is still open at this depth or deeper has
    /// no recorded end: it was lost, or belongs to an ended thread with the same id.
    Push {
        /// The message.
        text: &'a [u8],
        /// The level that the call returned, which counts ranges begun during a pause too.
        depth: u32,
    },
    /// `roctxRangePop` of a range whose push was recorded, even if recording is paused by now.
    Pop {
        /// The depth of that push.
        depth: u32,
    },
    /// `roctxRangeStart`.
    Start {
        /// The message.
        text: &'a [u8],
        /// The range's id, of which the log keeps the low 40 bits.
        id: u64,
    },
    /// `roctxRangeStop`, on any thread. The id may belong to no open range.
    Stop {
        /// The range's id, of which the log keeps the low 40 bits.
        id: u64,
    },
    /// The entry into an API call, or the beginning of an OpenMP region.
    CallBegin {
        /// The API.
        domain: Domain,
        /// The function or region.
        name: &'a [u8],
        /// Joins the call to its end and to the device work that it caused. From 1.
        correlation: u64,
        /// What was passed.
        arguments: Arguments<'a>,
    },
    /// The end of a [`Record::CallBegin`].
    CallEnd {
        /// That of the beginning.
        correlation: u64,
        /// What was returned.
        results: Arguments<'a>,
    },
    /// An event without duration, or a call whose return cannot be observed.
    Event {
        /// The API.
        domain: Domain,
        /// The function or event.
        name: &'a [u8],
        /// Joins the event to the device work that it caused. From 1.
        correlation: u64,
        /// What was passed.
        arguments: Arguments<'a>,
    },
    /// A kernel's name and resources, written before any [`Record::Kernel`] that refers to it.
    KernelSymbol(KernelSymbol<'a>),
    /// A dispatch, written as it goes to the device, not always by the thread that launched it.
    Kernel(Kernel),
    /// A copy, written as it goes to the device.
    Copy(MemoryCopy),
    /// When a kernel or a copy ran, written after it by whichever thread learns of that. Work
    /// without this record was not seen to finish.
    Done {
        /// Its [`Kernel::work`] or [`MemoryCopy::work`].
        work: u64,
        /// When the device began it.
        start: u64,
        /// When the device ended it. Not checked against `start`.
        end: u64,
    },
    /// The value of a counter for a dispatch, written before that dispatch's [`Record::Done`].
    Counter(Counter<'a>),
    /// Where the lanes of an LDS instruction went, written after its kernel's [`Record::KernelSymbol`].
    LdsAddresses(LdsAddresses<'a>),
    /// An allocation or a release.
    Allocation(Allocation),
    /// A CPU or a GPU.
    Agent(Agent<'a>),
    /// The first record of every process.
    Process(Process<'a>),
    /// One of the `roctxName*` calls.
    Name {
        /// The kind of thing that is named.
        target: Named,
        /// Its id, handle or number.
        id: u64,
        /// The name.
        name: &'a [u8],
    },
    /// `roctxProfilerPause`.
    Pause,
    /// `roctxProfilerResume`.
    Resume,
    /// Something that the reader of the trace must be told.
    Note {
        /// What it means for the trace.
        severity: Severity,
        /// The domain concerned.
        domain: Domain,
        /// A sentence for the user.
        text: &'a [u8],
    },
    /// Records were lost just before this one, of this thread or of ended ones.
    Gap,
    /// The process ran its exit handlers. Records may still follow.
    Exit,
}

coded_struct! {
    /// One counter of one dispatch.
    pub struct Counter<'a> {
        /// The dispatch's [`Kernel::work`].
        pub work: u64,
        /// When the device began it.
        pub start: u64,
        /// When the device ended it.
        pub end: u64,
        /// Such as `SQ_WAVES`.
        pub name: &'a [u8],
        /// The sum over the chip, as [`f64::to_bits`] gives it.
        pub value_bits: u64,
    }
}

coded_struct! {
    /// A typical execution of one LDS instruction.
    pub struct LdsAddresses<'a> {
        /// The kernel's [`KernelSymbol::id`].
        pub symbol: u64,
        /// The bytes from the kernel's first instruction to this one, wrapping around.
        pub distance: u64,
        /// The active lanes.
        pub mask: u64,
        /// Four little-endian bytes for each lane: its address, without the instruction's offsets.
        pub addresses: &'a [u8],
    }
}

impl LdsAddresses<'_> {
    /// Each lane's address, if it is active.
    pub fn lanes(&self) -> impl Iterator<Item = Option<u32>> {
        let lanes = (0..u64::BITS).zip(self.addresses.as_chunks().0);
        lanes.map(|(lane, &bytes)| (self.mask >> lane & 1 != 0).then(|| u32::from_le_bytes(bytes)))
    }
}

coded_struct! {
    /// Where device work was asked for.
    pub struct Launch {
        /// When.
        pub time: u64,
        /// The launching thread.
        pub thread: u32,
        /// The id of the call that launched it, or one of its own.
        pub correlation: u64,
    }
}

coded_struct! {
    /// A kernel in a loaded code object.
    pub struct KernelSymbol<'a> {
        /// What [`Kernel::symbol`] refers to. From 1.
        pub id: u64,
        /// The mangled name, as the runtime gives it.
        pub name: &'a [u8],
        /// Vector registers of a work-item.
        pub vgprs: u32,
        /// Accumulation registers of a work-item.
        pub accum_vgprs: u32,
        /// Scalar registers of a wave.
        pub sgprs: u32,
    }
}

coded_struct! {
    /// A kernel dispatch.
    pub struct Kernel {
        /// Where it was launched.
        pub launch: Launch,
        /// Joins it to its [`Record::Done`]. Unique among kernels and copies.
        pub work: u64,
        /// A [`KernelSymbol::id`], or 0 if the kernel is unknown.
        pub symbol: u64,
        /// An [`Agent::node`].
        pub agent: u32,
        /// The queue's number.
        pub queue: u64,
        /// The HIP stream's number; 0 for the default stream or none.
        pub stream: u64,
        /// Counts the dispatches of the process, from 1.
        pub dispatch: u64,
        /// The grid, in work-items.
        pub grid: [u32; 3],
        /// The work-group, in work-items.
        pub workgroup: [u32; 3],
        /// Bytes of LDS of a work-group.
        pub lds: u32,
        /// Bytes of scratch of a work-item.
        pub scratch: u32,
    }
}

coded_enum! {
    /// The ends of a copy.
    pub enum Direction {
        /// The runtime did not say.
        #[default]
        Unknown = 0,
        /// Within the host.
        HostToHost = 1,
        /// To a GPU.
        HostToDevice = 2,
        /// From a GPU.
        DeviceToHost = 3,
        /// Within a GPU or between two.
        DeviceToDevice = 4,
    }
}

coded_struct! {
    /// A memory copy.
    pub struct MemoryCopy {
        /// Where it was launched.
        pub launch: Launch,
        /// Joins it to its [`Record::Done`]. Unique among kernels and copies.
        pub work: u64,
        /// Its direction.
        pub direction: Direction,
        /// Its size.
        pub bytes: u64,
        /// The [`Agent::node`] that owns the source.
        pub source_agent: u32,
        /// The [`Agent::node`] that owns the destination.
        pub destination_agent: u32,
        /// The HIP stream's number; 0 for the default stream or none.
        pub stream: u64,
        /// Whether a runtime made it to set itself up.
        pub internal: bool,
    }
}

coded_enum! {
    /// What an [`Allocation`] did.
    pub enum AllocationKind {
        /// Took memory from a pool.
        #[default]
        Allocate = 0,
        /// Gave it back.
        Free = 1,
        /// Created a handle of the virtual memory API.
        VmemAllocate = 2,
        /// Released one.
        VmemFree = 3,
        /// Gave a queue scratch memory.
        ScratchAllocate = 4,
        /// Took it back.
        ScratchFree = 5,
    }
}

coded_struct! {
    /// An allocation or a release, which lasts from its launch to `end`.
    pub struct Allocation {
        /// Where it was asked for.
        pub launch: Launch,
        /// When it was done.
        pub end: u64,
        /// What it did.
        pub kind: AllocationKind,
        /// The [`Agent::node`] that owns the memory, if known.
        pub agent: Option<u32>,
        /// The memory's address or handle.
        pub address: u64,
        /// Its size, or 0 for a release of memory whose size is unknown.
        pub bytes: u64,
        /// For scratch memory, the [`Kernel::queue`] that it belongs to, if known.
        pub queue: u64,
    }
}

coded_enum! {
    /// What an [`Agent`] is.
    pub enum AgentKind {
        /// A CPU.
        #[default]
        Cpu = 0,
        /// A GPU.
        Gpu = 1,
        /// Any other accelerator.
        Other = 2,
    }
}

coded_struct! {
    /// A device that the runtime knows.
    pub struct Agent<'a> {
        /// Its node number, by which other records refer to it.
        pub node: u32,
        /// Its HSA handle, by which [`Named::HsaAgent`] refers to it.
        pub handle: u64,
        /// What it is.
        pub kind: AgentKind,
        /// For a GPU its architecture, such as `gfx942`.
        pub name: &'a [u8],
        /// Its product name.
        pub product: &'a [u8],
        /// Further facts, named like the columns of rocprofv3's `agent_info` table.
        pub properties: Arguments<'a>,
    }
}

coded_struct! {
    /// A process, from its start, `fork` or `exec` to its end or next `exec`.
    pub struct Process<'a> {
        /// Its id.
        pub pid: u32,
        /// Its parent's id.
        pub ppid: u32,
        /// Its MPI or Slurm rank.
        pub rank: Option<u32>,
        /// Its arguments, each followed by a zero byte.
        pub command: &'a [u8],
    }
}

coded_enum! {
    /// What a [`Record::Name`] names.
    pub enum Named {
        /// A thread, by its id.
        #[default]
        Thread = 0,
        /// An agent, by [`Agent::handle`].
        HsaAgent = 1,
        /// A GPU, by its index among the runtime's GPUs.
        HipDevice = 2,
        /// A HIP stream, by its number.
        HipStream = 3,
    }
}

coded_enum! {
    /// What a [`Record::Note`] means for the trace.
    pub enum Severity {
        /// Every record is there, but some lack detail.
        #[default]
        Warning = 0,
        /// Records of the domain are missing.
        Missing = 1,
    }
}
