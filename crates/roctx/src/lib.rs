//! ROCTx marks and ranges for Rust.
//!
//! The calls go to the profiler that runs the program, found at run time, so these ranges nest
//! with those of C and Python code in the same process. Without a profiler they cost almost
//! nothing. Text ends at its first zero byte.
//!
//! ```
//! let solve = roctx::range("solve");
//! for step in 0..3 {
//!     let sweep = roctx::range("sweep");
//!     assert_eq!(sweep.level(), solve.level() + 1);
//!     roctx::mark(&format!("step {step}"));
//! }
//!
//! let upload = roctx::start("upload");
//! std::thread::spawn(move || drop(upload)).join().unwrap();
//! ```

#[cfg(feature = "tracing")]
mod layer;
pub mod raw;
mod static_tls;

use std::ffi::{c_char, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

#[cfg(feature = "tracing")]
pub use layer::TracingLayer;
/// Puts a range around each call of a function, named after it or by the `&str` in brackets.
///
/// ```
/// #[roctx::instrument]
/// fn solve<const N: usize>() -> i32 {
///     #![allow(clippy::let_and_return)]
///     let level = roctx::range("inner").level();
///     level
/// }
/// assert_eq!(solve::<3>(), 1);
///
/// #[roctx::instrument(&format!("load {path}"))]
/// async fn load(path: &str) {}
/// ```
///
/// The range of an `async fn` is that of [`start`], from its first poll until it ends or is dropped.
///
/// ```compile_fail
/// #[roctx::instrument]
/// struct NoFunction { field: fn() }
/// ```
#[cfg(feature = "macros")]
pub use roctx_macros::instrument;

static API: raw::Client = raw::Client::new();

/// Records an instant.
#[inline]
pub fn mark(text: &str) {
    // SAFETY: `with_c_string` gives null or a C string.
    with_c_string(text, |text| unsafe { API.mark(text) });
}

/// Opens a range inside this thread's open ones, until the guard is dropped.
#[inline]
pub fn range(text: &str) -> Range {
    // SAFETY: `with_c_string` gives null or a C string.
    let level = with_c_string(text, |text| unsafe { API.push(text) });
    Range { level, stays_on_its_thread: PhantomData }
}

/// An open range on its thread's stack. Dropping it closes the innermost one, so drop guards in
/// the reverse of their order, as scopes do. Across an `await`, use [`start`].
///
/// ```compile_fail
/// let range = roctx::range("here");
/// std::thread::spawn(move || drop(range));
/// ```
#[derive(Debug)]
#[must_use = "the range ends when this guard is dropped"]
pub struct Range {
    level: i32,
    stays_on_its_thread: PhantomData<*const ()>,
}

impl Range {
    /// How many ranges enclose this one.
    pub fn level(&self) -> i32 {
        self.level
    }
}

impl Drop for Range {
    #[inline]
    fn drop(&mut self) {
        API.pop();
    }
}

/// Opens a range that may overlap others and end on any thread, until the guard is dropped.
#[inline]
pub fn start(text: &str) -> ProcessRange {
    // SAFETY: `with_c_string` gives null or a C string.
    ProcessRange { id: with_c_string(text, |text| unsafe { API.start(text) }) }
}

/// An open range that belongs to no thread.
#[derive(Debug)]
#[must_use = "the range ends when this guard is dropped"]
pub struct ProcessRange {
    id: u64,
}

impl ProcessRange {
    /// The range's id, from 1.
    pub fn id(&self) -> u64 {
        self.id
    }
}

impl Drop for ProcessRange {
    #[inline]
    fn drop(&mut self) {
        API.stop(self.id);
    }
}

/// Stops all recording in the process, until [`resume`]. Pauses do not nest.
pub fn pause() {
    API.pause(raw::ALL_THREADS);
}

/// Ends a pause.
pub fn resume() {
    API.resume(raw::ALL_THREADS);
}

/// Pauses until the guard is dropped.
pub fn paused() -> Paused {
    pause();
    Paused(())
}

/// A pause, which ends when this is dropped.
#[derive(Debug)]
#[must_use = "recording resumes when this guard is dropped"]
pub struct Paused(());

impl Drop for Paused {
    fn drop(&mut self) {
        resume();
    }
}

/// The id by which the trace knows the calling thread.
pub fn thread_id() -> u64 {
    API.thread_id()
}

/// Names the calling thread in the trace.
pub fn name_thread(name: &str) {
    // SAFETY: `with_c_string` gives null or a C string.
    with_c_string(name, |name| unsafe { API.name_thread(name) });
}

/// Names the HSA agent with this handle in the trace.
pub fn name_hsa_agent(name: &str, handle: u64) {
    // SAFETY: `with_c_string` gives null or a C string, and an agent is a struct of its handle.
    with_c_string(name, |name| unsafe { API.name_hsa_agent(name, ptr::from_ref(&handle).cast()) });
}

/// Names the HIP device with this index in the trace.
pub fn name_hip_device(name: &str, device: i32) {
    // SAFETY: `with_c_string` gives null or a C string.
    with_c_string(name, |name| unsafe { API.name_hip_device(name, device) });
}

/// Names the HIP stream with this address in the trace.
pub fn name_hip_stream(name: &str, stream: usize) {
    let stream = ptr::without_provenance::<c_void>(stream);
    // SAFETY: `with_c_string` gives null or a C string, and the stream serves only as an id.
    with_c_string(name, |name| unsafe { API.name_hip_stream(name, stream) });
}

/// Calls `call` with `text` as a C string, or with null if nobody would read it.
#[inline]
fn with_c_string<T>(text: &str, call: impl FnOnce(*const c_char) -> T) -> T {
    if !API.has_provider() {
        return call(ptr::null());
    }
    let mut on_stack = [MaybeUninit::<u8>::uninit(); 256];
    if text.len() >= on_stack.len() {
        return call([text.as_bytes(), &[0]].concat().as_ptr().cast());
    }
    // SAFETY: the array is longer than the text, and is not part of it.
    unsafe { ptr::copy_nonoverlapping(text.as_ptr(), on_stack.as_mut_ptr().cast(), text.len()) };
    on_stack[text.len()].write(0);
    call(on_stack.as_ptr().cast())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untraced_levels_count_from_zero_on_each_thread() {
        let outer = range("outer");
        assert_eq!((outer.level(), range("inner").level(), range("next").level()), (0, 1, 2));
        assert_eq!(range("after those").level(), 1);
        assert_eq!(std::thread::spawn(|| range("elsewhere").level()).join().unwrap(), 0);
        drop(outer);
        assert_eq!((API.pop(), range("again").level()), (-1, 0));
    }

    #[test]
    fn untraced_ids_count_from_one_across_threads() {
        assert_eq!(start("first").id(), 1);
        assert_eq!(std::thread::spawn(|| start("second").id()).join().unwrap(), 2);
    }
}
