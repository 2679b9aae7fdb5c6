//! The fields that RDNA packs into the immediates of scalar instructions.

use std::fmt;

use super::Line;
use crate::{Arch, Instruction, Opcode};

/// `None` for an immediate that reads as on gfx9.
pub(super) fn immediate(line: &mut Line, instruction: &Instruction) -> Option<fmt::Result> {
    use Opcode::*;
    let (arch, bits) = (instruction.arch, instruction.immediate);
    Some(match instruction.opcode {
        SSendmsg | SSendmsghalt | SSendmsgRtnB32 | SSendmsgRtnB64 => message(line, arch, bits),
        SDelayAlu => delay(line, bits),
        SWaitcntDepctr => dependency_counts(line, bits),
        SVersion => version(line, bits),
        SDenormMode | SBarrierWait => line.small_number(bits),
        SClause
        | SRoundMode
        | SWaitEvent
        | STtracedataImm
        | SSetInstPrefetchDistance
        | SSingleuseVdst
        | SWaitcntVscnt
        | SWaitcntVmcnt
        | SWaitcntExpcnt
        | SWaitcntLgkmcnt
        | SWaitLoadcnt
        | SWaitStorecnt
        | SWaitSamplecnt
        | SWaitBvhcnt
        | SWaitExpcnt
        | SWaitDscnt
        | SWaitKmcnt
        | SWaitLoadcntDscnt
        | SWaitStorecntDscnt => line.operand(format_args!("{bits:#x}")),
        _ => return None,
    })
}

/// Empty for a register without a name.
pub(super) fn hardware_register(arch: Arch, id: u16) -> &'static str {
    match (id, arch) {
        (1, _) => "MODE",
        (2, _) => "STATUS",
        (3, Arch::Gfx1100) => "TRAPSTS",
        (4, Arch::Gfx1201) => "STATE_PRIV",
        (5, _) => "GPR_ALLOC",
        (6, _) => "LDS_ALLOC",
        (7, _) => "IB_STS",
        (10, Arch::Gfx1201) => "PERF_SNAPSHOT_DATA",
        (11, Arch::Gfx1201) => "PERF_SNAPSHOT_PC_LO",
        (12, Arch::Gfx1201) => "PERF_SNAPSHOT_PC_HI",
        (15, Arch::Gfx1100) => "SH_MEM_BASES",
        (15, Arch::Gfx1201) => "PERF_SNAPSHOT_DATA1",
        (16, Arch::Gfx1201) => "PERF_SNAPSHOT_DATA2",
        (17, Arch::Gfx1201) => "EXCP_FLAG_PRIV",
        (18, Arch::Gfx1100) => "PERF_SNAPSHOT_PC_LO",
        (18, Arch::Gfx1201) => "EXCP_FLAG_USER",
        (19, Arch::Gfx1100) => "PERF_SNAPSHOT_PC_HI",
        (19, Arch::Gfx1201) => "TRAP_CTRL",
        (20, Arch::Gfx1100) => "FLAT_SCR_LO",
        (20, Arch::Gfx1201) => "SCRATCH_BASE_LO",
        (21, Arch::Gfx1100) => "FLAT_SCR_HI",
        (21, Arch::Gfx1201) => "SCRATCH_BASE_HI",
        (23, _) => "HW_ID1",
        (24, _) => "HW_ID2",
        (27, Arch::Gfx1100) => "PERF_SNAPSHOT_DATA",
        (29, Arch::Gfx1100) => "SHADER_CYCLES",
        (29, Arch::Gfx1201) => "SHADER_CYCLES_LO",
        (30, Arch::Gfx1201) => "SHADER_CYCLES_HI",
        (31, Arch::Gfx1201) => "DVGPR_ALLOC_LO",
        (32, Arch::Gfx1201) => "DVGPR_ALLOC_HI",
        _ => "",
    }
}

fn message(line: &mut Line, arch: Arch, bits: u16) -> fmt::Result {
    let name = match (bits & 0xff, arch) {
        (1, _) => "INTERRUPT",
        (2, _) => "HS_TESSFACTOR",
        (3, _) => "DEALLOC_VGPRS",
        (5, Arch::Gfx1100) => "STALL_WAVE_GEN",
        (6, Arch::Gfx1100) => "HALT_WAVES",
        (9, _) => "GS_ALLOC_REQ",
        (128, _) => "RTN_GET_DOORBELL",
        (129, _) => "RTN_GET_DDID",
        (130, _) => "RTN_GET_TMA",
        (131, _) => "RTN_GET_REALTIME",
        (132, _) => "RTN_SAVE_WAVE",
        (133, _) => "RTN_GET_TBA",
        (134, _) => "RTN_GET_TBA_TO_PC",
        (135, Arch::Gfx1201) => "RTN_GET_SE_AID_ID",
        _ if bits > 0xff => return line.operand(bits),
        _ => return line.operand(format_args!("sendmsg({bits}, 0, 0)")),
    };
    line.operand(format_args!("sendmsg(MSG_{name})"))
}

fn delay(line: &mut Line, bits: u16) -> fmt::Result {
    #[rustfmt::skip]
    const WAITS: &[&str] = &[
        "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2",
        "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
    ];
    const SKIPS: &[&str] = &["NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];
    let fields = [
        ("instid0", bits & 15, WAITS),
        ("instskip", bits >> 4 & 7, SKIPS),
        ("instid1", bits >> 7 & 15, WAITS),
    ];
    let parts =
        fields.into_iter().filter(|&(_, value, _)| value != 0).map(|(field, value, names)| {
            let name = names.get(usize::from(value) - 1);
            let kind = field.trim_end_matches(['0', '1']);
            format!(
                "{field}({})",
                name.map_or(format!("/* invalid {kind} value */"), |&name| name.into())
            )
        });
    match Vec::from_iter(parts).join(" | ").as_str() {
        "" => line.operand(0),
        text => line.operand(text),
    }
}

/// By name if no other bit is set, leaving out the counters at their maximum unless all are.
fn dependency_counts(line: &mut Line, bits: u16) -> fmt::Result {
    if bits & 0x60 != 0 {
        return line.operand(format_args!("{bits:#x}"));
    }
    let counters = [
        ("depctr_hold_cnt", bits >> 7 & 1, 1),
        ("depctr_sa_sdst", bits & 1, 1),
        ("depctr_va_vdst", bits >> 12, 15),
        ("depctr_va_sdst", bits >> 9 & 7, 7),
        ("depctr_va_ssrc", bits >> 8 & 1, 1),
        ("depctr_va_vcc", bits >> 1 & 1, 1),
        ("depctr_vm_vsrc", bits >> 2 & 7, 7),
    ];
    line.counters(&counters)
}

fn version(line: &mut Line, bits: u16) -> fmt::Result {
    if bits & 0x1f00 != 0 {
        return line.operand(format_args!("{bits:#x}"));
    }
    let mut text = match bits & 0xff {
        0 => "UC_VERSION_GFX7".to_owned(),
        4 => "UC_VERSION_GFX10".to_owned(),
        6 => "UC_VERSION_GFX11".to_owned(),
        9 => "UC_VERSION_GFX12".to_owned(),
        number => number.to_string(),
    };
    for (_, name) in
        [(13, "W64"), (14, "W32"), (15, "MDP")].iter().filter(|(at, _)| bits >> at & 1 != 0)
    {
        text = if text.contains('|') { format!("({text})") } else { text };
        text = format!("{text}|UC_VERSION_{name}_BIT");
    }
    line.operand(text)
}
