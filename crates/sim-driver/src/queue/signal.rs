//! The runtime's signals, `amd_signal_t`, whose handle is their address.

use std::sync::atomic::Ordering;

use super::Units;
use crate::clock;
use crate::memory::{BadAccess, Pinned};

pub const VALUE: u64 = 8;
pub const MAILBOX: u64 = 16;
pub const EVENT_ID: u64 = 24;
pub const START_TICKS: u64 = 32;
pub const END_TICKS: u64 = 40;

#[derive(Clone, Copy)]
pub struct Signal(u64);

impl Signal {
    /// A handle of 0 means no signal.
    pub fn from_handle(handle: u64) -> Option<Self> {
        (handle != 0).then_some(Self(handle))
    }

    fn field(self, offset: u64) -> u64 {
        self.0.wrapping_add(offset)
    }

    pub fn value(self, memory: &Pinned) -> Result<i64, BadAccess> {
        Ok(memory.u64_at(self.field(VALUE))?.load(Ordering::Acquire) as i64)
    }

    /// Records that the signal's packet ran from `start_ticks` until now.
    pub fn stamp(self, start_ticks: u64, memory: &Pinned) -> Result<(), BadAccess> {
        memory.u64_at(self.field(START_TICKS))?.store(start_ticks, Ordering::Relaxed);
        memory.u64_at(self.field(END_TICKS))?.store(clock::gpu_ticks(), Ordering::Relaxed);
        Ok(())
    }

    /// Counts the signal down, and wakes whoever sleeps on it.
    pub fn complete(self, Units { memory, events, .. }: &Units) -> Result<(), BadAccess> {
        // Read first: the owner may reuse the signal as soon as its value drops.
        let has_event = memory.u64_at(self.field(MAILBOX))?.load(Ordering::Relaxed) != 0;
        let event_id = memory.u32_at(self.field(EVENT_ID))?.load(Ordering::Relaxed);
        memory.u64_at(self.field(VALUE))?.fetch_sub(1, Ordering::SeqCst);
        if has_event {
            events.interrupt(event_id);
        }
        Ok(())
    }
}
