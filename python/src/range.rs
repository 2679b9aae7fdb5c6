//! The class `RoctxRange`, written against CPython's stable ABI: PyO3's bookkeeping for each call
//! would make `with RoctxRange(...)` slower than an empty class written in Python.
//!
//! One instance serves recursion, threads and tasks at once. In a plain function it pushes and pops.
//! A generator or a coroutine may be suspended inside the block, while others use the thread's
//! stack, so there it starts and stops a range, whose id it keeps under the frame's address.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use pyo3::exceptions::PyTypeError;
use pyo3::ffi::{self, Py_ssize_t, PyObject, PyTypeObject};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyType};

use crate::{API, replaced};

const DOC: &CStr = c"RoctxRange(msg=None)
--

A range around a `with` block or, as a decorator, around each call of a function.

`with` yields the range's level. In a generator or an `async` function the range is that
of `rangeStart`, and its level 0. With None for a message there is no range, and `with`
yields this object.";

#[repr(C)]
struct Range {
    base: PyObject,
    /// An owned `str` or `None`.
    message: *mut PyObject,
    /// The message's own UTF-8 form, or null for no range.
    text: *const c_char,
    /// Made on first need. The interpreter's lock guards it.
    started: Option<Box<Started>>,
}

/// The ids of the ranges that are open in each frame, innermost last.
#[derive(Default)]
struct Started(HashMap<*mut ffi::PyFrameObject, Vec<u64>>);

impl Started {
    fn take(&mut self, frame: *mut ffi::PyFrameObject) -> Option<u64> {
        let ids = self.0.get_mut(&frame)?;
        let id = ids.pop();
        if ids.is_empty() {
            self.0.remove(&frame);
        }
        id
    }
}

/// Creates the class.
pub(crate) fn class(py: Python<'_>) -> PyResult<Bound<'_, PyType>> {
    let method = |name: &'static CStr, ml_flags, ml_meth| ffi::PyMethodDef {
        ml_name: name.as_ptr(),
        ml_meth,
        ml_flags,
        ml_doc: ptr::null(),
    };
    // The class refers to these for as long as the process lives.
    let methods = Box::leak(Box::new([
        method(c"__enter__", ffi::METH_NOARGS, ffi::PyMethodDefPointer { PyCFunction: enter }),
        method(c"__exit__", ffi::METH_FASTCALL, ffi::PyMethodDefPointer { PyCFunctionFast: exit }),
        ffi::PyMethodDef::zeroed(),
    ]));
    let members = Box::leak(Box::new([
        ffi::PyMemberDef {
            name: c"msg".as_ptr(),
            type_code: ffi::Py_T_OBJECT_EX,
            offset: std::mem::offset_of!(Range, message) as Py_ssize_t,
            flags: ffi::Py_READONLY,
            doc: ptr::null(),
        },
        ffi::PyMemberDef::default(),
    ]));
    let mut slots = [
        (ffi::Py_tp_doc, DOC.as_ptr().cast_mut().cast()),
        (ffi::Py_tp_new, new as *mut c_void),
        (ffi::Py_tp_dealloc, dealloc as *mut c_void),
        (ffi::Py_tp_methods, methods.as_mut_ptr().cast()),
        (ffi::Py_tp_members, members.as_mut_ptr().cast()),
        (0, ptr::null_mut()),
    ]
    .map(|(slot, pfunc)| ffi::PyType_Slot { slot, pfunc });
    let mut spec = ffi::PyType_Spec {
        name: c"roctx.context_decorators.RoctxRange".as_ptr(),
        basicsize: size_of::<Range>() as c_int,
        itemsize: 0,
        flags: ffi::Py_TPFLAGS_DEFAULT as c_uint,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: each slot has the signature that CPython expects, and the result is a new reference.
    let class = unsafe { Bound::from_owned_ptr_or_err(py, ffi::PyType_FromSpec(&mut spec)) }?;
    Ok(class.cast_into()?)
}

unsafe extern "C" fn new(
    class: *mut PyTypeObject,
    arguments: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: CPython calls this attached to the interpreter, with our class, a tuple, and a dict
    // or null. The instance is allocated with the size of `Range`, zeroed.
    unsafe {
        let py = Python::assume_attached();
        let mut message = ptr::null_mut();
        if keywords.is_null() && ffi::Py_SIZE(arguments) == 1 {
            message = ffi::PyTuple_GetItem(arguments, 0);
        } else {
            let mut names = [c"msg".as_ptr().cast_mut(), ptr::null_mut()];
            let (format, names) = (c"|O:RoctxRange".as_ptr(), names.as_mut_ptr());
            if ffi::PyArg_ParseTupleAndKeywords(arguments, keywords, format, names, &mut message)
                == 0
            {
                return ptr::null_mut();
            }
        }
        let Ok(message) = Borrowed::from_ptr_or_opt(py, message).map_or(Ok(None), encodable) else {
            Python::attach(|py| PyTypeError::new_err("msg must be a str or None").restore(py));
            return ptr::null_mut();
        };
        let range = ffi::PyType_GenericAlloc(class, 0).cast::<Range>();
        if let Some(range) = range.as_mut() {
            (range.message, range.text) = match message {
                Some((message, text)) => (message.into_ptr(), text),
                None => (ffi::Py_NewRef(ffi::Py_None()), ptr::null()),
            };
        }
        range.cast()
    }
}

/// `message` as a string that has a UTF-8 form, with that form; `None` for `None`.
#[inline]
fn encodable<'py>(
    message: Borrowed<'_, 'py, PyAny>,
) -> PyResult<Option<(Bound<'py, PyString>, *const c_char)>> {
    if message.is_none() {
        return Ok(None);
    }
    let exact = message.cast_exact::<PyString>();
    let message = exact.or_else(|_| message.cast::<PyString>())?;
    if let Ok(text) = message.to_str() {
        return Ok(Some((message.to_owned(), text.as_ptr().cast())));
    }
    let message = replaced(&message);
    let text = message.to_str()?.as_ptr().cast();
    Ok(Some((message, text)))
}

unsafe extern "C" fn dealloc(this: *mut PyObject) {
    // SAFETY: `this` is a dead `Range` from `PyType_GenericAlloc`, without garbage collection. It
    // owns a reference to its class, and one to its message.
    unsafe {
        let (class, message) = (ffi::Py_TYPE(this), (*this.cast::<Range>()).message);
        drop((*this.cast::<Range>()).started.take());
        ffi::PyObject_Free(this.cast());
        ffi::Py_DECREF(message);
        ffi::Py_DECREF(class.cast());
    }
}

unsafe extern "C" fn enter(this: *mut PyObject, _: *mut PyObject) -> *mut PyObject {
    // SAFETY: CPython has checked that `this` is a `Range`, whose message keeps its text alive.
    unsafe {
        let text = (*this.cast::<Range>()).text;
        if text.is_null() {
            return ffi::Py_NewRef(this);
        }
        let Some(frame) = suspendable_frame(Python::assume_attached()) else {
            return ffi::PyLong_FromLong(API.push(text).into());
        };
        let id = API.start(text);
        let started = (*this.cast::<Range>()).started.get_or_insert_default();
        started.0.entry(frame).or_default().push(id);
        ffi::PyLong_FromLong(0)
    }
}

/// The calling frame, if it is that of a generator or a coroutine.
#[inline]
fn suspendable_frame(py: Python<'_>) -> Option<*mut ffi::PyFrameObject> {
    /// `CO_GENERATOR`, `CO_COROUTINE` and `CO_ASYNC_GENERATOR`.
    const SUSPENDABLE: u32 = 0x20 | 0x80 | 0x200;
    /// Owned references to code that was found to be plain. Reading the flags by name each time
    /// would cost as much as recording the range.
    static PLAIN: [AtomicPtr<PyObject>; 61] = [const { AtomicPtr::new(ptr::null_mut()) }; 61];

    // SAFETY: the thread is attached. The frame is null or borrowed, and its code a new reference.
    let (frame, code) = unsafe {
        let frame = ptr::NonNull::new(ffi::PyEval_GetFrame())?.as_ptr();
        (frame, Bound::from_owned_ptr(py, PyFrame_GetCode(frame)))
    };
    let known = &PLAIN[code.as_ptr().addr() % PLAIN.len()];
    if known.load(Ordering::Relaxed) == code.as_ptr() {
        return None;
    }
    let flags: u32 = code.getattr(intern!(py, "co_flags")).ok()?.extract().ok()?;
    if flags & SUSPENDABLE != 0 {
        return Some(frame);
    }
    // SAFETY: the thread is attached, and the place held null or a reference of its own.
    unsafe { ffi::Py_XDECREF(known.swap(code.into_ptr(), Ordering::Relaxed)) };
    None
}

unsafe extern "C" {
    /// Part of the stable ABI, but not of PyO3's declarations of it.
    fn PyFrame_GetCode(frame: *mut ffi::PyFrameObject) -> *mut PyObject;
}

unsafe extern "C" fn exit(
    this: *mut PyObject,
    _: *mut *mut PyObject,
    _: Py_ssize_t,
) -> *mut PyObject {
    // SAFETY: CPython has checked that `this` is a `Range`.
    unsafe {
        let range = this.cast::<Range>();
        // Before the borrow: making the frame's object may run the collector, and so any code.
        let frame = (*range).started.is_some().then(|| ffi::PyEval_GetFrame());
        match frame.and_then(|frame| (*range).started.as_mut()?.take(frame)) {
            Some(id) => API.stop(id),
            None if (*range).text.is_null() => {}
            None => _ = API.pop(),
        }
        ffi::Py_NewRef(ffi::Py_None())
    }
}
