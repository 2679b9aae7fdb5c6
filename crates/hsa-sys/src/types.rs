//! Handles, signals and the small structures that calls exchange.

use std::ffi::c_void;
use std::sync::atomic::{AtomicI64, AtomicU64};

/// An `hsa_status_t`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub u32);

impl Status {
    /// The call succeeded.
    pub const SUCCESS: Self = Self(0);
    /// The call failed, for no stated reason.
    pub const ERROR: Self = Self(0x1000);
    /// The call succeeded, but with fewer compute units than were asked for.
    pub const CU_MASK_REDUCED: Self = Self(44);

    /// Whether the call succeeded.
    pub fn is_ok(self) -> bool {
        self == Self::SUCCESS
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub u64);
    )*};
}

handles! {
    /// An `hsa_agent_t`: a CPU or a GPU.
    Agent,
    /// An `hsa_signal_t`: the address of a [`SignalBlock`].
    Signal,
    /// An `hsa_executable_t`: loaded code objects.
    Executable,
    /// An `hsa_executable_symbol_t`.
    Symbol,
    /// An `hsa_amd_memory_pool_t`, or the `hsa_region_t` that has the same value.
    Pool,
}

impl Signal {
    /// No signal.
    pub const NONE: Self = Self(0);
    /// The condition that a signal's value is less than the one given.
    pub const LESS_THAN: u32 = 2;
    /// The attribute of a signal that raises no interrupt, so that the host can only poll it.
    pub const GPU_ONLY: u64 = 1;
}

/// The start of an `amd_signal_t`, which the host and the device share.
#[repr(C, align(64))]
#[derive(Debug, Default)]
pub struct SignalBlock {
    /// A user's signal or a doorbell.
    pub kind: i64,
    /// The signal's value.
    pub value: AtomicI64,
    /// How the device raises the signal's interrupt.
    pub event: [u64; 2],
    /// When its packet started, in the device's ticks.
    pub start: AtomicU64,
    /// When its packet ended.
    pub end: AtomicU64,
}

/// When a kernel or a copy ran, in ticks of the system's clock.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// When it started.
    pub start: u64,
    /// When it ended.
    pub end: u64,
}

/// The bit of a rectangle copy's direction that says that it writes to the device.
pub const COPY_TO_DEVICE: u32 = 1;
/// The bit that says that it reads from the device.
pub const COPY_FROM_DEVICE: u32 = 2;

/// An `hsa_dim3_t`.
pub type Dim3 = [u32; 3];

/// An `hsa_pitched_ptr_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct PitchedPointer {
    /// The first byte.
    pub base: *mut c_void,
    /// Bytes from one row to the next.
    pub pitch: usize,
    /// Bytes from one layer to the next.
    pub slice: usize,
}

/// The start of an `hsa_amd_pointer_info_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PointerInfo {
    /// The size of this structure, which the caller sets.
    pub size: u32,
    /// Where the memory came from.
    pub kind: u32,
    /// The allocation's addresses, size and user data.
    pub allocation: [usize; 4],
    /// Whose memory it is.
    pub owner: Agent,
}

impl PointerInfo {
    /// The kind of memory that the runtime does not know.
    pub const UNKNOWN: u32 = 0;
    /// The kind of host memory that was pinned.
    pub const LOCKED: u32 = 2;
}

/// How each event about a queue's scratch memory starts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ScratchEvent {
    /// Which event it is.
    pub kind: u32,
    /// The queue.
    pub queue: *const crate::Queue,
    /// What sort of scratch memory it is.
    pub flags: u32,
}

impl ScratchEvent {
    /// The flag of the second of a queue's two scratch memories.
    pub const ALTERNATE: u32 = 2;
}

/// The start of an `hsa_amd_event_scratch_alloc_end_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ScratchTakenEvent {
    /// Which memory was taken.
    pub event: ScratchEvent,
    /// The slot of the packet that needed it.
    pub dispatch: u64,
    /// Its size.
    pub bytes: usize,
}

/// The start of the table of AMD's loader extension.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LoaderTable {
    /// Finds the host's copy of an address in a loaded code object.
    pub query_host_address:
        Option<unsafe extern "C" fn(device: *const c_void, host: *mut *const c_void) -> Status>,
}

impl LoaderTable {
    /// The extension's number.
    pub const EXTENSION: u16 = 0x201;
    /// The extension's major version.
    pub const MAJOR: u16 = 1;
}

/// The same table, as far as the functions that describe loaded code objects.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct CodeObjectTable {
    /// Functions that we do not use.
    pub earlier: [usize; 3],
    /// Visits the code objects of an executable.
    pub iterate:
        Option<unsafe extern "C" fn(Executable, CodeObjectVisitor, data: *mut c_void) -> Status>,
    /// Answers one of the `CODE_` attributes of [`info`](crate::info).
    pub get_info:
        Option<unsafe extern "C" fn(object: u64, attribute: u32, value: *mut c_void) -> Status>,
}

/// Given each loaded code object in turn.
pub type CodeObjectVisitor =
    unsafe extern "C" fn(Executable, object: u64, data: *mut c_void) -> Status;
/// Given each agent in turn.
pub type AgentVisitor = unsafe extern "C" fn(Agent, data: *mut c_void) -> Status;
/// Given each pool in turn.
pub type PoolVisitor = unsafe extern "C" fn(Pool, data: *mut c_void) -> Status;
/// Given each symbol in turn.
pub type SymbolVisitor = unsafe extern "C" fn(Executable, Symbol, data: *mut c_void) -> Status;
/// Called on the runtime's thread when a signal meets its condition; true asks to be called again.
pub type SignalHandler = unsafe extern "C" fn(value: i64, data: *mut c_void) -> bool;
