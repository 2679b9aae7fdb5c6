//! Locks that never panic, and one that a busy thread cannot keep to itself.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`. A panic aborts the process, so poison carries no news.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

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
