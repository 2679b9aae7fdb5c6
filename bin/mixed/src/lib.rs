//! The Rust part of `mixed.py`: repeats a C function inside a range.

use std::ffi::c_int;

/// Calls `step` up to `count` times, and returns its first result other than 0, or else 0.
#[unsafe(no_mangle)]
pub extern "C" fn repeat(step: extern "C" fn() -> c_int, count: c_int) -> c_int {
    let _range = roctx::range("rust repeat");
    (0..count).map(|_| step()).find(|&status| status != 0).unwrap_or(0)
}
