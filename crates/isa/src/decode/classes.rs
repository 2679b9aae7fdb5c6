//! Refuses operands in a register file that their opcode cannot reach.

use super::Result;
use super::reader::invalid;
use crate::table::{Flag, Row};
use crate::{Detail, Encoding, Instruction, Location, Operand, Special, Type};

pub(super) fn check(row: &Row, instruction: &Instruction) -> Result<()> {
    // Of the instructions with a scalar result, only the transcendentals cannot write EXEC.
    let spares_exec = row.has(Flag::ScalarDst) && row.has(Flag::Scalar0);
    for result in instruction.dst.into_iter().chain(instruction.sdst) {
        match result.location {
            Location::Special(Special::LdsDirect) => return invalid("register for a result", 254),
            _ if spares_exec && is_exec(result) => return invalid("register for this result", 126),
            _ => {}
        }
    }
    let mut sources = instruction.sources().enumerate();
    match sources.find(|&(index, source)| !allows(row, instruction, index, source)) {
        Some((index, _)) => invalid("place for this kind of source", index as u32),
        None => Ok(()),
    }
}

fn is_exec(operand: Operand) -> bool {
    matches!(operand.location, Location::Special(Special::ExecLo | Special::ExecHi))
}

fn allows(row: &Row, instruction: &Instruction, index: usize, source: Operand) -> bool {
    use Encoding::*;
    let is_vector = matches!(source.location, Location::Vgpr(_) | Location::Agpr(_));
    let is_constant = source.constant().is_some();
    if source.location == Location::Special(Special::LdsDirect) {
        let is_vector_alu = matches!(row.encoding, Vop1 | Vop2 | Vopc | Vop3 | Vop3p);
        let scalar_only = row.has(Flag::Scalar1) && (index == 1 || row.has(Flag::Scalar0));
        let vector_only =
            row.has(Flag::Matrix) || (row.has(Flag::Vector0) && !row.has(Flag::ScalarDst));
        // RDNA has no such source, but LLVM lets it pass in VOPD.
        let exists = !instruction.arch.is_rdna() || instruction.encoding == Vopd;
        return exists && is_vector_alu && !scalar_only && !vector_only;
    }
    let has_dpp = matches!(instruction.detail, Detail::Dpp(_));
    match index {
        _ if has_dpp && matches!(source.location, Location::Literal(_)) => false,
        1 if has_dpp && row.has(Flag::DppVector1) => is_vector,
        2 if has_dpp && row.has(Flag::DppVector2) => is_vector,
        _ if source.ty == Type::Mask => !is_vector && !is_constant && !is_exec(source),
        2 if row.has(Flag::Matrix) && !row.has(Flag::Sparse) => {
            let is_null = source.location == Location::Special(Special::Null);
            is_vector
                || is_constant
                || is_read_only(source)
                || (is_null && instruction.arch.is_rdna())
        }
        _ if row.has(Flag::Matrix) => is_vector,
        0 if row.has(Flag::Register0) => !is_constant,
        0 if row.has(Flag::Vector0) => is_vector,
        1 if row.has(Flag::Vector1) => is_vector,
        2 if row.has(Flag::Scalar2) => !is_vector,
        2 if row.has(Flag::Vector2) => is_vector,
        0 if row.has(Flag::Scalar0) => !is_vector,
        1 if row.has(Flag::Scalar1) => !is_vector,
        _ => true,
    }
}

/// The hardware's own values, which can stand wherever an inline constant can.
fn is_read_only(source: Operand) -> bool {
    use Special::*;
    matches!(
        source.location,
        Location::Special(
            SharedBase
                | SharedLimit
                | PrivateBase
                | PrivateLimit
                | PopsExitingWaveId
                | Vccz
                | Execz
                | Scc
        )
    )
}
