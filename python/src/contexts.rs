//! The classes of `roctx.context_decorators`. They are native to make `with` fast, and keep no
//! state between entry and exit, so that one instance serves recursion and threads.

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::{API, range_push};

/// A range around a `with` block or, as a decorator, around each call of a function.
///
/// `with` yields the range's level. With None for a message there is no range, and `with`
/// yields this object.
#[pyclass(frozen, module = "roctx.context_decorators")]
pub(crate) struct RoctxRange {
    #[pyo3(get)]
    msg: Option<Py<PyString>>,
}

#[pymethods]
impl RoctxRange {
    #[new]
    #[pyo3(signature = (msg = None))]
    fn new(msg: Option<Py<PyString>>) -> Self {
        Self { msg }
    }

    fn __enter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        Ok(match &this.get().msg {
            Some(msg) => range_push(msg.bind(this.py())).into_pyobject(this.py())?.into_any(),
            None => this.clone().into_any(),
        })
    }

    #[pyo3(signature = (_kind, _value, _traceback, /))]
    fn __exit__(
        &self,
        _kind: &Bound<'_, PyAny>,
        _value: &Bound<'_, PyAny>,
        _traceback: &Bound<'_, PyAny>,
    ) {
        if self.msg.is_some() {
            API.pop();
        }
    }

    fn __call__<'py>(
        this: &Bound<'py, Self>,
        func: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        decorate(this, func)
    }
}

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

    #[pyo3(signature = (_kind, _value, _traceback, /))]
    fn __exit__(
        &self,
        _kind: &Bound<'_, PyAny>,
        _value: &Bound<'_, PyAny>,
        _traceback: &Bound<'_, PyAny>,
    ) {
        API.pause(self.tid);
    }

    fn __call__<'py>(
        this: &Bound<'py, Self>,
        func: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        decorate(this, func)
    }
}

/// The wrapper is written in Python, as only a real function binds, pickles and inspects like one.
fn decorate<'py>(
    context: &Bound<'py, PyAny>,
    function: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    context.py().import("roctx._decorate")?.call_method1("decorate", (context, function))
}
