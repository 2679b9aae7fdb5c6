//! Events: what a host thread sleeps on until the GPU, or another thread, raises one.
//!
//! Each event has an age, which counts how often it was raised. A waiter says which age it saw last,
//! so it cannot miss a raise that came between its look at a signal and its sleep.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rocspec_hooks::lock;

/// The slots of the runtime's mailbox page. Id 0 means no event.
const LIMIT: usize = 4096;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EventError {
    #[error("all events are in use")]
    Exhausted,
    #[error("no event has the id {0}")]
    Unknown(u32),
    #[error("event {0} was destroyed during a wait")]
    Destroyed(u32),
}

/// One event of a wait.
#[derive(Clone, Copy, Debug)]
pub struct Awaited {
    pub id: u32,
    /// The age that the waiter saw last, updated by the wait; 0 if it keeps no track.
    pub age: u64,
}

struct Event {
    /// Tells this event from a later one with the same id.
    serial: u64,
    age: u64,
    auto_reset: bool,
    set: bool,
    waiters: u32,
}

#[derive(Default)]
struct Table {
    /// The event with id `n` is at `n - 1`.
    slots: Vec<Option<Event>>,
    created: u64,
}

impl Table {
    fn slot(&mut self, id: u32) -> Option<&mut Option<Event>> {
        self.slots.get_mut(id.checked_sub(1)? as usize)
    }

    fn event(&mut self, id: u32) -> Result<&mut Event, EventError> {
        self.slot(id).and_then(Option::as_mut).ok_or(EventError::Unknown(id))
    }
}

/// A waiter's hold on one event.
struct Watch {
    id: u32,
    serial: u64,
    /// The wait goes on while the event has this age; none if it was over from the start.
    quiet_age: Option<u64>,
}

impl Watch {
    fn event<'a>(&self, table: &'a mut Table) -> Result<&'a mut Event, EventError> {
        let event = table.event(self.id).ok().filter(|event| event.serial == self.serial);
        event.ok_or(EventError::Destroyed(self.id))
    }
}

/// The events of one process.
#[derive(Default)]
pub struct Events {
    table: Mutex<Table>,
    changed: Condvar,
}

impl Events {
    pub fn create(&self, auto_reset: bool) -> Result<u32, EventError> {
        let mut table = lock(&self.table);
        let index = table.slots.iter().position(Option::is_none).unwrap_or(table.slots.len());
        if index + 1 == LIMIT {
            return Err(EventError::Exhausted);
        }
        if index == table.slots.len() {
            table.slots.push(None);
        }
        table.created += 1;
        table.slots[index] =
            Some(Event { serial: table.created, age: 1, auto_reset, set: false, waiters: 0 });
        Ok(index as u32 + 1)
    }

    pub fn destroy(&self, id: u32) -> Result<(), EventError> {
        let event =
            lock(&self.table).slot(id).and_then(Option::take).ok_or(EventError::Unknown(id))?;
        if event.waiters > 0 {
            self.changed.notify_all();
        }
        Ok(())
    }

    pub fn raise(&self, id: u32) -> Result<(), EventError> {
        let mut table = lock(&self.table);
        let event = table.event(id)?;
        let awaited = event.waiters > 0;
        event.age += 1;
        event.set = !(event.auto_reset && awaited);
        drop(table);
        if awaited {
            self.changed.notify_all();
        }
        Ok(())
    }

    /// Raises an event for the GPU. Its owner may have destroyed it by now, which is no error.
    pub fn interrupt(&self, id: u32) {
        let _ = self.raise(id);
    }

    pub fn reset(&self, id: u32) -> Result<(), EventError> {
        lock(&self.table).event(id).map(|event| event.set = false)
    }

    /// Sleeps until one of `awaited` is raised, or all of them. False means that the time ran out.
    pub fn wait(
        &self,
        awaited: &mut [Awaited],
        all: bool,
        timeout: Duration,
    ) -> Result<bool, EventError> {
        let start = Instant::now();
        let mut table = lock(&self.table);
        awaited.iter().try_for_each(|entry| table.event(entry.id).map(drop))?;
        let mut watches = Vec::with_capacity(awaited.len());
        for entry in awaited.iter() {
            let event = table.event(entry.id)?;
            let raised = event.set || (entry.age != 0 && entry.age != event.age);
            event.set &= !event.auto_reset;
            event.waiters += 1;
            watches.push(Watch {
                id: entry.id,
                serial: event.serial,
                quiet_age: (!raised).then_some(event.age),
            });
        }

        let needed = if all { watches.len() } else { 1 };
        let outcome = loop {
            let raised = watches.iter().try_fold(0, |raised, watch| {
                Ok(raised + usize::from(watch.quiet_age != Some(watch.event(&mut table)?.age)))
            });
            let left = timeout.saturating_sub(start.elapsed());
            match raised {
                Ok(raised) if raised < needed && !left.is_zero() => {
                    table = self
                        .changed
                        .wait_timeout(table, left)
                        .unwrap_or_else(PoisonError::into_inner)
                        .0;
                }
                _ => break raised.map(|raised| raised >= needed),
            }
        };

        for (entry, watch) in awaited.iter_mut().zip(&watches) {
            if let Ok(event) = watch.event(&mut table) {
                event.waiters -= 1;
                if outcome == Ok(true) && entry.age != 0 {
                    entry.age = event.age;
                }
            }
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poll(events: &Events, awaited: &mut [Awaited], all: bool) -> bool {
        events.wait(awaited, all, Duration::ZERO).unwrap()
    }

    /// Runs `act` once another thread sleeps on `id`, and returns what that thread's wait gave.
    fn wait_during(events: &Events, id: u32, act: impl FnOnce()) -> Result<bool, EventError> {
        std::thread::scope(|scope| {
            let waiter =
                scope.spawn(|| events.wait(&mut [Awaited { id, age: 0 }], true, Duration::MAX));
            while lock(&events.table).event(id).unwrap().waiters == 0 {
                std::thread::sleep(Duration::from_millis(1));
            }
            act();
            waiter.join().unwrap()
        })
    }

    #[test]
    fn an_auto_reset_event_is_kept_for_one_waiter_and_a_manual_one_until_reset() {
        let events = Events::default();
        let [auto, manual] = [true, false].map(|auto_reset| events.create(auto_reset).unwrap());
        let is_set = |id| poll(&events, &mut [Awaited { id, age: 0 }], true);
        events.raise(auto).and(events.raise(manual)).unwrap();
        assert_eq!([auto, auto, manual, manual].map(is_set), [true, false, true, true]);
        events.reset(manual).unwrap();
        assert!(!is_set(manual));
    }

    #[test]
    fn an_age_shows_a_raise_that_another_waiter_took() {
        let events = Events::default();
        let id = events.create(true).unwrap();
        assert_eq!(wait_during(&events, id, || events.raise(id).unwrap()), Ok(true));
        let mut late = [Awaited { id, age: 1 }];
        assert!(poll(&events, &mut late, true));
        assert!(!poll(&events, &mut late, true));
    }

    #[test]
    fn a_wait_is_for_any_event_or_for_all() {
        let events = Events::default();
        let mut both = [(); 2].map(|()| Awaited { id: events.create(false).unwrap(), age: 0 });
        events.raise(both[1].id).unwrap();
        assert!(poll(&events, &mut both, false));
        assert!(!poll(&events, &mut both, true));
    }

    #[test]
    fn destroying_an_event_ends_its_waits_even_if_the_id_is_taken_again() {
        let events = Events::default();
        let id = events.create(true).unwrap();
        let replace = || assert_eq!(events.destroy(id).and_then(|()| events.create(true)), Ok(id));
        assert_eq!(wait_during(&events, id, replace), Err(EventError::Destroyed(id)));
    }

    #[test]
    fn every_id_has_a_mailbox_slot() {
        let events = Events::default();
        assert_eq!(std::iter::from_fn(|| events.create(true).ok()).last(), Some(LIMIT as u32 - 1));
    }
}
