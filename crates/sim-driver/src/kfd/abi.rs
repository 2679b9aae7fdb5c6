//! The requests of `/dev/kfd` and their arguments.
//!
//! Arguments grow at their end from release to release, so a request is known by its number alone,
//! and each structure here stops after the last field that the driver uses.

/// The letter in the code of every KFD request.
const IOCTL_TYPE: u8 = b'K';

/// An `ioctl` code, taken apart.
#[derive(Clone, Copy, Debug)]
pub struct Code {
    pub number: u8,
    pub argument_bytes: usize,
}

impl Code {
    /// None for the request of another driver.
    pub fn parse(code: u32) -> Option<Self> {
        let [number, kind, ..] = code.to_le_bytes();
        (kind == IOCTL_TYPE)
            .then_some(Self { number, argument_bytes: (code >> 16 & 0x3fff) as usize })
    }
}

macro_rules! requests {
    ($($name:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Request { $($name = $number,)* }

        impl Request {
            pub fn numbered(number: u8) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

requests! {
    GetVersion = 0x01,
    CreateQueue = 0x02,
    DestroyQueue = 0x03,
    SetMemoryPolicy = 0x04,
    GetClockCounters = 0x05,
    UpdateQueue = 0x07,
    CreateEvent = 0x08,
    DestroyEvent = 0x09,
    SetEvent = 0x0a,
    ResetEvent = 0x0b,
    WaitEvents = 0x0c,
    SetScratchBackingVa = 0x11,
    GetTileConfig = 0x12,
    SetTrapHandler = 0x13,
    GetProcessApertures = 0x14,
    AcquireVm = 0x15,
    AllocMemory = 0x16,
    FreeMemory = 0x17,
    MapMemory = 0x18,
    UnmapMemory = 0x19,
    SetCuMask = 0x1a,
    GetQueueWaveState = 0x1b,
    GetDmabufInfo = 0x1c,
    ImportDmabuf = 0x1d,
    AllocQueueGws = 0x1e,
    SmiEvents = 0x1f,
    SharedVirtualMemory = 0x20,
    SetXnackMode = 0x21,
    AvailableMemory = 0x23,
    ExportDmabuf = 0x24,
    RuntimeEnable = 0x25,
    DebugTrap = 0x26,
    IpcImportHandle = 0x80,
    IpcExportHandle = 0x81,
    PcSample = 0x85,
}

pub const QUEUE_SDMA: u32 = 1;
pub const QUEUE_AQL: u32 = 2;
pub const QUEUE_SDMA_XGMI: u32 = 3;
pub const QUEUE_SDMA_BY_ENGINE: u32 = 4;

pub const MEMORY_KIND: u32 = 0x1f;
pub const MEMORY_VRAM: u32 = 1;
pub const MEMORY_GTT: u32 = 2;
pub const MEMORY_USERPTR: u32 = 4;
pub const MEMORY_DOORBELL: u32 = 8;
pub const MEMORY_MMIO: u32 = 16;

pub const EVENT_SIGNAL: u32 = 0;
pub const WAIT_COMPLETE: u32 = 0;
pub const WAIT_TIMEOUT: u32 = 1;

/// Integers only, so that whatever bytes the runtime passes are a valid value.
pub trait Plain: Copy {}

impl Plain for u32 {}
impl Plain for i32 {}
impl Plain for u64 {}

macro_rules! structures {
    ($($name:ident { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name { $(pub $field: $type),* }

        impl Plain for $name {}
    )*};
}

structures! {
    Version { major: u32, minor: u32 }
    CreateQueue {
        ring_base: u64, write_pointer: u64, read_pointer: u64, doorbell_offset: u64,
        ring_bytes: u32, gpu_id: u32, queue_type: u32, percentage: u32, priority: u32, queue_id: u32,
    }
    UpdateQueue { ring_base: u64, queue_id: u32 }
    ClockCounters { gpu: u64, cpu: u64, system: u64, system_hz: u64, gpu_id: u32 }
    CreateEvent {
        page_offset: u64, trigger_data: u32, event_type: u32, auto_reset: u32, node_id: u32,
        event_id: u32, slot_index: u32,
    }
    WaitEvents { entries: u64, count: u32, wait_for_all: u32, timeout_ms: u32, result: u32 }
    WaitEntry { last_age: u64, exception: [u64; 3], extension: u64, event_id: u32 }
    ProcessApertures { entries: u64, count: u32 }
    Apertures {
        lds_base: u64, lds_limit: u64, scratch_base: u64, scratch_limit: u64,
        gpuvm_base: u64, gpuvm_limit: u64, gpu_id: u32,
    }
    AllocMemory { address: u64, len: u64, handle: u64, mmap_offset: u64, gpu_id: u32, flags: u32 }
    MapMemory { handle: u64, gpu_ids: u64, count: u32, done: u32 }
    AvailableMemory { bytes: u64, gpu_id: u32 }
}
