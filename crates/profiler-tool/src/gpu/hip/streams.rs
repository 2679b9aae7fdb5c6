//! Numbers HIP's streams as rocprofv3 does: 0 for the default one, then from 1 as they are created.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use hip_sys::api::Function;
use hip_sys::tracer::{CallData, FIRST_ARGUMENT};
use rocspec_hooks::lock;

use super::arguments::at;

/// The value of `hipStreamLegacy`, another name for the default stream.
const LEGACY: u64 = 1;
/// The value of `hipStreamPerThread`.
const PER_THREAD: u64 = 2;

static NUMBERS: Mutex<BTreeMap<u64, u64>> = Mutex::new(BTreeMap::new());

/// The number of the stream with this handle.
pub fn number(handle: u64) -> u64 {
    fn next() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        NEXT.fetch_add(1, Relaxed)
    }
    thread_local! {
        static OWN: LazyCell<u64> = const { LazyCell::new(next) };
    }
    match handle {
        0 | LEGACY => 0,
        PER_THREAD => OWN.with(|number| **number),
        _ => *lock(&NUMBERS).entry(handle).or_insert_with(next),
    }
}

/// What a function has to do with a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    None,
    /// It stores a new one through its first argument.
    Creates,
    /// It takes one, at this offset.
    Uses(usize),
    /// It ends the one that is its first argument.
    Destroys,
}

impl Role {
    pub fn of(function: Function) -> Self {
        match function.name {
            "hipStreamDestroy" => Self::Destroys,
            name if name.contains("StreamCreate") => Self::Creates,
            _ => function.stream_offset.map_or(Self::None, Self::Uses),
        }
    }

    /// The handle of the stream that a call's work goes to.
    ///
    /// # Safety
    /// `data` holds the arguments of a function with this role.
    pub unsafe fn enter(self, data: *const CallData) -> u64 {
        match self {
            // SAFETY: the caller's promise.
            Self::Uses(offset) => return unsafe { at(data, offset) },
            Self::Destroys => {
                // SAFETY: likewise. The handle is forgotten before HIP can give it out again.
                _ = lock(&NUMBERS).remove(&unsafe { at::<u64>(data, FIRST_ARGUMENT) })
            }
            Self::None | Self::Creates => {}
        }
        0
    }

    /// Numbers the stream that a call has created.
    ///
    /// # Safety
    /// As for [`Self::enter`].
    pub unsafe fn exit(self, data: *const CallData) {
        if self == Self::Creates {
            // SAFETY: the argument is null or the place that the workload gave HIP to write to.
            let created = unsafe { at::<*const u64>(data, FIRST_ARGUMENT).as_ref() };
            if let Some(&handle) = created {
                number(handle);
            }
        }
    }
}
