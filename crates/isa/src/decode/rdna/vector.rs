//! RDNA's vector ALU encodings.

use crate::Instruction;
use crate::decode::Result;
use crate::decode::reader::Reader;

pub(super) fn decode(r: &mut Reader) -> Result<Instruction> {
    r.unknown_encoding()
}
