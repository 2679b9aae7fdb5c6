//! Branches, calls, barriers, messages, hardware registers and register indexing.

use rocspec_isa::{Instruction, Opcode};

use super::{Scalar, Target, slot_of};
use crate::Cause;
use crate::step::{Context, Emitter, Lowered, Stop, Unimplemented};
use crate::wave::{Status, Variant, Wave, slot};

/// `__builtin_debugtrap`, which a wave ignores when no debugger is attached.
const DEBUG_TRAP: u8 = 3;
const MESSAGE_INTERRUPT: u16 = 1;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let next = emitter.pc.wrapping_add(instruction.size.into());
    let label = emitter.pc.wrapping_add_signed(instruction.branch_distance());
    let (source, target) = (Scalar::of(instruction.src[0])?, Target::of(instruction.dst)?);
    let (immediate, vcc) = (instruction.immediate, emitter.vcc());
    match instruction.opcode {
        SNop
        | SWaitcnt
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

        SBranch | SCallB64 => jump(emitter, Scalar::constant(label), target, next),
        SSetpcB64 | SSwappcB64 => jump(emitter, source, target, next),
        SGetpcB64 => emitter.effect(move |wave, _| target.write(wave, next)),
        SCbranchScc0 => branch(emitter, Scalar::single(slot::SCC), false, label),
        SCbranchScc1 => branch(emitter, Scalar::single(slot::SCC), true, label),
        SCbranchVccz => branch(emitter, vcc, false, label),
        SCbranchVccnz => branch(emitter, vcc, true, label),
        SCbranchExecz => branch(emitter, Scalar::EXEC, false, label),
        SCbranchExecnz => branch(emitter, Scalar::EXEC, true, label),

        SEndpgm => end_block_with(emitter, |wave| wave.status = Status::Ended),
        SBarrier => end_block_with(emitter, |wave| wave.status = Status::AtBarrier),
        SSleep => emitter.effect(|_, context| context.polls += Context::POLL_LIMIT),
        STrap if immediate as u8 == DEBUG_TRAP => {}
        STrap => emitter.fault(Cause::Trap { code: immediate as u8 }),
        SSendmsg if immediate & 0xf == MESSAGE_INTERRUPT => emitter.effect(|wave, context| {
            context.global.device().interrupt(wave.scalar(slot::M0) & 0xff_ffff);
        }),

        SGetregB32 => {
            let field = HardwareField::of(immediate);
            match field.register {
                HardwareField::MODE => emitter.effect(move |wave, _| {
                    target.write(wave, ((wave.mode & field.mask) >> field.shift).into());
                }),
                register if HardwareField::READ_AS_ZERO.contains(&register) => {
                    emitter.effect(move |wave, _| target.write(wave, 0));
                }
                _ => return Err(Unimplemented),
            }
        }
        SSetregB32 | SSetregImm32B32 => {
            let HardwareField { register: HardwareField::MODE, shift, mask } =
                HardwareField::of(immediate)
            else {
                return Err(Unimplemented);
            };
            end_block_with(emitter, move |wave| {
                wave.mode = wave.mode & !mask | (source.read(wave) as u32) << shift & mask;
            });
        }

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
        _ => return Err(Unimplemented),
    }
    Ok(())
}

fn end_block_with(emitter: &mut Emitter, change: impl Fn(&mut Wave) + Send + Sync + 'static) {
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

/// The bits of a hardware register that `s_getreg` or `s_setreg` names.
#[derive(Clone, Copy)]
struct HardwareField {
    register: u16,
    shift: u16,
    mask: u32,
}

impl HardwareField {
    const MODE: u16 = 1;
    /// `TRAPSTS`, `HW_ID` and `XCC_ID`: no exception is recorded, and all waves are on unit 0.
    const READ_AS_ZERO: [u16; 3] = [3, 4, 20];

    fn of(immediate: u16) -> Self {
        let (shift, width) = (immediate >> 6 & 31, (immediate >> 11) + 1);
        HardwareField { register: immediate & 63, shift, mask: u32::MAX >> (32 - width) << shift }
    }
}
