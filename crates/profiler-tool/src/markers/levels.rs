//! A thread's stack of pushed ranges: how deep it is, and which pushes were recorded.

use std::cell::Cell;

/// How many levels remember whether they were recorded. Deeper pops are always recorded, which
/// is harmless, since a pop names its depth.
const TRACKED: usize = 256;

pub(super) struct Levels {
    depth: Cell<u32>,
    recorded: [Cell<bool>; TRACKED],
}

roctx::static_tls!(fn thread_levels() -> *mut Levels);

impl Levels {
    #[inline(always)]
    pub(super) fn of_this_thread() -> &'static Self {
        // SAFETY: zeroes are an empty stack. It lasts as long as the thread, which a reference to
        // a cell cannot leave.
        unsafe { &*thread_levels() }
    }

    /// Opens a level and returns it.
    #[inline]
    pub(super) fn push(&self, recorded: bool) -> u32 {
        let level = self.depth.get();
        self.depth.set(level.wrapping_add(1));
        if let Some(flag) = self.recorded.get(level as usize) {
            flag.set(recorded);
        }
        level
    }

    /// Closes the innermost level, and returns it and whether its push was recorded, if known.
    #[inline]
    pub(super) fn pop(&self) -> Option<(u32, Option<bool>)> {
        let level = self.depth.get().checked_sub(1)?;
        self.depth.set(level);
        Some((level, self.recorded.get(level as usize).map(Cell::get)))
    }

    /// Treats every open level as unrecorded.
    pub(super) fn forget(&self) {
        self.recorded.iter().for_each(|flag| flag.set(false));
    }
}
