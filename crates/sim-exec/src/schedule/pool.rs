//! Helper threads that join in a task of the calling thread, and sleep in between.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;

use super::lock;

pub type Task = Arc<dyn Fn() + Send + Sync>;

pub struct Pool {
    shared: Arc<Shared>,
    max_helpers: usize,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    task_offered: Condvar,
    helper_left: Condvar,
}

#[derive(Default)]
struct State {
    /// The task on offer, once for each helper that may still join it.
    offers: Vec<Task>,
    /// Some caller's task has the helpers.
    in_use: bool,
    started: usize,
    working: usize,
    closed: bool,
}

impl Pool {
    pub fn new(max_helpers: usize) -> Self {
        Pool { shared: Arc::default(), max_helpers }
    }

    /// Runs `task` here, and on up to `helpers` other threads if they wake in time. Returns when
    /// all have left it.
    pub fn run(&self, helpers: u64, task: Task) {
        let offered = self.offer(helpers.min(self.max_helpers as u64) as usize, &task);
        task();
        if offered {
            let mut state = lock(&self.shared.state);
            state.offers.clear();
            let idle = self.shared.helper_left.wait_while(state, |state| state.working > 0);
            idle.unwrap_or_else(PoisonError::into_inner).in_use = false;
        }
    }

    fn offer(&self, helpers: usize, task: &Task) -> bool {
        let mut state = lock(&self.shared.state);
        if std::mem::replace(&mut state.in_use, true) {
            return false;
        }
        while state.started < helpers {
            let shared = Arc::clone(&self.shared);
            // A thread that the system refuses only makes the work slower.
            let _ = thread::Builder::new().name("rocspec-gpu".into()).spawn(move || shared.help());
            state.started += 1;
        }
        state.offers.resize(helpers, Arc::clone(task));
        drop(state);
        (0..helpers).for_each(|_| self.shared.task_offered.notify_one());
        true
    }
}

impl Drop for Pool {
    /// Does not join the helpers: a forked child has none.
    fn drop(&mut self) {
        lock(&self.shared.state).closed = true;
        self.shared.task_offered.notify_all();
    }
}

impl Shared {
    fn help(&self) {
        let mut state = lock(&self.state);
        while !state.closed {
            let Some(task) = state.offers.pop() else {
                state = self.task_offered.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            state.working += 1;
            drop(state);
            task();
            drop(task);
            state = lock(&self.state);
            state.working -= 1;
            self.helper_left.notify_one();
        }
    }
}
