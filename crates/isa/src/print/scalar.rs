//! Scalar instructions, and the fields packed into their immediates.

use std::fmt;

use super::{Line, rdna_scalar};
use crate::table::{Flag, Row};
use crate::{Arch, Encoding, Instruction, Location, Opcode, Operand, Type};

pub(super) fn print(line: &mut Line, instruction: &Instruction, row: &Row) -> fmt::Result {
    use Opcode::*;
    let immediate = instruction.immediate;
    if row.has(Flag::Constant) {
        line.operands(instruction.dst.or(instruction.src[0]))?;
        return line.operand(format_args!("{immediate:#x}"));
    }
    line.operands(instruction.dst)?;
    if matches!(instruction.opcode, SGetregB32 | SSetregB32 | SSetregImm32B32) {
        hardware_register(line, instruction.arch, immediate)?;
        return line.operands(instruction.sources());
    }
    sources(line, instruction, row)?;
    if instruction.arch.is_rdna()
        && let Some(printed) = rdna_scalar::immediate(line, instruction)
    {
        return printed;
    }
    match instruction.opcode {
        SWaitcnt => wait_counts(line, instruction.arch, immediate),
        SSendmsg | SSendmsghalt => message(line, immediate),
        SSetGprIdxOn | SSetGprIdxMode => index_mode(line, immediate),
        SEndpgm if immediate == 0 => Ok(()),
        SNop | SSetkill | SSethalt | SSleep | SSetprio | STrap | SIncperflevel | SDecperflevel => {
            line.small_number(immediate)
        }
        _ if row.has(Flag::NoImmediate) => Ok(()),
        _ if matches!(row.encoding, Encoding::Sopp | Encoding::Sopk) => line.operand(immediate),
        _ => Ok(()),
    }
}

fn sources(line: &mut Line, instruction: &Instruction, row: &Row) -> fmt::Result {
    for (index, source) in instruction.sources().take(row.named_sources()).enumerate() {
        let always_literal = index > 0 && row.has([Flag::Literal1, Flag::Literal2][index - 1]);
        // Only in SOP2 does LLVM spell a constant as the f16 that it is.
        match (source.location, source.ty, row.encoding) {
            (Location::Literal(bits), ..) if always_literal => {
                line.operand(format_args!("{bits:#x}"))
            }
            (_, Type::F16, Encoding::Sop1) => line.operand(Operand { ty: Type::U32, ..source }),
            (_, Type::F16, Encoding::Sopc) => line.operand(Operand { ty: Type::U16, ..source }),
            _ => line.operand(source),
        }?;
    }
    Ok(())
}

fn wait_counts(line: &mut Line, arch: Arch, bits: u16) -> fmt::Result {
    line.counters(&if arch.is_rdna() {
        [("vmcnt", bits >> 10, 63), ("expcnt", bits & 7, 7), ("lgkmcnt", bits >> 4 & 63, 63)]
    } else {
        let loads = bits & 15 | bits >> 14 << 4;
        [("vmcnt", loads, 63), ("expcnt", bits >> 4 & 7, 7), ("lgkmcnt", bits >> 8 & 15, 15)]
    })
}

fn hardware_register(line: &mut Line, arch: Arch, bits: u16) -> fmt::Result {
    let (id, offset, width) = (bits & 63, bits >> 6 & 31, (bits >> 11) + 1);
    let name = match (id, arch) {
        _ if arch.is_rdna() => rdna_scalar::hardware_register(arch, id),
        (1, _) => "MODE",
        (2, _) => "STATUS",
        (3, _) => "TRAPSTS",
        (4, _) => "HW_ID",
        (5, _) => "GPR_ALLOC",
        (6, _) => "LDS_ALLOC",
        (7, _) => "IB_STS",
        (15, _) => "SH_MEM_BASES",
        (16, _) => "TBA_LO",
        (17, _) => "TBA_HI",
        (18, _) => "TMA_LO",
        (19, _) => "TMA_HI",
        (20, Arch::Gfx942) => "XCC_ID",
        (21, Arch::Gfx942) => "SQ_PERF_SNAPSHOT_DATA",
        (22, Arch::Gfx942) => "SQ_PERF_SNAPSHOT_DATA1",
        (23, Arch::Gfx942) => "SQ_PERF_SNAPSHOT_PC_LO",
        (24, Arch::Gfx942) => "SQ_PERF_SNAPSHOT_PC_HI",
        _ => "",
    };
    let name = if name.is_empty() { id.to_string() } else { format!("HW_REG_{name}") };
    if (offset, width) == (0, 32) {
        line.operand(format_args!("hwreg({name})"))
    } else {
        line.operand(format_args!("hwreg({name}, {offset}, {width})"))
    }
}

fn message(line: &mut Line, bits: u16) -> fmt::Result {
    let (id, operation, stream) = (bits & 15, bits >> 4 & 7, bits >> 8 & 3);
    let geometry = if id == 2 { "GS" } else { "GS_DONE" };
    let name = match (id, operation, stream) {
        (1, 0, 0) => "INTERRUPT",
        (2 | 3, 1..=3, _) => {
            let operation = ["CUT", "EMIT", "EMIT_CUT"][usize::from(operation) - 1];
            return line
                .operand(format_args!("sendmsg(MSG_{geometry}, GS_OP_{operation}, {stream})"));
        }
        (3, 0, 0) => "GS_DONE, GS_OP_NOP",
        (4, 0, 0) => "SAVEWAVE",
        (5, 0, 0) => "STALL_WAVE_GEN",
        (6, 0, 0) => "HALT_WAVES",
        (7, 0, 0) => "ORDERED_PS_DONE",
        (8, 0, 0) => "EARLY_PRIM_DEALLOC",
        (9, 0, 0) => "GS_ALLOC_REQ",
        (10, 0, 0) => "GET_DOORBELL",
        (15, 1, 0) => "SYSMSG, SYSMSG_OP_ECC_ERR_INTERRUPT",
        (15, 2, 0) => "SYSMSG, SYSMSG_OP_REG_RD",
        (15, 4, 0) => "SYSMSG, SYSMSG_OP_TTRACE_PC",
        _ if bits & !0x37f != 0 => return line.operand(bits),
        _ => return line.operand(format_args!("sendmsg({id}, {operation}, {stream})")),
    };
    line.operand(format_args!("sendmsg(MSG_{name})"))
}

fn index_mode(line: &mut Line, bits: u16) -> fmt::Result {
    if bits > 15 {
        return line.operand(format_args!("{bits:#x}"));
    }
    let names = ["SRC0", "SRC1", "SRC2", "DST"].into_iter().enumerate();
    let indexed: Vec<_> = names.filter(|(n, _)| bits >> n & 1 != 0).map(|(_, name)| name).collect();
    line.operand(format_args!("gpr_idx({})", indexed.join(",")))
}
