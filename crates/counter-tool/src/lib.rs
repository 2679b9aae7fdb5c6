//! Collects hardware counters for each dispatch, as a client of AMD's rocprofiler-sdk.
//!
//! It is a library of its own, in a run of its own: once the HSA runtime finds a
//! `rocprofiler_configure` in the process, it no longer loads the main tool. Whatever goes wrong
//! becomes a note in the log, and the workload runs on. `profiler` tests it against a mock sdk.

mod collector;
mod journal;
mod pause;
mod queries;

use std::ffi::{c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;

use rocprofiler_sys::{ConfigureResult, Sdk, Version};
use rocspec_record::{CounterSettings, Record};

use crate::collector::Collector;

static COLLECTOR: OnceLock<Collector> = OnceLock::new();

fn settings() -> Option<&'static CounterSettings> {
    static SETTINGS: OnceLock<Option<CounterSettings>> = OnceLock::new();
    SETTINGS.get_or_init(CounterSettings::from_environment).as_ref()
}

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    // Now, before the workload can change its environment.
    settings();
}

/// The sdk calls this as the first runtime starts. Null declines.
///
/// The client's name is left unset, because its place differs between 0.x and 1.x.
#[unsafe(no_mangle)]
extern "C" fn rocprofiler_configure(
    version: Version,
    _version_text: *const c_char,
    _priority: u32,
    _client: *mut c_void,
) -> *mut ConfigureResult {
    let Some(settings) = settings() else { return null_mut() };
    let sdk = match Sdk::loaded(version) {
        Ok(sdk) => sdk,
        Err(error) => {
            journal::note(&error.to_string());
            return null_mut();
        }
    };
    // A second sdk in the process would count every dispatch again.
    if COLLECTOR.set(Collector::new(sdk, &settings.names)).is_err() {
        return null_mut();
    }
    let size = size_of::<ConfigureResult>();
    Box::leak(Box::new(ConfigureResult { size, initialize, finalize, tool_data: null_mut() }))
}

extern "C" fn initialize(_end_early: *const c_void, _data: *mut c_void) -> c_int {
    if let Some(Err(reason)) = COLLECTOR.get().map(Collector::start) {
        journal::note(&reason);
    }
    0
}

extern "C" fn finalize(_data: *mut c_void) {
    if journal::is_open() {
        journal::write(&Record::Exit);
    }
}
