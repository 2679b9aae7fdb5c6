//! The sdk's types. Where we read only the first members of a struct, the rest are not declared.

use std::ffi::{c_char, c_int, c_void};

macro_rules! wrappers {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name(pub $inner);
    )*};
}

wrappers! {
    /// A set of services that start and stop together.
    ContextId(u64);
    /// A CPU or a GPU.
    AgentId(u64);
    /// A counter.
    CounterId(u64);
    /// A set of counters that one agent can collect at once. 0 is none.
    ConfigId(u64);
    /// A word of the tool's own, which the sdk hands back.
    UserData(u64);
    /// What a call returns.
    Status(u32);
    /// A family of callbacks.
    TracingKind(u32);
    /// A layout of [`Agent`].
    AgentVersion(u32);
    /// A layout of [`CounterInfo`].
    CounterInfoVersion(u32);
}

impl Status {
    /// It worked.
    pub const SUCCESS: Self = Self(0);
    /// The counters do not fit one pass.
    pub const EXCEEDS_HW_LIMIT: Self = Self(38);
}

impl TracingKind {
    /// ROCTx's [`PAUSE`] and [`RESUME`].
    pub const MARKER_CONTROL: Self = Self(8);
    /// Code objects, and their [`KERNEL_SYMBOL`]s.
    pub const CODE_OBJECT: Self = Self(10);
}

impl AgentVersion {
    /// The one that is declared here.
    pub const DECLARED: Self = Self(1);
}

impl CounterInfoVersion {
    /// The one that is declared here.
    pub const DECLARED: Self = Self(1);
}

/// The operation `roctxProfilerPause`.
pub const PAUSE: i32 = 0;
/// The operation `roctxProfilerResume`.
pub const RESUME: i32 = 1;
/// The operation whose payload is a [`KernelSymbol`].
pub const KERNEL_SYMBOL: i32 = 2;
/// The phase in which a call is entered, or code is loaded.
pub const PHASE_ENTER: u32 = 1;
/// The [`Agent::kind`] of a GPU.
pub const AGENT_GPU: u32 = 2;

/// What `rocprofiler_configure` returns.
#[derive(Debug)]
#[repr(C)]
pub struct ConfigureResult {
    /// The size of this struct.
    pub size: usize,
    /// Sets up the tool's services and returns 0. It is given a way to end early, and `tool_data`.
    pub initialize: unsafe extern "C" fn(*const c_void, *mut c_void) -> c_int,
    /// Called with `tool_data` as the process exits.
    pub finalize: unsafe extern "C" fn(*mut c_void),
    /// The tool's own.
    pub tool_data: *mut c_void,
}

/// The beginning of the description of a CPU or a GPU.
#[derive(Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "the members have the names of `agent_info.csv`")]
pub struct Agent {
    pub size: u64,
    pub id: AgentId,
    pub kind: u32,
    pub cpu_cores_count: u32,
    pub simd_count: u32,
    _banks_and_bases: [u32; 5],
    pub max_waves_per_simd: u32,
    _shares: [u32; 3],
    pub wave_front_size: u32,
    pub num_xcc: u32,
    pub cu_count: u32,
    _other_figures: [u32; 43],
    pub name: *const c_char,
    pub vendor_name: *const c_char,
    pub product_name: *const c_char,
    pub model_name: *const c_char,
    pub node_id: u32,
    pub logical_node_id: i32,
}

/// The description of a counter.
#[derive(Debug)]
#[repr(C)]
pub struct CounterInfo {
    /// The counter.
    pub id: CounterId,
    /// Such as `SQ_WAVES`.
    pub name: *const c_char,
    _texts_and_flags: [usize; 4],
}

impl Default for CounterInfo {
    fn default() -> Self {
        Self { id: CounterId(0), name: std::ptr::null(), _texts_and_flags: [0; 4] }
    }
}

/// The value of a counter in one part of the chip, such as one shader engine.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct CounterRecord {
    /// The counter and the part.
    pub id: u64,
    /// The value.
    pub counter_value: f64,
    _dispatch_and_agent: [u64; 3],
}

/// A dispatch. Its times are known once it has ended.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "the members have the names of `kernel_trace.csv`")]
pub struct Dispatch {
    pub size: u64,
    pub correlation_id: u64,
    _external_correlation: u64,
    pub start_timestamp: u64,
    pub end_timestamp: u64,
    _info_size: u64,
    pub agent_id: AgentId,
    pub queue_id: u64,
    pub kernel_id: u64,
    pub dispatch_id: u64,
    pub private_segment_size: u32,
    pub group_segment_size: u32,
    pub workgroup_size: [u32; 3],
    pub grid_size: [u32; 3],
    _reserved: [u8; 56],
}

/// The beginning of the description of a kernel that is loaded.
#[derive(Debug)]
#[repr(C)]
#[allow(missing_docs, reason = "the members have the names of `kernel_trace.csv`")]
pub struct KernelSymbol {
    pub size: u64,
    pub kernel_id: u64,
    _code_object: u64,
    pub kernel_name: *const c_char,
    _object_and_segments: [u64; 3],
    pub sgpr_count: u32,
    pub arch_vgpr_count: u32,
    pub accum_vgpr_count: u32,
}

/// What a tracing callback is told. Its correlation id has `WORDS` words.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct TracingRecord<const WORDS: usize> {
    _context_and_thread: [u64; 2],
    _correlation: [u64; WORDS],
    /// The family of callbacks.
    pub kind: TracingKind,
    /// What happened, within that family.
    pub operation: i32,
    /// Whether it begins or ends.
    pub phase: u32,
    /// Depends on the operation.
    pub payload: *mut c_void,
}

/// The `WORDS` of a [`TracingRecord`] in [`Abi::V0`](crate::Abi::V0).
pub const WORDS_V0: usize = 2;
/// The `WORDS` of a [`TracingRecord`] in [`Abi::V1`](crate::Abi::V1).
pub const WORDS_V1: usize = 3;

/// Is told of a traced operation.
pub type OnTrace<const WORDS: usize> =
    unsafe extern "C" fn(TracingRecord<WORDS>, *mut UserData, *mut c_void);
/// Chooses the counters of a dispatch, on the thread that submits it.
pub type OnDispatch = unsafe extern "C" fn(Dispatch, *mut ConfigId, *mut UserData, *mut c_void);
/// Takes the values of a dispatch that has ended.
pub type OnValues =
    unsafe extern "C" fn(Dispatch, *mut CounterRecord, usize, UserData, *mut c_void);
/// Takes a list of pointers to [`Agent`]s.
pub type OnAgents =
    unsafe extern "C" fn(AgentVersion, *mut *const c_void, usize, *mut c_void) -> Status;
/// Takes a list of an agent's counters.
pub type OnCounters = unsafe extern "C" fn(AgentId, *mut CounterId, usize, *mut c_void) -> Status;
