//! `roctx._native`: the functions and context classes of the Python module `roctx`.
//!
//! The doc comments here are the Python docstrings; `roctx/_native.pyi` gives the types.

mod profiler;
mod range;

use std::ffi::{c_char, c_int};
use std::ptr;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use roctx::raw::Client;

static API: Client = Client::new();

/// Calls `call` with `text` as a C string: its own UTF-8 form, which CPython ends with a zero byte.
#[inline]
fn with_c_string<T>(text: &Bound<'_, PyString>, call: impl FnOnce(*const c_char) -> T) -> T {
    match text.to_str() {
        Ok(utf8) => call(utf8.as_ptr().cast()),
        Err(_) => call(replaced(text).to_str().map_or(ptr::null(), |utf8| utf8.as_ptr().cast())),
    }
}

/// `text` with replacement characters for its lone surrogates, which UTF-8 lacks.
#[cold]
fn replaced<'py>(text: &Bound<'py, PyString>) -> Bound<'py, PyString> {
    PyString::new(text.py(), &text.to_string_lossy())
}

/// Record an instant. None records nothing.
#[pyfunction]
#[pyo3(signature = (msg))]
fn mark(msg: Option<&Bound<'_, PyString>>) {
    if let Some(msg) = msg {
        // SAFETY: `with_c_string` gives null or a C string.
        with_c_string(msg, |text| unsafe { API.mark(text) });
    }
}

/// Open a range inside this thread's open ones, and return its level, from 0.
#[pyfunction(name = "rangePush")]
fn range_push(msg: &Bound<'_, PyString>) -> c_int {
    // SAFETY: `with_c_string` gives null or a C string.
    with_c_string(msg, |text| unsafe { API.push(text) })
}

/// Close this thread's innermost range, and return its level, or -1 if none is open.
#[pyfunction(name = "rangePop")]
fn range_pop() -> c_int {
    API.pop()
}

/// Open a range that may end on any thread, and return its id. None opens nothing.
#[pyfunction(name = "rangeStart")]
#[pyo3(signature = (msg))]
fn range_start(msg: Option<&Bound<'_, PyString>>) -> Option<u64> {
    // SAFETY: `with_c_string` gives null or a C string.
    msg.map(|msg| with_c_string(msg, |text| unsafe { API.start(text) }))
}

/// Close the range with this id. None and unknown ids are ignored.
#[pyfunction(name = "rangeStop")]
#[pyo3(signature = (id = 0))]
fn range_stop(id: Option<u64>) {
    if let Some(id) = id {
        API.stop(id);
    }
}

/// Stop all recording in the process. Pauses do not nest.
#[pyfunction(name = "profilerPause")]
#[pyo3(signature = (tid = 0))]
fn profiler_pause(tid: u64) -> c_int {
    API.pause(tid)
}

/// End a pause.
#[pyfunction(name = "profilerResume")]
#[pyo3(signature = (tid = 0))]
fn profiler_resume(tid: u64) -> c_int {
    API.resume(tid)
}

/// Return the id by which the trace knows this thread.
#[pyfunction(name = "getThreadId")]
fn get_thread_id() -> u64 {
    API.thread_id()
}

/// Name this thread in the trace.
#[pyfunction(name = "nameOsThread")]
fn name_os_thread(name: &Bound<'_, PyString>) -> c_int {
    // SAFETY: `with_c_string` gives null or a C string.
    with_c_string(name, |name| unsafe { API.name_thread(name) })
}

/// Name a HIP device in the trace.
#[pyfunction(name = "nameHipDevice")]
#[pyo3(signature = (name, device_id = 0))]
fn name_hip_device(name: &Bound<'_, PyString>, device_id: c_int) -> c_int {
    // SAFETY: `with_c_string` gives null or a C string.
    with_c_string(name, |name| unsafe { API.name_hip_device(name, device_id) })
}

#[pymodule]
mod _native {
    use super::*;
    #[pymodule_export]
    use super::{
        get_thread_id, mark, name_hip_device, name_os_thread, profiler_pause, profiler_resume,
        range_pop, range_push, range_start, range_stop,
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let py = module.py();
        // Written in Python, as only a real function binds, pickles and inspects like one.
        let decorate = py.import("roctx._decorate")?.getattr("decorate")?;
        for class in [range::class(py)?, py.get_type::<profiler::RoctxProfiler>()] {
            class.setattr("__call__", &decorate)?;
            module.add(class.name()?, class)?;
        }

        let version = PyDict::new(py);
        for (part, number) in [
            ("major", env!("CARGO_PKG_VERSION_MAJOR")),
            ("minor", env!("CARGO_PKG_VERSION_MINOR")),
            ("patch", env!("CARGO_PKG_VERSION_PATCH")),
        ] {
            version.set_item(part, number.parse::<u32>()?)?;
        }
        version.set_item("version", env!("CARGO_PKG_VERSION"))?;
        module.add("version_info", version)
    }
}
