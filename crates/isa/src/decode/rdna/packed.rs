//! RDNA's VOP3P: packed arithmetic, dot products, and WMMA and SWMMAC.

use super::vector::long_sources;
use crate::decode::Result;
use crate::decode::reader::{Reader, invalid, vector};
use crate::decode::vector::results;
use crate::table::{Flag, Row, Shape};
use crate::{Arch, Detail, Encoding, Instruction, Location, Matrix, Modifiers, Special, Type};

/// The one scalar register that can stand for a whole tile.
const NULL: u32 = 124;

pub(super) fn vop3p(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(16, 7);
    let (row, mut instruction) = r.begin(Encoding::Vop3p, number)?;
    if row.has(Flag::Matrix) {
        return matrix(r, row, instruction);
    }
    results(r, row, &mut instruction, 0)?;
    long_sources(r, row, &mut instruction)?;
    if row.has(Flag::Neg2) {
        instruction.modifiers = listed_modifiers(r, row)?;
        return Ok(instruction);
    }

    let count = row.sources.len() as u32;
    let modifiers = &mut instruction.modifiers;
    modifiers.op_sel = r.field(11, count) as u8;
    modifiers.op_sel_hi = op_sel_hi(r) & ((1 << count) - 1);
    modifiers.neg = r.field(61, count) as u8;
    let second_sign = if row.has(Flag::Mix) { &mut modifiers.abs } else { &mut modifiers.neg_hi };
    *second_sign = r.field(8, count) as u8;
    modifiers.clamp = r.bit(15);
    for (index, source) in instruction.src.iter_mut().flatten().enumerate() {
        if row.has(Flag::Mix) && modifiers.op_sel_hi >> index & 1 == 0 {
            source.ty = Type::F32;
        }
    }
    Ok(instruction)
}

fn op_sel_hi(r: &mut Reader) -> u8 {
    (r.field(59, 2) | r.field(14, 1) << 2) as u8
}

/// The modifiers of an opcode that takes only those that its row lists.
fn listed_modifiers(r: &mut Reader, row: &Row) -> Result<Modifiers> {
    let mut modifiers = Modifiers { op_sel_hi: 0b111, ..Modifiers::default() };
    // gfx1100 has both signs for each source, and gfx1201 has no high sign for an integer.
    let is_integer = row.results[0].ty == Type::I32 && r.arch == Arch::Gfx1201;
    for n in (0..3).filter(|&n| row.takes_neg(n as usize)) {
        modifiers.neg |= u8::from(r.bit(61 + n)) << n;
        modifiers.neg_hi |= u8::from(!is_integer && r.bit(8 + n)) << n;
    }
    modifiers.clamp = row.has(Flag::Clamp) && r.bit(15);
    if row.has(Flag::OpSel) {
        modifiers.op_sel = r.field(11, 3) as u8;
        modifiers.op_sel_hi = op_sel_hi(r);
    } else if r.arch == Arch::Gfx1100 {
        op_sel_hi(r);
    } else {
        match op_sel_hi(r) {
            0b111 => {}
            other => return invalid("op_sel_hi for this opcode", other.into()),
        }
    }
    Ok(modifiers)
}

fn matrix(r: &mut Reader, row: &Row, mut instruction: Instruction) -> Result<Instruction> {
    // Twice the lanes need half the registers, but gfx1100 repeats A and B in each row of 16 lanes.
    let (share, repeats_inputs) = ((r.wave_size / 32) as u8, r.arch == Arch::Gfx1100);
    let shared = |shape: Shape| Shape { dwords: shape.dwords.div_ceil(share), ..shape };
    instruction.dst = Some(vector(r.field(0, 8), shared(row.results[0]), false)?);
    for (index, &shape) in row.sources.iter().enumerate() {
        let shape = if index < 2 && repeats_inputs { shape } else { shared(shape) };
        instruction.src[index] = Some(match r.field(32 + 9 * index as u32, 9) {
            NULL => shape.at(Location::Special(Special::Null)),
            code => r.source(code, shape)?,
        });
    }
    instruction.modifiers = listed_modifiers(r, row)?;

    // The index register has the sets of indices of as many tiles as fit its 32 bits.
    let sets = match row.results[0].ty == Type::I32 && row.sources[0].dwords == 1 {
        _ if !row.has(Flag::Sparse) => 1,
        true => 2,
        false if row.has(Flag::IndexKey) => 2 * share,
        false => share,
    };
    let abid = r.field(11, sets.ilog2()) as u8;
    Ok(Instruction { detail: Detail::Matrix(Matrix { abid, ..Matrix::default() }), ..instruction })
}
