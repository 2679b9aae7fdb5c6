//! The rules of a race, for one dword or byte of LDS.

use super::finding::Actor;
use super::order::Order;
use crate::AccessKind;

/// An access that a later one may race with. At time 0 there was none.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub actor: Actor,
    pub time: u32,
}

/// The last marks of two different waves, the newer first: any wave differs from one of them.
#[derive(Clone, Copy, Default)]
struct Marks([Mark; 2]);

impl Marks {
    fn add(&mut self, mark: Mark) {
        if self.0[0].actor.wave != mark.actor.wave {
            self.0[1] = self.0[0];
        }
        self.0[0] = mark;
    }

    fn not_of(&self, wave: u8) -> Mark {
        self.0[usize::from(self.0[0].actor.wave == wave)]
    }
}

/// What is known of a dword or a byte of LDS.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    pub write: Mark,
    pub is_written: bool,
    reads: Marks,
    atomics: Marks,
    /// What `write` stored, and the number of its access.
    value: u32,
    serial: u32,
    /// The waves that have stored `value` since the last barrier. Each reads it in any order.
    writers: u32,
    /// The waves that have swapped it since the last barrier. A loop around a swap starts with a
    /// plain read, and a lock that a swap took is given back with a plain write.
    swappers: u32,
}

/// One lane's access to a cell.
#[derive(Clone, Copy)]
pub struct Use {
    pub mark: Mark,
    /// The same for the lanes of one access.
    pub serial: u32,
    pub kind: AccessKind,
    pub is_swap: bool,
    pub value: u32,
}

impl Cell {
    /// The cells of a dword's bytes.
    pub fn split(&self) -> [Self; 4] {
        self.value.to_le_bytes().map(|byte| Cell { value: byte.into(), ..*self })
    }

    /// Records `new`, and gives an earlier access that it races with.
    pub fn record(&mut self, new: Use, order: &Order) -> Option<(Actor, &'static str)> {
        let wave = new.mark.actor.wave;
        let unordered = |old: &Mark| {
            !order.is_before_barrier(old.time)
                && old.actor.wave != wave
                && !order.was_published(old.actor.wave, old.time, wave)
        };
        let (write, read) = (Some(self.write), Some(self.reads.not_of(wave)));
        let atomic = Some(self.atomics.not_of(wave));
        if order.is_before_barrier(self.atomics.0[0].time) {
            self.swappers = 0;
        }
        let (write, read, atomic) = match new.kind {
            AccessKind::Read => {
                self.reads.add(new.mark);
                let write = write.filter(|old| !has(self.writers, wave) && unordered(old));
                (write, None, atomic.filter(|old| self.swappers == 0 && unordered(old)))
            }
            AccessKind::Write if has(self.swappers, wave) => return None,
            AccessKind::Write => {
                // Either order of two equal writes gives the same.
                let differs = std::mem::replace(&mut self.value, new.value) != new.value;
                let is_at_once = std::mem::replace(&mut self.serial, new.serial) == new.serial;
                if differs || order.is_before_barrier(self.write.time) {
                    self.writers = 0;
                }
                self.writers |= 1 << wave;
                self.write = new.mark;
                (
                    write.filter(|old| differs && (is_at_once || unordered(old))),
                    read.filter(|old| !has(self.writers, old.actor.wave) && unordered(old)),
                    atomic.filter(unordered),
                )
            }
            AccessKind::Atomic => {
                self.atomics.add(new.mark);
                self.swappers |= u32::from(new.is_swap) << wave;
                let read = read.filter(|old| self.swappers == 0 && unordered(old));
                (write.filter(unordered), read, None)
            }
        };
        self.is_written |= new.kind != AccessKind::Read;
        let named = |mark: Option<Mark>, verb| Some((mark?.actor, verb));
        named(write, "writes").or(named(read, "reads")).or(named(atomic, "atomically updates"))
    }
}

fn has(waves: u32, wave: u8) -> bool {
    waves >> wave & 1 != 0
}
