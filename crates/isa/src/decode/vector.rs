//! The vector ALU's encodings, with the DPP and SDWA extensions.

use std::ops::Range;

use super::dpp::dpp16;
use super::reader::{Reader, invalid, scalar, vector};
use super::{DecodeError, Result};
use crate::table::{Flag, Row, Shape};
use crate::{
    Arch, Detail, DppControl, Encoding, Instruction, Location, Matrix, Operand, OutputScale, Sdwa,
    Select, Special, Type, Unused,
};

/// The first source's numbers that announce a second word.
const SDWA: u32 = 249;
const DPP: u32 = 250;

fn vcc(r: &Reader) -> Operand {
    Shape::new(Type::Mask, 1).in_wave(r.wave_size).at(Location::Special(Special::VccLo))
}

/// VOP1, VOP2 and VOPC.
pub(super) fn short(r: &mut Reader, encoding: Encoding) -> Result<Instruction> {
    let number = match encoding {
        Encoding::Vop1 => r.field(9, 8),
        Encoding::Vop2 => r.field(25, 6),
        _ => r.field(17, 8),
    };
    let (row, mut instruction) = r.begin(encoding, number)?;
    results(r, row, &mut instruction, 17)?;
    later_short_sources(r, row, &mut instruction, 9)?;
    match (r.field(0, 9), row.sources.first()) {
        (DPP, _) if row.has(Flag::Dpp) => dpp(r.widen()?, row, &mut instruction)?,
        (SDWA, _) if row.has(Flag::Sdwa) => sdwa(r.widen()?, row, &mut instruction)?,
        (code, Some(&shape)) => {
            instruction.src[0] = Some(source(r, code, shape, row.has(Flag::AgprSrc))?);
        }
        (_, None) => {}
    }
    Ok(with_implied_sources(r, row, instruction))
}

/// The sources after the first of a short encoding, of which one is the register at bit `at`.
pub(super) fn later_short_sources(
    r: &mut Reader,
    row: &Row,
    instruction: &mut Instruction,
    at: u32,
) -> Result<()> {
    for (index, &shape) in row.sources.iter().enumerate().take(row.named_sources()).skip(1) {
        instruction.src[index] = Some(if shape.ty == Type::Mask {
            vcc(r)
        } else if row.has([Flag::Literal1, Flag::Literal2][index - 1]) {
            r.literal(shape)?
        } else {
            vector(r.field(at, 8), shape, false)?
        });
    }
    Ok(())
}

/// Looks up a VOP3 opcode. The short encodings' come first, with VOP1's at the numbers `vop1`.
pub(super) fn begin_vop3(r: &mut Reader, vop1: Range<u32>) -> Result<(&'static Row, Instruction)> {
    let number = r.field(16, 10);
    let found = match number {
        ..0x100 => r.begin(Encoding::Vopc, number),
        0x100..0x140 => r.begin(Encoding::Vop2, number - 0x100),
        _ if vop1.contains(&number) => r.begin(Encoding::Vop1, number - vop1.start),
        _ => r.begin(Encoding::Vop3, number),
    };
    let (arch, encoding, number) = (r.arch, Encoding::Vop3, number as u16);
    let (row, mut instruction) = found
        .ok()
        .filter(|(row, _)| row.encoding == encoding || row.has(Flag::E64))
        .ok_or(DecodeError::UnknownOpcode { arch, encoding, number })?;
    instruction.encoding = encoding;
    Ok((row, instruction))
}

pub(super) fn vop3(r: &mut Reader) -> Result<Instruction> {
    let (row, mut instruction) = begin_vop3(r, 0x140..0x1c0)?;
    results(r, row, &mut instruction, 0)?;
    let has_carry = row.results.len() == 2;
    if instruction.sdst.is_some() {
        let code = if has_carry { r.field(8, 7) } else { r.field(0, 8) };
        instruction.sdst = Some(scalar(code, Shape::new(Type::Mask, 1))?);
    }
    let modifiers = &mut instruction.modifiers;
    for (index, &shape) in row.sources.iter().enumerate().take(row.named_sources()) {
        let n = index as u32;
        instruction.src[index] = Some(r.source_at(32 + 9 * n, 9, shape)?);
        if row.takes_neg(index) || row.takes_sext(index) {
            modifiers.neg |= u8::from(r.bit(61 + n)) << n;
            if !has_carry {
                modifiers.abs |= u8::from(r.bit(8 + n) && row.takes_neg(index)) << n;
            }
        } else if row.has(Flag::OpSel) || row.has(Flag::IgnoresSigns) {
            r.skip(8 + n, 1);
            r.skip(61 + n, 1);
        }
    }
    if row.has(Flag::ByteDst) {
        r.skip(10, 1);
        r.skip(63, 1);
    }
    if row.has(Flag::OpSel) {
        let count = row.named_sources() as u32 + u32::from(row.has(Flag::ByteDst));
        modifiers.op_sel = (r.field(11, count) | r.field(14, 1) << 3) as u8;
    } else {
        r.skip(11, 4);
    }
    modifiers.clamp = row.has(Flag::Clamp) && r.bit(15);
    if row.has(Flag::Omod) {
        modifiers.omod = output_scale(r.field(59, 2));
    }
    Ok(with_implied_sources(r, row, instruction))
}

pub(super) fn vop3p(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(16, 7);
    let (row, mut instruction) = r.begin(Encoding::Vop3p, number)?;
    if row.has(Flag::Matrix) {
        return matrix(r, row, instruction);
    }
    results(r, row, &mut instruction, 0)?;
    let op_sel_hi = (r.field(59, 2) | r.field(14, 1) << 2) as u8;
    for (index, &shape) in row.sources.iter().enumerate() {
        let is_f32 = row.has(Flag::Mix) && op_sel_hi >> index & 1 == 0;
        let shape = if is_f32 { Shape::new(Type::F32, 1) } else { shape };
        let code = r.field(32 + 9 * index as u32, 9);
        instruction.src[index] = Some(source(r, code, shape, row.has(Flag::AgprSrc))?);
    }
    if row.has(Flag::AgprSrc) || row.has(Flag::AgprDst) {
        r.skip(15, 1);
        return Ok(instruction);
    }
    let count = row.sources.len() as u32;
    let modifiers = &mut instruction.modifiers;
    modifiers.op_sel = r.field(11, count) as u8;
    modifiers.op_sel_hi = op_sel_hi & ((1 << count) - 1);
    modifiers.neg = r.field(61, count) as u8;
    let second_sign = if row.has(Flag::Mix) { &mut modifiers.abs } else { &mut modifiers.neg_hi };
    *second_sign = r.field(8, count) as u8;
    modifiers.clamp = r.bit(15);
    Ok(instruction)
}

fn matrix(r: &mut Reader, row: &Row, mut instruction: Instruction) -> Result<Instruction> {
    let result_in_agprs = r.bit(15);
    let in_agprs = [r.bit(59), r.bit(60), result_in_agprs && !row.has(Flag::Sparse)];
    for &shape in row.results {
        instruction.dst = Some(vector(r.field(0, 8), shape, result_in_agprs)?);
    }
    for (index, &shape) in row.sources.iter().enumerate() {
        let code = r.field(32 + 9 * index as u32, 9);
        instruction.src[index] = Some(source(r, code, shape, in_agprs[index])?);
    }
    let mut matrix = Matrix { cbsz: r.field(8, 3) as u8, abid: r.field(11, 4) as u8, blgp: 0 };
    if r.arch == Arch::Gfx942 && row.sources[0].ty == Type::F64 {
        instruction.modifiers.neg = r.field(61, 3) as u8;
    } else if !row.has(Flag::Sparse) {
        matrix.blgp = r.field(61, 3) as u8;
    }
    Ok(Instruction { detail: Detail::Matrix(matrix), ..instruction })
}

/// Reads the destination from the field at `low`. A mask goes to VCC until a field says otherwise.
pub(super) fn results(
    r: &mut Reader,
    row: &Row,
    instruction: &mut Instruction,
    low: u32,
) -> Result<()> {
    for &shape in row.results {
        if row.has(Flag::ExecOnly) {
            let location = Location::Special(Special::ExecLo);
            instruction.sdst = Some(Operand { location, ..vcc(r) });
        } else if shape.ty == Type::Mask {
            instruction.sdst = Some(vcc(r));
        } else if row.has(Flag::ScalarDst) {
            let code = r.field(low, 8);
            instruction.dst = Some(r.scalar(code, shape)?);
        } else {
            instruction.dst = Some(vector(r.field(low, 8), shape, row.has(Flag::AgprDst))?);
        }
    }
    Ok(())
}

fn source(r: &mut Reader, code: u32, shape: Shape, accumulator: bool) -> Result<Operand> {
    match code.checked_sub(256) {
        Some(number) => vector(number, shape, accumulator),
        None => r.source(code, shape),
    }
}

pub(super) fn with_implied_sources(
    r: &Reader,
    row: &Row,
    mut instruction: Instruction,
) -> Instruction {
    if row.has(Flag::Accumulate) {
        instruction.src[2] = instruction.dst;
    }
    if row.sources.len() == 4 {
        instruction.src[3] = Some(vcc(r));
    }
    instruction
}

pub(super) fn output_scale(field: u32) -> OutputScale {
    use OutputScale::*;
    [None, Times2, Times4, Half][field as usize]
}

fn dpp(r: &mut Reader, row: &Row, instruction: &mut Instruction) -> Result<()> {
    let register = r.field(32, 8);
    instruction.src[0] = row.sources.first().map(|&s| vector(register, s, false)).transpose()?;
    for n in 0..2 {
        if row.takes_neg(n) || row.takes_sext(n) {
            let at = 52 + 2 * n as u32;
            instruction.modifiers.neg |= u8::from(r.bit(at)) << n;
            instruction.modifiers.abs |= u8::from(r.bit(at + 1) && row.takes_neg(n)) << n;
        } else if row.has(Flag::IgnoresSigns) {
            r.skip(52 + 2 * n as u32, 2);
        }
    }
    let dpp = dpp16(r, 32)?;
    let is_wide = row.sources.iter().chain(row.results).any(|s| s.dwords > 1 && s.ty != Type::Mask);
    if is_wide && !matches!(dpp.control, DppControl::RowNewBcast(_)) {
        return invalid("DPP control for 64 bits", r.field(40, 9));
    }
    instruction.detail = Detail::Dpp(dpp);
    Ok(())
}

fn sdwa(r: &mut Reader, row: &Row, instruction: &mut Instruction) -> Result<()> {
    let mut sdwa = Sdwa {
        src_sel: [Select::Dword; 2],
        sign_extend: [false; 2],
        dst_sel: Select::Dword,
        dst_unused: Unused::Pad,
    };
    let modifiers = &mut instruction.modifiers;
    for (n, &shape) in row.sources.iter().enumerate().take(2) {
        let (register, at) = (r.field([32, 9][n], 8), [48, 56][n]);
        let is_scalar = r.bit(at + 7);
        instruction.src[n] = Some(r.source(register + if is_scalar { 0 } else { 256 }, shape)?);
        sdwa.src_sel[n] = select(r.field(at, 3))?;
        if row.takes_neg(n) {
            modifiers.neg |= u8::from(r.bit(at + 4)) << n;
            modifiers.abs |= u8::from(r.bit(at + 5)) << n;
        } else {
            sdwa.sign_extend[n] = r.bit(at + 3);
        }
    }
    r.skip(54, 1);
    r.skip(62, 1);
    if row.encoding == Encoding::Vopc {
        let register = r.field(40, 7);
        if r.bit(47) {
            instruction.sdst = Some(scalar(register, Shape::new(Type::Mask, 1))?);
        }
    } else {
        if row.has(Flag::WholeDst) {
            r.skip(43, 2);
            if select(r.field(40, 3))? != Select::Dword {
                return invalid("SDWA selection for a whole register", r.field(40, 3));
            }
        } else {
            sdwa.dst_sel = select(r.field(40, 3))?;
            sdwa.dst_unused = match r.field(43, 2) {
                0 => Unused::Pad,
                1 => Unused::SignExtend,
                2 => Unused::Preserve,
                other => return invalid("SDWA dst_unused", other),
            };
        }
        modifiers.clamp = r.bit(45);
        if row.results[0].ty.is_float() {
            modifiers.omod = output_scale(r.field(46, 2));
        }
    }
    instruction.detail = Detail::Sdwa(sdwa);
    Ok(())
}

fn select(field: u32) -> Result<Select> {
    match field {
        0..4 => Ok(Select::Byte(field as u8)),
        4..6 => Ok(Select::Word(field as u8 - 4)),
        6 => Ok(Select::Dword),
        _ => invalid("SDWA selection", field),
    }
}
