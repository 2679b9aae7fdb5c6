//! Branches, calls, barriers, waits and register indexing.

use rocspec_isa::{Instruction, Opcode};

use super::{Scalar, Target, barrier, hardware, slot_of};
use crate::Cause;
use crate::step::{Context, Emitter, Lowered, Stop, Unimplemented};
use crate::wave::{Status, Variant, Wave, slot};

/// `__builtin_debugtrap`, which a wave ignores when no debugger is attached.
const DEBUG_TRAP: u8 = 3;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let next = emitter.pc.wrapping_add(instruction.size.into());
    let label = emitter.pc.wrapping_add_signed(instruction.branch_distance());
    let (source, target) = (Scalar::of(instruction.src[0])?, Target::of(instruction.dst)?);
    let (immediate, vcc) = (instruction.immediate, emitter.vcc());
    match instruction.opcode {
        SNop
        | SSetprio
        | SWakeup
        | SIcacheInv
        | SIncperflevel
        | SDecperflevel
        | STtracedata
        | SCbranchCdbgsys
        | SCbranchCdbguser
        | SCbranchCdbgsysOrUser
        | SCbranchCdbgsysAndUser => {}
        // Hints for the scheduler and for tools.
        SDelayAlu
        | SClause
        | SSingleuseVdst
        | SSetInstPrefetchDistance
        | SVersion
        | STtracedataImm => {}
        // Each instruction has ended before the next begins.
        SWaitcnt | SWaitcntVscnt | SWaitcntVmcnt | SWaitcntExpcnt | SWaitcntLgkmcnt
        | SWaitcntDepctr | SWaitLoadcnt | SWaitStorecnt | SWaitSamplecnt | SWaitBvhcnt
        | SWaitExpcnt | SWaitDscnt | SWaitKmcnt | SWaitLoadcntDscnt | SWaitStorecntDscnt
        | SWaitIdle | SWaitEvent => {}

        SBranch | SCallB64 => jump(emitter, Scalar::constant(label), target, next),
        SSetpcB64 | SSwappcB64 => jump(emitter, source, target, next),
        SGetpcB64 => emitter.effect(move |wave, _| target.write(wave, next)),
        SCbranchScc0 => branch(emitter, Scalar::single(slot::SCC), false, label),
        SCbranchScc1 => branch(emitter, Scalar::single(slot::SCC), true, label),
        SCbranchVccz => branch(emitter, vcc, false, label),
        SCbranchVccnz => branch(emitter, vcc, true, label),
        SCbranchExecz => branch(emitter, Scalar::EXEC, false, label),
        SCbranchExecnz => branch(emitter, Scalar::EXEC, true, label),

        SEndpgm => {
            emitter.ends_block = true;
            emitter.effect(|wave, context| {
                wave.status = Status::Ended;
                context.signals.leave();
            });
        }
        SBarrier => end_block_with(emitter, |wave| wave.status = Status::AtBarrier),
        SBarrierSignal | SBarrierSignalIsfirst | SBarrierWait | SGetBarrierState => {
            return barrier::lower(emitter, instruction, source, target);
        }
        SSleep | SSleepVar => emitter.effect(|_, context| context.polls += Context::POLL_LIMIT),
        STrap if immediate as u8 == DEBUG_TRAP => {}
        STrap => emitter.fault(Cause::Trap { code: immediate as u8 }),

        SSetGprIdxOn => end_block_with(emitter, move |wave| {
            wave.mode |= Variant::INDEXING;
            set_index(wave, source);
            set_indexed_operands(wave, immediate);
        }),
        SSetGprIdxOff => end_block_with(emitter, |wave| wave.mode &= !Variant::INDEXING),
        SSetGprIdxIdx => end_block_with(emitter, move |wave| set_index(wave, source)),
        SSetGprIdxMode => {
            end_block_with(emitter, move |wave| set_indexed_operands(wave, immediate))
        }
        SMovrelsB32 | SMovrelsB64 | SMovreldB32 | SMovreldB64 => {
            return move_relative(emitter, instruction, source, target);
        }
        SMovrelsd2B32 => return move_between_relatives(emitter, instruction),
        _ => return hardware::lower(emitter, instruction),
    }
    Ok(())
}

pub fn end_block_with(emitter: &mut Emitter, change: impl Fn(&mut Wave) + Send + Sync + 'static) {
    emitter.ends_block = true;
    emitter.effect(move |wave, _| change(wave));
}

fn jump(emitter: &mut Emitter, to: Scalar, link: Target, return_address: u64) {
    end_block_with(emitter, move |wave| {
        wave.pc = to.read(wave);
        link.write(wave, return_address);
    });
}

fn branch(emitter: &mut Emitter, tested: Scalar, if_set: bool, label: u64) {
    emitter.step(move |wave, _| {
        if (tested.read(wave) != 0) != if_set {
            return Ok(());
        }
        wave.pc = label;
        Err(Stop::Leave)
    });
}

fn set_index(wave: &mut Wave, index: Scalar) {
    wave.set_scalar(slot::M0, wave.scalar(slot::M0) & !0xff | index.read(wave) as u32 & 0xff);
}

fn set_indexed_operands(wave: &mut Wave, operands: u16) {
    wave.set_scalar(slot::M0, wave.scalar(slot::M0) & !0xf000 | u32::from(operands & 0xf) << 12);
}

/// `s_movrels` and `s_movreld` add M0 to an SGPR's number. Past the last SGPR, a read gives zero
/// and a write is lost.
fn move_relative(
    emitter: &mut Emitter,
    instruction: &Instruction,
    source: Scalar,
    target: Target,
) -> Lowered {
    let reads = matches!(instruction.opcode, Opcode::SMovrelsB32 | Opcode::SMovrelsB64);
    let indexed = if reads { instruction.src[0] } else { instruction.dst }.ok_or(Unimplemented)?;
    let (first, dwords) = (usize::from(slot_of(indexed)?), usize::from(indexed.dwords));
    emitter.effect(move |wave, _| {
        let at = first + wave.scalar(slot::M0) as usize;
        let value = source.read(wave);
        let registers =
            wave.scalars[..slot::VCC.into()].get_mut(at..at + dwords).unwrap_or_default();
        if reads {
            let value = registers.iter().rfold(0, |value, &dword| value << 32 | u64::from(dword));
            target.write(wave, value);
        } else {
            registers.iter_mut().zip([0, 32]).for_each(|(dword, at)| *dword = (value >> at) as u32);
        }
    });
    Ok(())
}

/// `s_movrelsd_2` adds bits 0 to 9 of M0 to the source's number and 16 to 25 to the destination's.
fn move_between_relatives(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    let first = |operand: Option<_>| slot_of(operand.ok_or(Unimplemented)?).map(usize::from);
    let (from, to) = (first(instruction.src[0])?, first(instruction.dst)?);
    emitter.effect(move |wave, _| {
        let m0 = wave.scalar(slot::M0) as usize;
        let registers = &mut wave.scalars[..slot::VCC.into()];
        let value = registers.get(from + (m0 & 0x3ff)).copied().unwrap_or(0);
        if let Some(register) = registers.get_mut(to + (m0 >> 16 & 0x3ff)) {
            *register = value;
        }
    });
    Ok(())
}
