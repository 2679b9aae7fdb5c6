//! A lock that a busy thread cannot keep to itself.

use std::sync::{Mutex, MutexGuard};

use rocspec_hooks::lock;

/// A mutex whose holder, locking it again at once, goes behind a thread that was waiting.
#[derive(Default)]
pub struct FairMutex<T> {
    next: Mutex<()>,
    value: Mutex<T>,
}

impl<T> FairMutex<T> {
    pub fn lock(&self) -> MutexGuard<'_, T> {
        let _place_in_line = lock(&self.next);
        lock(&self.value)
    }
}
