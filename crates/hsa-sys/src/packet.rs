//! AQL packets, and the queues that carry them.

use std::ffi::c_void;

use crate::{Signal, Status};

/// A packet of any type. The fields have these meanings in a kernel dispatch; in the other
/// standard packets only `header` and `completion` do.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packet {
    /// The type in the low byte, then the barrier bit and the two fence scopes.
    pub header: u16,
    /// The number of dimensions. In a vendor's packet, the low byte is its format.
    pub setup: u16,
    /// Work-items in a work-group.
    pub workgroup: [u16; 3],
    /// Zero.
    pub reserved0: u16,
    /// Work-items in the grid.
    pub grid: [u32; 3],
    /// Bytes of scratch for each work-item.
    pub scratch: u32,
    /// Bytes of LDS for each work-group.
    pub lds: u32,
    /// The address of the kernel's descriptor on the device.
    pub kernel_object: u64,
    /// The address of the arguments.
    pub arguments: u64,
    /// Zero.
    pub reserved1: u64,
    /// Lowered by one when the packet is done, unless it is [`Signal::NONE`].
    pub completion: Signal,
}

impl Packet {
    /// The bits of the header that hold the type.
    pub const TYPE_MASK: u16 = 0xff;
    /// The type of a vendor's packet.
    pub const VENDOR: u16 = 0;
    /// The type of a kernel dispatch.
    pub const DISPATCH: u16 = 2;
    /// The type of a barrier that waits for all of its signals.
    pub const BARRIER_AND: u16 = 3;
    /// The header bit that holds a packet back until all earlier ones are done.
    pub const BARRIER_BIT: u16 = 1 << 8;
    /// The bits of the header that hold the scope of the release fence.
    pub const RELEASE_FENCE_MASK: u16 = 0b11 << 11;
    /// The format of AMD's packet for a cluster launch. Newer than the tested headers.
    pub const CLUSTER_FORMAT: u8 = 3;
}

/// An `hsa_queue_t`.
#[repr(C)]
#[derive(Debug)]
pub struct Queue {
    /// Who may write to it.
    pub kind: u32,
    /// Which packets it takes.
    pub features: u32,
    /// The ring.
    pub packets: *mut Packet,
    /// Rung with the index of the last packet written.
    pub doorbell: Signal,
    /// Packets in the ring: a power of two.
    pub size: u32,
    /// Zero.
    pub reserved: u32,
    /// Unique in the process.
    pub id: u64,
}

impl Queue {
    /// The kind of queue that takes cooperative launches.
    pub const COOPERATIVE: u32 = 2;
}

/// One request to `hsa_amd_queue_create`. Newer than the tested headers.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueDescriptor {
    /// [`Self::VERSION`] for this layout.
    pub version: u16,
    /// Not known to us.
    pub flags: u16,
    /// [`Self::COMPUTE`] for a queue that runs kernels.
    pub engine: u8,
    /// The size of the ring in bytes.
    pub ring_bytes: u32,
    /// As for `hsa_amd_queue_set_priority`.
    pub priority: u32,
    /// Told of the queue's errors.
    pub on_error: Option<QueueErrorHandler>,
    /// Passed to `on_error`.
    pub data: *mut c_void,
    /// Receives the queue.
    pub queue: *mut Queue,
    /// The compute units to use, or null for all.
    pub cu_mask: *const u32,
    /// As [`Queue::kind`].
    pub kind: u32,
    /// Expected bytes of scratch for each work-item.
    pub scratch: u32,
    /// Bits in `cu_mask`.
    pub cu_mask_bits: u32,
    /// Zero.
    pub reserved: [u32; 9],
}

impl QueueDescriptor {
    /// The version that has this layout.
    pub const VERSION: u16 = 1;
    /// The engine that runs kernels.
    pub const COMPUTE: u8 = 0;
}

const _: () = assert!(size_of::<QueueDescriptor>() == 96);
const _: () = assert!(std::mem::offset_of!(QueueDescriptor, cu_mask_bits) == 56);

/// Told when a queue fails.
pub type QueueErrorHandler = unsafe extern "C" fn(Status, *mut Queue, data: *mut c_void);
/// Passes packets on towards the device.
pub type PacketWriter = unsafe extern "C" fn(packets: *const Packet, count: u64);
/// Given the packets of an intercept queue; `index` is the first one's place in that queue.
pub type PacketHandler = unsafe extern "C" fn(
    packets: *const Packet,
    count: u64,
    index: u64,
    data: *mut c_void,
    write: PacketWriter,
);
