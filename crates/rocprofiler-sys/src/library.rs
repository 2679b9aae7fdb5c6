//! Binds the functions of an sdk that is already in the process.

use std::ffi::{c_char, c_void};

use libloading::os::unix::Library;

use crate::{
    Abi, AgentId, AgentVersion, ConfigId, ContextId, CounterId, CounterInfoVersion, OnAgents,
    OnCounters, OnDispatch, OnTrace, OnValues, Status, TracingKind, Version, WORDS_V0, WORDS_V1,
};

/// Why the sdk cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The declarations may not fit it.
    #[error("rocprofiler-sdk {0} is not a version that rocspec knows (0.5, 0.6 and 1.x)")]
    UnknownVersion(Version),
    /// Its library is not loaded, or lacks a function.
    #[error("cannot use rocprofiler-sdk {0}: {1}")]
    Incomplete(Version, libloading::Error),
}

macro_rules! functions {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty;)*) => {
        /// The sdk's functions, under their names in C without `rocprofiler_`.
        #[derive(Debug)]
        pub struct Sdk {
            /// Its family of releases.
            pub abi: Abi,
            $(
                #[doc = concat!("The sdk's `", stringify!($name), "`.")]
                pub $name: unsafe extern "C" fn($($argument: $type),*) -> $result,
            )*
        }

        impl Sdk {
            /// Each function's name in C, and its type in Rust.
            pub fn signatures(abi: Abi) -> Vec<(String, &'static str)> {
                use std::any::type_name;
                let all = [$(
                    (stringify!($name), type_name::<unsafe extern "C" fn($($type),*) -> $result>())
                ),*];
                let other = if abi == Abi::V0 { "_v1" } else { "_v0" };
                let own = all.into_iter().filter(|(field, _)| !field.ends_with(other));
                own.map(|(field, signature)| (symbol(field, abi), signature)).collect()
            }

            fn bind(library: &Library, abi: Abi) -> Result<Self, libloading::Error> {
                // SAFETY: these are the types of `abi`, and the library is never closed.
                unsafe {
                    Ok(Self { abi, $($name: *library.get(symbol(stringify!($name), abi).as_bytes())?),* })
                }
            }
        }
    };
}

// A function that ends in `_v0` or `_v1` may be called only in that family.
functions! {
    fn get_status_string(status: Status) -> *const c_char;
    fn create_context(context: *mut ContextId) -> Status;
    fn start_context(context: ContextId) -> Status;
    fn query_available_agents(
        version: AgentVersion, take: OnAgents, agent_size: usize, data: *mut c_void,
    ) -> Status;
    fn iterate_agent_supported_counters(
        agent: AgentId, take: OnCounters, data: *mut c_void,
    ) -> Status;
    fn query_counter_info(
        counter: CounterId, version: CounterInfoVersion, info: *mut c_void,
    ) -> Status;
    fn query_record_counter_id(record: u64, counter: *mut CounterId) -> Status;
    fn create_counter_config(
        agent: AgentId, counters: *mut CounterId, count: usize, config: *mut ConfigId,
    ) -> Status;
    fn configure_callback_dispatch_counting_service(
        context: ContextId,
        choose: OnDispatch, choose_data: *mut c_void,
        take: OnValues, take_data: *mut c_void,
    ) -> Status;
    fn configure_callback_tracing_service_v0(
        context: ContextId, kind: TracingKind, operations: *const i32, count: usize,
        take: OnTrace<WORDS_V0>, data: *mut c_void,
    ) -> Status;
    fn configure_callback_tracing_service_v1(
        context: ContextId, kind: TracingKind, operations: *const i32, count: usize,
        take: OnTrace<WORDS_V1>, data: *mut c_void,
    ) -> Status;
}

fn symbol(field: &str, abi: Abi) -> String {
    let name = match (field, abi) {
        ("create_counter_config", Abi::V0) => "create_profile_config",
        _ => field.trim_end_matches("_v0").trim_end_matches("_v1"),
    };
    format!("rocprofiler_{name}")
}

impl Sdk {
    /// Binds the sdk that has announced itself as `version`. It loads no other.
    pub fn loaded(version: Version) -> Result<Self, LoadError> {
        let abi = version.abi().ok_or(LoadError::UnknownVersion(version))?;
        // SAFETY: with `RTLD_NOLOAD` no initialiser runs.
        unsafe { Library::open(Some(abi.soname()), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
            .and_then(|library| Self::bind(&std::mem::ManuallyDrop::new(library), abi))
            .map_err(|cause| LoadError::Incomplete(version, cause))
    }
}
