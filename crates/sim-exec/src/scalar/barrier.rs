//! RDNA 4's work-group barrier, which a wave first signals and then waits for.
//!
//! The wait holds a wave until all others wait too, which is later than a card lets it go. Signals
//! are counted only for the instructions that tell of them.

use rocspec_isa::{Instruction, Opcode};

use super::control::end_block_with;
use super::{Scalar, Target};
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::Status;

/// The other numbers belong to the trap handler, or to later chips.
const WORK_GROUP: i32 = -1;

/// The signals that a work-group's barrier has had since it last had all of them.
#[derive(Clone, Copy, Default)]
pub struct Signals {
    count: u32,
    /// The waves that have not ended.
    members: u32,
    /// A wave alone is no work-group to the hardware, and has no barrier.
    exists: bool,
}

impl Signals {
    pub fn among(waves: usize) -> Self {
        Signals { count: 0, members: waves as u32, exists: waves > 1 }
    }

    /// Returns whether this is the first.
    fn add(&mut self) -> bool {
        let is_first = self.exists && self.count == 0;
        self.count += 1;
        self.restart_if_complete();
        is_first
    }

    pub(super) fn leave(&mut self) {
        self.members = self.members.saturating_sub(1);
        self.restart_if_complete();
    }

    fn restart_if_complete(&mut self) {
        if self.count >= self.members {
            self.count = 0;
        }
    }

    fn state(self) -> u32 {
        if self.exists { self.count << 16 | self.members << 4 | 1 } else { 0 }
    }
}

pub fn lower(
    emitter: &mut Emitter,
    instruction: &Instruction,
    source: Scalar,
    target: Target,
) -> Lowered {
    match instruction.opcode {
        Opcode::SBarrierWait if instruction.immediate == WORK_GROUP as u16 => {
            end_block_with(emitter, |wave| wave.status = Status::AtBarrier);
        }
        _ if source.dword(0) != Err(WORK_GROUP as u32) => return Err(Unimplemented),
        Opcode::SBarrierSignal => emitter.effect(|_, context| _ = context.signals.add()),
        Opcode::SBarrierSignalIsfirst => {
            emitter.effect(|wave, context| wave.set_scc(context.signals.add()))
        }
        _ => {
            emitter.effect(move |wave, context| target.write(wave, context.signals.state().into()))
        }
    }
    Ok(())
}
