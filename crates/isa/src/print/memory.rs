//! Memory instructions.

use std::fmt;

use super::{Line, rdna_memory};
use crate::table::{Flag, Row};
use crate::{Arch, Encoding, Instruction, Memory, Opcode, Operand};

pub(super) fn print(
    line: &mut Line,
    instruction: &Instruction,
    row: &Row,
    memory: &Memory,
) -> fmt::Result {
    match instruction.encoding {
        Encoding::Smem => return scalar(line, instruction, row, memory),
        Encoding::Ds => return data_share(line, instruction, row, memory),
        Encoding::Mubuf | Encoding::Mtbuf => buffer(line, instruction, row, memory)?,
        _ => flat(line, instruction, row, memory)?,
    }
    line.number("offset", memory.offset)?;
    if instruction.arch.is_rdna() {
        rdna_memory::cache_policy(line, instruction.arch, row, memory.cache)?;
        return line.flag("tfe", memory.with_status);
    }
    let stores_lds = instruction.opcode == Opcode::BufferStoreLdsDword;
    line.flag("lds", stores_lds)?;
    let [sc0, nt, sc1] = match instruction.arch {
        Arch::Gfx942 => ["sc0", "nt", "sc1"],
        _ => ["glc", "slc", "scc"],
    };
    line.flag(sc0, memory.cache.sc0)?;
    line.flag(nt, memory.cache.nt)?;
    line.flag(sc1, memory.cache.sc1)?;
    line.flag("lds", memory.to_lds && !row.has(Flag::Lds))
}

fn operand_or_off(line: &mut Line, operand: Option<Operand>) -> fmt::Result {
    match operand {
        Some(operand) => line.operand(operand),
        None => line.operand("off"),
    }
}

fn scalar(line: &mut Line, instruction: &Instruction, row: &Row, memory: &Memory) -> fmt::Result {
    if row.has(Flag::Probe) {
        line.small_number(instruction.immediate)?;
    }
    line.operands(instruction.src[0].or(instruction.dst))?;
    line.operands(memory.base)?;
    let (sign, size) = (if memory.offset < 0 { "-" } else { "" }, memory.offset.unsigned_abs());
    let register = memory.scalar_offset.map_or("null".into(), |offset| offset.to_string());
    if row.has(Flag::Prefetch) {
        line.operand(format_args!("{sign}{size:#x}"))?;
        line.operand(register)?;
        return line.small_number(instruction.immediate);
    }
    line.operands(memory.scalar_offset)?;
    match (memory.offset_enabled, memory.scalar_offset) {
        (true, None) if size == 0 && instruction.arch == Arch::Gfx1100 => line.operand(register)?,
        (true, Some(_)) if size == 0 && instruction.arch == Arch::Gfx1100 => {}
        (true, Some(_)) => line.option(format_args!("offset:{sign}{size:#x}"))?,
        (true, None) => line.operand(format_args!("{sign}{size:#x}"))?,
        (false, _) => {}
    }
    if instruction.arch.is_rdna() {
        return rdna_memory::cache_policy(line, instruction.arch, row, memory.cache);
    }
    line.flag("glc", memory.cache.sc0)
}

fn data_share(
    line: &mut Line,
    instruction: &Instruction,
    row: &Row,
    memory: &Memory,
) -> fmt::Result {
    line.operands(instruction.dst.into_iter().chain(memory.address).chain(instruction.sources()))?;
    if row.has(Flag::TwoAddresses) {
        line.number("offset0", memory.offset)?;
        line.number("offset1", memory.second_offset)?;
    } else if instruction.opcode == Opcode::DsSwizzleB32 && memory.offset != 0 {
        line.option(format_args!("offset:{}", swizzle(memory.offset as u16)))?;
    } else {
        line.number("offset", memory.offset)?;
    }
    line.flag("gds", memory.gds)
}

fn swizzle(pattern: u16) -> String {
    if pattern >> 8 == 0x80 {
        let [a, b, c, d] = [0, 2, 4, 6].map(|shift| pattern >> shift & 3);
        return format!("swizzle(QUAD_PERM,{a},{b},{c},{d})");
    }
    if pattern >> 15 != 0 {
        return pattern.to_string();
    }
    let (and, or, xor) = (pattern & 31, pattern >> 5 & 31, pattern >> 10);
    let group = 32 - and;
    if (and, or) == (31, 0) && xor.is_power_of_two() {
        format!("swizzle(SWAP,{xor})")
    } else if (and, or) == (31, 0) && xor > 0 && (xor + 1).is_power_of_two() {
        format!("swizzle(REVERSE,{})", xor + 1)
    } else if group > 1 && group.is_power_of_two() && or < group && xor == 0 {
        format!("swizzle(BROADCAST,{group},{or})")
    } else {
        // Each bit of a lane's number is cleared, set, passed or inverted.
        let (from_0, from_1) = (or ^ xor, (and | or) ^ xor);
        let letter =
            |n: u16| ['0', 'p', 'i', '1'][usize::from(2 * (from_0 >> n & 1) + (from_1 >> n & 1))];
        format!("swizzle(BITMASK_PERM,\"{}\")", (0..5).rev().map(letter).collect::<String>())
    }
}

fn flat(line: &mut Line, instruction: &Instruction, row: &Row, memory: &Memory) -> fmt::Result {
    if row.has(Flag::NoAddress) {
        return Ok(());
    }
    line.operands(instruction.dst)?;
    if !row.has(Flag::LaneAddressed) {
        operand_or_off(line, memory.address)?;
    }
    line.operands(instruction.sources())?;
    if instruction.encoding == Encoding::Flat { Ok(()) } else { operand_or_off(line, memory.base) }
}

fn buffer(line: &mut Line, instruction: &Instruction, row: &Row, memory: &Memory) -> fmt::Result {
    line.operands(instruction.src[0].or(instruction.dst))?;
    if !row.has(Flag::NoAddress) && instruction.opcode != Opcode::BufferStoreLdsDword {
        operand_or_off(line, memory.address)?;
    }
    line.operands(memory.base.into_iter().chain(memory.scalar_offset))?;
    if instruction.encoding == Encoding::Mtbuf {
        let format = if instruction.arch.is_rdna() { rdna_memory::format } else { format };
        format(line, memory.format)?;
    }
    line.flag("idxen", memory.index_enabled)?;
    line.flag("offen", memory.offset_enabled)
}

/// Each half of the format is left out when it is the default: 8 bits, UNORM.
fn format(line: &mut Line, format: u8) -> fmt::Result {
    #[rustfmt::skip]
    const DATA: [&str; 16] = [
        "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2",
        "2_10_10_10", "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15",
    ];
    const NUMBER: [&str; 8] =
        ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"];
    match (DATA[usize::from(format & 15)], NUMBER[usize::from(format >> 4 & 7)]) {
        ("8", "UNORM") => Ok(()),
        (data, "UNORM") => line.option(format_args!("format:[BUF_DATA_FORMAT_{data}]")),
        ("8", number) => line.option(format_args!("format:[BUF_NUM_FORMAT_{number}]")),
        (data, number) => {
            line.option(format_args!("format:[BUF_DATA_FORMAT_{data},BUF_NUM_FORMAT_{number}]"))
        }
    }
}
