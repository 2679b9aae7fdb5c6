//! The scalar ALU's encodings.

use super::Result;
use super::reader::Reader;
use crate::table::{Flag, Row};
use crate::{Encoding, Instruction, Location, Opcode, Type};

pub(super) fn sop1(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(8, 8);
    let (row, mut instruction) = r.begin(Encoding::Sop1, number)?;
    destination(r, row, &mut instruction)?;
    sources(r, row, &mut instruction)?;
    let low_byte = r.field(0, 8);
    if matches!(row.opcode, Opcode::SSendmsgRtnB32 | Opcode::SSendmsgRtnB64) {
        instruction.immediate = low_byte as u16;
    }
    Ok(instruction)
}

pub(super) fn sop2(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(23, 7);
    let (row, mut instruction) = r.begin(Encoding::Sop2, number)?;
    destination(r, row, &mut instruction)?;
    sources(r, row, &mut instruction)?;
    Ok(instruction)
}

pub(super) fn sopc(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(16, 7);
    let (row, mut instruction) = r.begin(Encoding::Sopc, number)?;
    sources(r, row, &mut instruction)?;
    if row.opcode == Opcode::SSetGprIdxOn {
        instruction.immediate = r.field(8, 8) as u16;
    }
    Ok(instruction)
}

pub(super) fn sopk(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(23, 5);
    let (row, mut instruction) = r.begin(Encoding::Sopk, number)?;
    let (register, immediate) = (r.field(16, 7), r.field(0, 16) as u16);
    instruction.immediate = immediate;
    destination(r, row, &mut instruction)?;
    for (index, &shape) in row.sources.iter().enumerate() {
        instruction.src[index] = Some(if row.has(Flag::Literal0) {
            r.literal(shape)?
        } else if row.has(Flag::Constant) && index + 1 == row.sources.len() {
            let signed = shape.ty == Type::I32;
            let value = if signed { i32::from(immediate as i16) as u32 } else { immediate.into() };
            shape.at(Location::Literal(value))
        } else {
            r.scalar(register, shape)?
        });
    }
    Ok(instruction)
}

pub(super) fn sopp(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(16, 7);
    let (row, mut instruction) = r.begin(Encoding::Sopp, number)?;
    if !row.has(Flag::NoImmediate) {
        instruction.immediate = r.field(0, 16) as u16;
    }
    Ok(instruction)
}

fn destination(r: &mut Reader, row: &Row, instruction: &mut Instruction) -> Result<()> {
    let register = r.field(16, 7);
    instruction.dst = row.results.first().map(|&shape| r.scalar(register, shape)).transpose()?;
    Ok(())
}

fn sources(r: &mut Reader, row: &Row, instruction: &mut Instruction) -> Result<()> {
    let mut fields = [0, 8].into_iter();
    for (index, &shape) in row.sources.iter().enumerate() {
        let is_literal = row.has([Flag::Literal0, Flag::Literal1, Flag::Literal2][index]);
        instruction.src[index] = if is_literal {
            Some(r.literal(shape)?)
        } else if let Some(low) = fields.next() {
            Some(r.source_at(low, 8, shape)?)
        } else {
            // `s_fmac` adds to its destination.
            instruction.dst
        };
    }
    Ok(())
}
