//! The scalar unit: arithmetic on SGPRs, and control of the wave.

mod alu;
mod barrier;
mod control;
mod float;
mod hardware;
mod operand;

use rocspec_isa::Instruction;

pub use self::barrier::Signals;
pub use self::operand::{Scalar, Target, slot_of};
use crate::step::{Emitter, Lowered};

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    if let Some(operation) = alu::operation(instruction.opcode) {
        alu::lower(emitter, instruction, operation)
    } else if let Some(operation) = float::operation(instruction.opcode) {
        float::lower(emitter, instruction, operation)
    } else {
        control::lower(emitter, instruction)
    }
}
