//! The formats of typed buffer accesses. Only those of whole dwords run: they convert nothing.

use rocspec_isa::{Arch, Encoding, Instruction, Memory};

use super::action::Action;
use crate::Cause;
use crate::scalar::slot_of;
use crate::step::{Emitter, Lowered, Stop, Unimplemented};

/// In a descriptor's fourth dword: x, y, z and w each go to their own register.
const IN_ORDER: u32 = 0o7654;

/// Lets through an access that its format makes no different from an untyped one.
pub fn require_plain(
    emitter: &mut Emitter,
    instruction: &Instruction,
    memory: &Memory,
    action: Action,
) -> Lowered {
    let (arch, wanted) = (instruction.arch, action.bytes() as u32 / 4);
    // A load may leave the last components out; a store would have to make them up.
    let is_load = matches!(action, Action::Load(_));
    let fits = move |format| {
        dwords_of(arch, format).is_some_and(|n| n == wanted || (is_load && n > wanted))
    };
    if instruction.encoding == Encoding::Mtbuf {
        return fits(memory.format.into()).then_some(()).ok_or(Unimplemented);
    }
    let flags = slot_of(memory.base.ok_or(Unimplemented)?)? + 3;
    emitter.step(move |wave, _| {
        let flags = wave.scalar(flags);
        let format =
            if arch.is_rdna() { flags >> 12 & 0x3f } else { flags >> 15 & 0xf | flags >> 8 & 0x70 };
        let is_in_order = (flags ^ IN_ORDER) & ((1 << (3 * wanted)) - 1) == 0;
        if is_in_order && fits(format) {
            Ok(())
        } else {
            Err(Stop::fault(Cause::Unimplemented, None))
        }
    });
    Ok(())
}

/// The components of a format, as an instruction numbers it, if each is a 32-bit integer or float.
fn dwords_of(arch: Arch, format: u32) -> Option<u32> {
    let at = if arch.is_rdna() {
        [20, 48, 58, 61].iter().position(|&first| (first..first + 3).contains(&format))
    } else {
        let is_unscaled = matches!(format >> 4, 4 | 5 | 7);
        [4, 11, 13, 14].iter().position(|&layout| is_unscaled && format & 0xf == layout)
    };
    at.map(|at| at as u32 + 1)
}
