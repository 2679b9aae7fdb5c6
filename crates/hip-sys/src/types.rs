//! The types and constants of the runtime API.

use std::ffi::{c_char, c_int, c_uint, c_void};

/// Asks `hipHostMalloc` for memory that kernels can reach.
pub const HOST_MAPPED: c_uint = 2;
/// Asks `hipHostMalloc` for memory that the host and a running kernel see alike.
pub const HOST_COHERENT: c_uint = 0x4000_0000;

/// A `hipError_t`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Status(pub c_int);

impl Status {
    /// The call succeeded.
    pub const SUCCESS: Self = Self(0);
    /// An allocation failed.
    pub const OUT_OF_MEMORY: Self = Self(2);
    /// No GPU is visible.
    pub const NO_DEVICE: Self = Self(100);
    /// A module has no such symbol.
    pub const NOT_FOUND: Self = Self(500);
    /// The work that was asked about has not finished.
    pub const NOT_READY: Self = Self(600);
}

/// A `hipMemcpyKind`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyKind {
    /// Within host memory.
    HostToHost,
    /// To a GPU.
    HostToDevice,
    /// From a GPU.
    DeviceToHost,
    /// Within a GPU, or between two.
    DeviceToDevice,
    /// As the two addresses say.
    Default,
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(pub *mut c_void);

        impl $name {
            /// The null handle.
            pub const NULL: Self = Self(std::ptr::null_mut());
        }
    )*};
}

handles! {
    /// A `hipStream_t`. The null one is the default stream.
    Stream,
    /// A `hipEvent_t`.
    Event,
    /// A `hipModule_t`: a loaded code object.
    Module,
    /// A `hipFunction_t`: a kernel of a module.
    Kernel,
}

/// A `hipDeviceProp_tR0600`, with the fields that we do not read left unnamed.
#[repr(C)]
pub struct DeviceProperties {
    /// The product's name, ending in NUL.
    pub name: [c_char; 256],
    _identity: [u8; 32],
    /// Bytes of device memory.
    pub total_memory: usize,
    /// Bytes of LDS that a work-group may have.
    pub shared_memory_per_block: usize,
    _registers: c_int,
    /// Lanes in a wave.
    pub warp_size: c_int,
    _pitch: usize,
    /// Work-items that a work-group may have.
    pub max_threads_per_block: c_int,
    _dimensions: [c_int; 6],
    /// The top clock, in kHz.
    pub clock_rate: c_int,
    _limits: [u8; 36],
    /// Compute units, or pairs of them on RDNA.
    pub multiprocessors: c_int,
    _features: [u8; 192],
    /// The card's PCI bus.
    pub pci_bus: c_int,
    /// Its number on that bus.
    pub pci_device: c_int,
    /// Its PCI domain.
    pub pci_domain: c_int,
    _addressing: [c_int; 3],
    /// The top clock of the memory, in kHz.
    pub memory_clock_rate: c_int,
    /// Width of the memory bus.
    pub memory_bus_bits: c_int,
    /// Bytes of L2 cache.
    pub l2_bytes: c_int,
    _more_features: [u8; 540],
    /// The architecture with its features, as in `gfx942:sramecc+:xnack-`, ending in NUL.
    pub arch_name: [c_char; 256],
    _amd_features: [u8; 56],
}
