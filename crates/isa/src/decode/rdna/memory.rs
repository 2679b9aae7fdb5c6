//! RDNA's encodings that reach memory.

use crate::Instruction;
use crate::decode::Result;
use crate::decode::reader::Reader;

/// `None` if the first word starts none of them.
pub(super) fn decode(_: &mut Reader) -> Option<Result<Instruction>> {
    None
}
