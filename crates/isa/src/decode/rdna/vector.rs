//! RDNA's VOP1, VOP2, VOPC and VOP3, each of which may be followed by a literal or a DPP word.

use super::{dual, packed};
use crate::decode::reader::{Reader, invalid};
use crate::decode::vector::{
    begin_vop3, later_short_sources, output_scale, results, with_implied_sources,
};
use crate::decode::{Result, dpp};
use crate::table::{Flag, Row, Shape};
use crate::{Detail, Encoding, Instruction, Location, Modifiers, Operand, Type};

/// The first source's numbers that announce one more word.
const DPP8: u32 = 233;
const DPP8_FETCH_INACTIVE: u32 = 234;
const DPP16: u32 = 250;

/// The bit of `op_sel` that belongs to the destination.
const DST: usize = 3;

pub(super) fn decode(r: &mut Reader) -> Result<Instruction> {
    if r.starts_with(0b011_1111, 7) {
        let number = r.field(9, 8);
        short(r, Encoding::Vop1, number)
    } else if r.starts_with(0b011_1110, 7) {
        let number = r.field(17, 8);
        short(r, Encoding::Vopc, number)
    } else if r.starts_with(0b0, 1) {
        let number = r.field(25, 6);
        short(r, Encoding::Vop2, number)
    } else if r.starts_with(0b11_0101, 6) {
        vop3(r.widen()?)
    } else if r.starts_with(0b1100_1100, 8) {
        packed::vop3p(r.widen()?)
    } else if r.starts_with(0b11_0010, 6) {
        dual::vopd(r.widen()?)
    } else {
        r.unknown_encoding()
    }
}

fn short(r: &mut Reader, encoding: Encoding, number: u32) -> Result<Instruction> {
    let (row, mut instruction) = r.begin(encoding, number)?;
    results(r, row, &mut instruction, 17)?;
    first_source(r, row, &mut instruction, 0)?;
    later_short_sources(r, row, &mut instruction, 9)?;
    if r.field(0, 9) == DPP16 {
        dpp_signs(r, row, &mut instruction.modifiers);
    }
    let Instruction { dst, src: [first, second, third, _], modifiers, .. } = &mut instruction;
    for (bit, operand) in [first, second, third, dst].into_iter().enumerate() {
        modifiers.op_sel |= u8::from(take_half(row, operand)?) << bit;
    }
    Ok(with_implied_sources(r, row, instruction))
}

/// The signs of a short encoding, in its DPP16 word.
fn dpp_signs(r: &mut Reader, row: &Row, modifiers: &mut Modifiers) {
    for n in 0..2 {
        let at = 52 + 2 * n as u32;
        let takes_sext = row.takes_sext(n) || (n == 0 && row.has(Flag::Halves));
        if row.takes_neg(n) || takes_sext {
            modifiers.neg |= u8::from(r.bit(at)) << n;
            modifiers.abs |= u8::from(r.bit(at + 1) && !takes_sext) << n;
        } else if row.sources.is_empty() {
            r.skip(at, 2);
        }
    }
}

/// In the short encodings, the top bit of a 16-bit operand's register number means the high half.
/// LLVM 19 knows that of `v_mov_b16` alone, and keeps the other opcodes to the low halves.
fn take_half(row: &Row, operand: &mut Option<Operand>) -> Result<bool> {
    match operand {
        Some(Operand { location: Location::Vgpr(number @ 128..), ty, .. }) if ty.is_half() => {
            if !row.has(Flag::Halves) {
                return invalid("register for 16 bits in a short encoding", (*number).into());
            }
            *number -= 128;
            Ok(true)
        }
        _ => Ok(false),
    }
}

/// The source at bit `at`, which may say that the register is in a DPP word after the instruction.
pub(super) fn first_source(
    r: &mut Reader,
    row: &Row,
    instruction: &mut Instruction,
    at: u32,
) -> Result<()> {
    let mut code = if row.sources.is_empty() && at > 0 { 0 } else { r.field(at, 9) };
    if row.has(Flag::Dpp) && matches!(code, DPP8 | DPP8_FETCH_INACTIVE | DPP16) {
        let word = at + 32;
        r.widen()?;
        instruction.detail = Detail::Dpp(match code {
            DPP16 => dpp::dpp16(r, word)?,
            _ => dpp::dpp8(r, word, code == DPP8_FETCH_INACTIVE),
        });
        if code == DPP16 && at > 0 {
            // The long encodings have signs of their own.
            r.skip(word + 20, 4);
        }
        code = 256 + r.field(word, 8);
    }
    instruction.src[0] = row.sources.first().map(|&shape| r.source(code, shape)).transpose()?;
    Ok(())
}

/// The sources of VOP3 and VOP3P.
pub(super) fn long_sources(r: &mut Reader, row: &Row, instruction: &mut Instruction) -> Result<()> {
    first_source(r, row, instruction, 32)?;
    for (index, &shape) in row.sources.iter().enumerate().take(row.named_sources()).skip(1) {
        instruction.src[index] = Some(r.source_at(32 + 9 * index as u32, 9, shape)?);
    }
    Ok(())
}

fn vop3(r: &mut Reader) -> Result<Instruction> {
    let (row, mut instruction) = begin_vop3(r, 0x180..0x200)?;
    results(r, row, &mut instruction, 0)?;
    let has_carry = row.results.len() == 2;
    if row.has(Flag::ExecOnly) {
        r.skip(0, 8);
    } else if instruction.sdst.is_some() {
        let code = if has_carry { r.field(8, 7) } else { r.field(0, 8) };
        instruction.sdst = Some(r.scalar(code, Shape::new(Type::Mask, 1))?);
    }
    long_sources(r, row, &mut instruction)?;

    let has_dpp = instruction.detail != Detail::None;
    let modifiers = &mut instruction.modifiers;
    for index in 0..row.named_sources() {
        let n = index as u32;
        let has_selection = row.has(Flag::OpSel) || row.has(Flag::LaneOptions);
        if row.takes_neg(index) || row.takes_sext(index) || (has_selection && has_dpp) {
            modifiers.neg |= u8::from(r.bit(61 + n)) << n;
            modifiers.abs |= u8::from(!has_carry && r.bit(8 + n) && row.takes_neg(index)) << n;
        } else if has_selection && row.sources.len() > 1 {
            r.skip(8 + n, 1);
            r.skip(61 + n, 1);
        }
    }
    modifiers.clamp = row.has(Flag::Clamp) && r.bit(15);
    if row.has(Flag::Omod) {
        modifiers.omod = output_scale(r.field(59, 2));
    }
    if !has_carry {
        modifiers.op_sel = op_sel(r, row, has_dpp) as u8;
    }
    Ok(with_implied_sources(r, row, instruction))
}

fn op_sel(r: &mut Reader, row: &Row, has_dpp: bool) -> u32 {
    let count = row.named_sources() as u32;
    let bits_of = |wanted: fn(Type) -> bool| {
        let operands = row.sources.iter().enumerate().chain(row.results.first().map(|s| (DST, s)));
        operands.map(|(bit, shape)| u32::from(wanted(shape.ty)) << bit).sum::<u32>()
    };
    if row.has(Flag::ByteSrc) || row.has(Flag::ByteDst) {
        if has_dpp {
            r.skip(11, 4);
        }
        match row.has(Flag::ByteSrc) {
            true => r.field(11, 1) << 1 | r.field(12, 1),
            false => r.field(13, 2) << 2,
        }
    } else if row.has(Flag::LaneOptions) {
        r.skip(11, count);
        r.skip(14, 1);
        r.field(11, 2)
    } else if row.has(Flag::OpSel) {
        let whole = bits_of(|ty| matches!(ty, Type::PackedF16 | Type::PackedBf16));
        r.field(11, count) & !whole | r.field(14, 1) << DST
    } else {
        // The hardware chooses the half of any 16-bit operand, where LLVM 19 passes over the bits.
        r.field(11, 4) & bits_of(Type::is_half)
    }
}
