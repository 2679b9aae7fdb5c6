//! The class `RoctxProfiler`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::API;

/// Resumes recording for a `with` block or, as a decorator, for each call of a function, and
/// pauses it afterwards.
#[pyclass(frozen, module = "roctx.context_decorators")]
pub(crate) struct RoctxProfiler {
    #[pyo3(get)]
    tid: u64,
}

#[pymethods]
impl RoctxProfiler {
    #[new]
    #[pyo3(signature = (tid = 0))]
    fn new(tid: u64) -> Self {
        Self { tid }
    }

    fn __enter__(&self) -> i32 {
        API.resume(self.tid)
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<'_, PyTuple>) {
        API.pause(self.tid);
    }
}
