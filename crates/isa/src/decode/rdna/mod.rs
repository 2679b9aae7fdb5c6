//! The encodings that RDNA does not share with gfx9: all but the scalar ALU's.

mod dual;
mod memory;
mod packed;
mod vector;

use super::Result;
use super::reader::Reader;
use crate::Instruction;

pub(super) fn vector_or_memory(r: &mut Reader) -> Result<Instruction> {
    memory::decode(r).unwrap_or_else(|| vector::decode(r))
}
