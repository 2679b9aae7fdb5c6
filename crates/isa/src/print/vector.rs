//! Vector instructions and their modifiers.

use std::fmt;

use super::Line;
use crate::table::{Flag, Row};
use crate::{
    Arch, Detail, Dpp, DppControl, Encoding, Instruction, Location, Modifiers, Opcode, Operand,
    OutputScale, Sdwa, Select, Type, Unused,
};

pub(super) fn print(line: &mut Line, instruction: &Instruction, row: &Row) -> fmt::Result {
    line.f.write_str(suffix(instruction, row))?;
    if row.results.is_empty() && instruction.arch.is_rdna() {
        return Ok(());
    }
    line.operands(instruction.dst.map(|dst| with_half(instruction, row, 3, dst)))?;
    line.operands(instruction.sdst.filter(|_| !row.has(Flag::ExecOnly)))?;
    for (index, operand) in instruction.sources().enumerate().take(row.named_sources()) {
        source(line, instruction, row, index, operand)?;
    }

    let modifiers = &instruction.modifiers;
    let count = row.named_sources();
    match instruction.detail {
        Detail::Matrix(matrix) if instruction.arch.is_rdna() => {
            line.number("index_key", matrix.abid)?;
            packed_modifiers(line, modifiers, count)?;
        }
        Detail::Matrix(matrix) => {
            line.number("cbsz", matrix.cbsz)?;
            line.number("abid", matrix.abid)?;
            line.number("blgp", matrix.blgp)?;
            bit_list(line, "neg", modifiers.neg, 0..3, 0)?;
        }
        _ if row.has(Flag::AgprSrc) || row.has(Flag::AgprDst) => {}
        _ if row.has(Flag::Mix) => {
            bit_list(line, "op_sel", modifiers.op_sel, 0..count, 0)?;
            bit_list(line, "op_sel_hi", modifiers.op_sel_hi, 0..count, 0)?;
        }
        _ if row.encoding == Encoding::Vop3p => packed_modifiers(line, modifiers, count)?,
        _ if row.has(Flag::LaneOptions) => bit_list(line, "op_sel", modifiers.op_sel, 0..2, 0)?,
        _ if row.has(Flag::ByteSrc) => line.number("byte_sel", modifiers.op_sel)?,
        _ if !row.has(Flag::OpSel) && row.has(Flag::ByteDst) => {
            line.number("byte_sel", modifiers.op_sel >> 2)?;
        }
        _ if !row.has(Flag::OpSel) => {}
        _ => {
            let count = row.sources.len() + usize::from(row.has(Flag::ByteDst));
            bit_list(line, "op_sel", modifiers.op_sel, (0..count).chain([3]), 0)?;
        }
    }
    line.flag("clamp", modifiers.clamp)?;
    match modifiers.omod {
        OutputScale::None => {}
        OutputScale::Times2 => line.option("mul:2")?,
        OutputScale::Times4 => line.option("mul:4")?,
        OutputScale::Half => line.option("div:2")?,
    }
    match &instruction.detail {
        Detail::Dpp(detail) => dpp(line, detail, instruction.arch),
        Detail::Sdwa(detail) => sdwa(line, detail, row),
        _ => Ok(()),
    }
}

fn packed_modifiers(line: &mut Line, modifiers: &Modifiers, count: usize) -> fmt::Result {
    bit_list(line, "op_sel", modifiers.op_sel, 0..count, 0)?;
    bit_list(line, "op_sel_hi", modifiers.op_sel_hi, 0..count, 1)?;
    bit_list(line, "neg_lo", modifiers.neg, 0..count, 0)?;
    bit_list(line, "neg_hi", modifiers.neg_hi, 0..count, 0)
}

/// An operand, with `.l` or `.h` where the opcode names halves. `bit` is its place in `op_sel`.
fn with_half(instruction: &Instruction, row: &Row, bit: usize, operand: Operand) -> String {
    let names_half = row.has(Flag::Halves) && matches!(operand.location, Location::Vgpr(_));
    let half = [".l", ".h"][usize::from(instruction.modifiers.op_sel >> bit & 1)];
    format!("{operand}{}", if names_half { half } else { "" })
}

/// A VOPD instruction, whole.
pub(super) fn dual(f: &mut fmt::Formatter, halves: [Instruction; 2]) -> fmt::Result {
    let has_constant =
        |half: &Instruction| matches!(half.opcode, Opcode::VFmaakF32 | Opcode::VFmamkF32);
    let shares_f32 = halves.iter().any(has_constant);
    for (before, half) in ["", " :: "].into_iter().zip(&halves) {
        write!(f, "{before}{}", half.mnemonic().replacen("v_", "v_dual_", 1))?;
        let Some(row) = Row::by_opcode(half.arch, half.opcode) else { continue };
        let line = &mut Line { f, separator: " " };
        line.operands(half.dst)?;
        for (index, operand) in half.sources().enumerate().take(row.named_sources()) {
            if operand.ty != Type::Mask {
                let ty = if shares_f32 { Type::F32 } else { operand.ty };
                source(line, half, row, index, Operand { ty, ..operand })?;
            }
        }
    }
    Ok(())
}

/// The suffix tells apart the encodings of an opcode that has several.
fn suffix(instruction: &Instruction, row: &Row) -> &'static str {
    let is_long = matches!(instruction.encoding, Encoding::Vop3 | Encoding::Vop3p);
    match instruction.detail {
        _ if row.results.is_empty() => "",
        Detail::Dpp(_) if is_long => "_e64_dpp",
        Detail::Dpp(_) if row.encoding == Encoding::Vopc => "",
        Detail::Dpp(_) => "_dpp",
        Detail::Sdwa(_) => "_sdwa",
        _ if instruction.encoding != row.encoding => "_e64",
        _ if row.has(Flag::E64) || row.has(Flag::Halves) => "_e32",
        _ if row.opcode == Opcode::VPkFmacF16 && !instruction.arch.is_rdna() => "_e32",
        _ => "",
    }
}

fn source(
    line: &mut Line,
    instruction: &Instruction,
    row: &Row,
    index: usize,
    operand: Operand,
) -> fmt::Result {
    let is_set = |mask: u8| mask >> index & 1 != 0;
    let signs_in_front = row.encoding != Encoding::Vop3p || row.has(Flag::Mix);
    let neg = signs_in_front && is_set(instruction.modifiers.neg);
    let sext = match instruction.detail {
        Detail::Sdwa(sdwa) => sdwa.sign_extend.get(index) == Some(&true),
        _ if row.takes_sext(index) && instruction.encoding != Encoding::Vop3 => neg,
        _ => neg && !row.takes_neg(index) && !row.has(Flag::Mix),
    };
    let operand = Operand { ty: spelt_type(instruction, row, index, operand), ..operand };
    let always_literal = index > 0 && row.has([Flag::Literal1, Flag::Literal2][index - 1]);
    let is_constant = operand.constant().is_some();
    let (location, operand) = (operand.location, with_half(instruction, row, index, operand));
    match (neg, is_set(instruction.modifiers.abs), location) {
        (_, _, Location::Literal(bits)) if always_literal => {
            line.operand(format_args!("{bits:#x}"))
        }
        _ if sext => line.operand(format_args!("sext({operand})")),
        (false, false, _) => line.operand(operand),
        (false, true, _) => line.operand(format_args!("|{operand}|")),
        (true, true, _) => line.operand(format_args!("-|{operand}|")),
        _ if is_constant => line.operand(format_args!("neg({operand})")),
        _ => line.operand(format_args!("-{operand}")),
    }
}

/// The type by which LLVM spells a constant, which is not always the one that the opcode reads.
fn spelt_type(instruction: &Instruction, row: &Row, index: usize, operand: Operand) -> Type {
    use Opcode::*;
    match (row.opcode, index) {
        (VLdexpF16, 1) if instruction.arch.is_rdna() => Type::F16,
        _ if row.takes_sext(index) && instruction.encoding == Encoding::Vop3 => Type::I32,
        (VCmpClassF16 | VCmpxClassF16, 1) => Type::I32,
        _ if row.has(Flag::Mix) => Type::F16,
        _ if row.has(Flag::Matrix) && instruction.arch == Arch::Gfx1100 => {
            if operand.dwords == 8 {
                Type::F64
            } else {
                Type::F32
            }
        }
        _ if row.has(Flag::Matrix) && operand.ty == Type::PackedF16 => Type::F16,
        _ if row.has(Flag::Matrix) && operand.ty == Type::PackedBf16 => Type::Bf16,
        _ => operand.ty,
    }
}

/// `name:[0,1,0]`, left out when each of the bits is `default`.
fn bit_list(
    line: &mut Line,
    name: &str,
    mask: u8,
    positions: impl Iterator<Item = usize> + Clone,
    default: u8,
) -> fmt::Result {
    let bits = positions.map(|at| mask >> at & 1);
    if bits.clone().all(|bit| bit == default) {
        return Ok(());
    }
    let digits: Vec<_> = bits.map(|bit| bit.to_string()).collect();
    line.option(format_args!("{name}:[{}]", digits.join(",")))
}

fn dpp(line: &mut Line, dpp: &Dpp, arch: Arch) -> fmt::Result {
    match dpp.control {
        DppControl::QuadPerm([a, b, c, d]) => {
            line.option(format_args!("quad_perm:[{a},{b},{c},{d}]"))
        }
        DppControl::RowShl(count) => line.number("row_shl", count),
        DppControl::RowShr(count) => line.number("row_shr", count),
        DppControl::RowRor(count) => line.number("row_ror", count),
        DppControl::WaveShl => line.option("wave_shl:1"),
        DppControl::WaveRol => line.option("wave_rol:1"),
        DppControl::WaveShr => line.option("wave_shr:1"),
        DppControl::WaveRor => line.option("wave_ror:1"),
        DppControl::RowMirror => line.option("row_mirror"),
        DppControl::RowHalfMirror => line.option("row_half_mirror"),
        DppControl::RowBcast15 => line.option("row_bcast:15"),
        DppControl::RowBcast31 => line.option("row_bcast:31"),
        DppControl::Dpp8(lanes) => {
            line.option(format_args!("dpp8:[{}]", lanes.map(|lane| lane.to_string()).join(",")))?;
            return line.flag("fi:1", dpp.fetch_inactive);
        }
        DppControl::RowXmask(mask) => line.option(format_args!("row_xmask:{mask}")),
        DppControl::RowNewBcast(lane) if arch.is_rdna() => {
            line.option(format_args!("row_share:{lane}"))
        }
        DppControl::RowNewBcast(lane) => line.option(format_args!("row_newbcast:{lane}")),
    }?;
    line.option(format_args!("row_mask:{:#x} bank_mask:{:#x}", dpp.row_mask, dpp.bank_mask))?;
    line.flag("bound_ctrl:1", dpp.bound_ctrl)?;
    line.flag("fi:1", dpp.fetch_inactive)
}

fn sdwa(line: &mut Line, sdwa: &Sdwa, row: &Row) -> fmt::Result {
    if row.encoding != Encoding::Vopc && !row.has(Flag::WholeDst) {
        select(line, "dst", sdwa.dst_sel)?;
        line.option(match sdwa.dst_unused {
            Unused::Pad => "dst_unused:UNUSED_PAD",
            Unused::SignExtend => "dst_unused:UNUSED_SEXT",
            Unused::Preserve => "dst_unused:UNUSED_PRESERVE",
        })?;
    }
    let mut sources = ["src0", "src1"].into_iter().zip(sdwa.src_sel).take(row.sources.len());
    sources.try_for_each(|(name, part)| select(line, name, part))
}

fn select(line: &mut Line, name: &str, part: Select) -> fmt::Result {
    match part {
        Select::Byte(n) => line.option(format_args!("{name}_sel:BYTE_{n}")),
        Select::Word(n) => line.option(format_args!("{name}_sel:WORD_{n}")),
        Select::Dword => line.option(format_args!("{name}_sel:DWORD")),
    }
}
