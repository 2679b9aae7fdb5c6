//! The scalar unit: arithmetic on SGPRs, and control of the wave.

mod alu;
mod control;
mod hardware;
mod operand;

use rocspec_isa::Instruction;

pub use self::operand::{Scalar, Target, slot_of};
use crate::step::{Emitter, Lowered};

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    match alu::operation(instruction.opcode) {
        Some(operation) => alu::lower(emitter, instruction, operation),
        None => control::lower(emitter, instruction),
    }
}
