//! What happened in a process. Every time is in nanoseconds of `CLOCK_BOOTTIME`.

pub use rocspec_record::{Arguments, ArgumentsBuf, Value as Argument};

use super::{Domain, KernelSymbol};

/// One thing that happened. Its texts are borrowed from the source for the length of one call.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event<'a> {
    /// The thread that did it or, for work on a device, submitted it. 0 if that is not known.
    pub thread: u32,
    /// When it ran.
    pub span: Span,
    /// Unique among the markers and calls of a process. Work on a device has the id of the call
    /// that launched it, whether or not that call was traced.
    pub correlation: u64,
    /// What it was.
    pub detail: Detail<'a>,
}

impl Event<'_> {
    /// The domain that must be traced for this event to be recorded.
    pub fn domain(&self) -> Domain {
        match self.detail {
            Detail::Marker(_) => Domain::Marker,
            Detail::Call(call) => call.domain,
            Detail::Kernel(_) => Domain::Kernel,
            Detail::Copy(_) => Domain::Copy,
            Detail::Allocation(allocation) => allocation.operation.domain(),
            Detail::Counter(_) => Domain::Counter,
        }
    }

    /// What its row is called.
    pub fn name(&self) -> &str {
        match self.detail {
            Detail::Marker(marker) => marker.text,
            Detail::Call(call) => call.name,
            Detail::Kernel(kernel) => &kernel.symbol.name.full,
            Detail::Copy(copy) => copy.direction.name(),
            Detail::Allocation(allocation) => allocation.operation.name(),
            Detail::Counter(counter) => counter.name,
        }
    }

    /// When its thread began or submitted it.
    pub fn launch(&self) -> u64 {
        match self.detail {
            Detail::Marker(_) | Detail::Call(_) | Detail::Allocation(_) => self.span.start,
            Detail::Counter(counter) => counter.kernel.launch,
            Detail::Kernel(Kernel { launch, .. }) | Detail::Copy(Copy { launch, .. }) => launch,
        }
    }
}

/// A stretch of time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// When it began or, for work that a device was not seen to finish, when it was submitted.
    pub start: u64,
    /// When it ended or, if it never did, the last time at which its process is known to have run.
    pub end: u64,
    /// Whether it ended.
    pub closed: bool,
}

impl Span {
    /// How long it took. Unknown if it never ended, or if a device says that it ended before it
    /// began.
    pub fn duration(self) -> Option<u64> {
        self.end.checked_sub(self.start).filter(|_| self.closed)
    }
}

/// What sets one kind of event apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail<'a> {
    /// A ROCTx mark or range.
    Marker(Marker<'a>),
    /// A call of a runtime's API.
    Call(Call<'a>),
    /// A kernel dispatch.
    Kernel(Kernel<'a>),
    /// A memory copy.
    Copy(Copy),
    /// An allocation or a release.
    Allocation(Allocation),
    /// The value of one counter for one dispatch.
    Counter(Counter<'a>),
}

/// A ROCTx mark or range.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Marker<'a> {
    /// Its message, with U+FFFD for bytes that were not UTF-8.
    pub text: &'a str,
    /// The call that began it.
    pub kind: MarkerKind,
    /// How many pushed ranges its thread had open, which is what `roctxRangePush` returns.
    pub depth: u32,
}

/// The ROCTx call that began a marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MarkerKind {
    /// `roctxMark`: an instant.
    Mark,
    /// `roctxRangePush`: a range that nests within its thread.
    Push,
    /// `roctxRangeStart`: a range that any thread may stop.
    Start,
}

impl MarkerKind {
    /// Its name in manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mark => "mark",
            Self::Push => "push",
            Self::Start => "start",
        }
    }
}

/// A call of a runtime's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Call<'a> {
    /// The API that it belongs to.
    pub domain: Domain,
    /// The function.
    pub name: &'a str,
    /// Its main arguments.
    pub arguments: Arguments<'a>,
}

/// A kernel dispatch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Kernel<'a> {
    /// The kernel.
    pub symbol: &'a KernelSymbol,
    /// When it was submitted.
    pub launch: u64,
    /// Its number among the dispatches of its process, from 1.
    pub dispatch: u64,
    /// Its number among the launches of its kernel, if a filter may have dropped earlier ones.
    pub iteration: Option<u64>,
    /// The [`Agent::node`](super::Agent::node) that ran it.
    pub agent: u32,
    /// The hardware queue.
    pub queue: u64,
    /// The HIP stream; 0 is the default stream.
    pub stream: u64,
    /// The size of the grid, in work-items.
    pub grid: [u32; 3],
    /// The size of a work-group, in work-items.
    pub workgroup: [u32; 3],
    /// Bytes of local data share for each work-group.
    pub lds: u32,
    /// Bytes of scratch memory for each work-item.
    pub scratch: u32,
}

/// A memory copy.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Copy {
    /// Which of its ends are on a device.
    pub direction: Direction,
    /// When it was submitted.
    pub launch: u64,
    /// The [`Agent::node`](super::Agent::node) that it read from.
    pub source: u32,
    /// The [`Agent::node`](super::Agent::node) that it wrote to.
    pub destination: u32,
    /// The HIP stream; 0 is the default stream.
    pub stream: u64,
    /// How much it copied, which rocprofv3's CSV does not say.
    pub bytes: Option<u64>,
    /// Whether a runtime made it for its own purposes.
    pub internal: bool,
}

/// Which ends of a copy are on a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Neither.
    HostToHost,
    /// The destination.
    HostToDevice,
    /// The source.
    DeviceToHost,
    /// Both.
    DeviceToDevice,
}

impl Direction {
    /// Every direction.
    pub const ALL: [Self; 4] =
        [Self::HostToHost, Self::HostToDevice, Self::DeviceToHost, Self::DeviceToDevice];

    /// Its name in manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::HostToHost => "HOST_TO_HOST",
            Self::HostToDevice => "HOST_TO_DEVICE",
            Self::DeviceToHost => "DEVICE_TO_HOST",
            Self::DeviceToDevice => "DEVICE_TO_DEVICE",
        }
    }
}

/// An allocation or a release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Allocation {
    /// What it did.
    pub operation: Operation,
    /// The [`Agent::node`](super::Agent::node) that owns the memory.
    pub agent: Option<u32>,
    /// For scratch memory, the queue that it belongs to.
    pub queue: u64,
    /// The memory's address or handle.
    pub address: Option<u64>,
    /// Its size.
    pub bytes: Option<u64>,
}

/// What an [`Allocation`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operation {
    /// Took memory from a pool.
    Allocate,
    /// Gave it back.
    Free,
    /// Created a handle of the virtual memory API.
    VmemAllocate,
    /// Released one.
    VmemFree,
    /// Gave a queue scratch memory.
    ScratchAllocate,
    /// Took it back.
    ScratchFree,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 6] = [
        Self::Allocate,
        Self::Free,
        Self::VmemAllocate,
        Self::VmemFree,
        Self::ScratchAllocate,
        Self::ScratchFree,
    ];

    /// Its name in manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allocate => "ALLOCATE",
            Self::Free => "FREE",
            Self::VmemAllocate => "VMEM_ALLOCATE",
            Self::VmemFree => "VMEM_FREE",
            Self::ScratchAllocate => "SCRATCH_ALLOCATE",
            Self::ScratchFree => "SCRATCH_FREE",
        }
    }

    /// Its name in rocprofv3's files.
    pub fn label(self) -> &'static str {
        match self {
            Self::Allocate => "MEMORY_ALLOCATION_ALLOCATE",
            Self::Free => "MEMORY_ALLOCATION_FREE",
            Self::VmemAllocate => "MEMORY_ALLOCATION_VMEM_ALLOCATE",
            Self::VmemFree => "MEMORY_ALLOCATION_VMEM_FREE",
            Self::ScratchAllocate => "SCRATCH_MEMORY_ALLOC",
            Self::ScratchFree => "SCRATCH_MEMORY_FREE",
        }
    }

    /// The domain that it belongs to.
    pub fn domain(self) -> Domain {
        match self {
            Self::ScratchAllocate | Self::ScratchFree => Domain::Scratch,
            _ => Domain::Allocation,
        }
    }
}

/// The value of one counter for one dispatch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counter<'a> {
    /// Such as `SQ_WAVES`.
    pub name: &'a str,
    /// Summed over the chip.
    pub value: f64,
    /// The dispatch.
    pub kernel: Kernel<'a>,
}
