//! Global wave sync (GWS): barriers between the waves of a whole device. `grid.sync()` uses one on
//! gfx90a.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rocspec_isa::{Instruction, Opcode};

use crate::scalar::Scalar;
use crate::step::{Context, Emitter, Lowered, Stop, Unimplemented};
use crate::wave::{Wave, lanes_of, slot};

const RESOURCES: usize = 64;

/// The barriers of one device.
pub struct GlobalSync([Mutex<Barrier>; RESOURCES]);

impl Default for GlobalSync {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Mutex::default()))
    }
}

impl GlobalSync {
    /// M0 holds the first resource of the wave's queue, and the instruction adds to that.
    fn barrier(&self, wave: &Wave, offset: usize) -> MutexGuard<'_, Barrier> {
        let resource = (wave.scalar(slot::M0) as usize >> 16).wrapping_add(offset) % RESOURCES;
        self.0[resource].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
struct Barrier {
    /// How many more waves will have to wait. The one after them opens the barrier.
    waits_left: u32,
    times_opened: u64,
}

impl Barrier {
    /// Returns the value of `times_opened` at which the wave may go on. The wave that opens the
    /// barrier sets it up for the next use.
    fn arrive(&mut self, next_waits: u32) -> u64 {
        let opening = self.times_opened + 1;
        match self.waits_left.checked_sub(1) {
            Some(left) => self.waits_left = left,
            None => *self = Self { waits_left: next_waits, times_opened: opening },
        }
        opening
    }
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let offset = instruction.memory().ok_or(Unimplemented)?.offset as usize;
    let (count, pc) = (emitter.register(instruction.src[0])?, emitter.pc);
    let count = move |wave: &Wave| {
        wave.row(count)[lanes_of(Scalar::EXEC.read(wave)).next().unwrap_or_default()]
    };
    if instruction.opcode == Opcode::DsGwsInit {
        emitter.effect(move |wave, context| {
            context.global_sync.barrier(wave, offset).waits_left = count(wave);
        });
        return Ok(());
    }
    // A wave that must wait runs the instruction again in each of its turns.
    emitter.step(move |wave, context| {
        let mut barrier = context.global_sync.barrier(wave, offset);
        let opening = wave.awaited_opening.take().unwrap_or_else(|| barrier.arrive(count(wave)));
        if barrier.times_opened >= opening {
            return Ok(());
        }
        (wave.awaited_opening, wave.pc) = (Some(opening), pc);
        context.polls += Context::POLL_LIMIT;
        Err(Stop::Leave)
    });
    Ok(())
}
