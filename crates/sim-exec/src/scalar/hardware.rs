//! The wave's hardware registers, and its messages to the rest of the chip.

use rocspec_isa::{Arch, Instruction, Opcode};

use super::control::end_block_with;
use super::{Scalar, Target};
use crate::memory::{LDS_APERTURE, SCRATCH_APERTURE};
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::{Variant, slot};

const INTERRUPT: u16 = 1;
const DEALLOC_VGPRS: u16 = 3;
const GET_DOORBELL: u16 = 128;
const GET_REALTIME: u16 = 131;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let (arch, immediate) = (instruction.arch, instruction.immediate);
    let (source, target) = (Scalar::of(instruction.src[0])?, Target::of(instruction.dst)?);
    let constant = Scalar::constant(immediate.into());
    match instruction.opcode {
        SGetregB32 => get(emitter, Field::of(arch, immediate)?, target),
        SSetregB32 | SSetregImm32B32 => set(emitter, arch, Field::of(arch, immediate)?, source)?,
        SRoundMode => set(emitter, arch, Field::ROUNDING, constant)?,
        SDenormMode => set(emitter, arch, Field::DENORMALS, constant)?,

        SSendmsg => match immediate & if arch.is_rdna() { 0xff } else { 0xf } {
            INTERRUPT => emitter.effect(|wave, context| {
                context.global.device().interrupt(wave.scalar(slot::M0) & 0xff_ffff);
            }),
            DEALLOC_VGPRS if arch.is_rdna() => {}
            _ => return Err(Unimplemented),
        },
        SSendmsgRtnB32 | SSendmsgRtnB64 => match immediate {
            GET_REALTIME => {
                emitter.effect(move |wave, context| {
                    target.write(wave, context.global.device().clock())
                });
            }
            // Only a trap asks, to name its queue to the driver, which here knows it already.
            GET_DOORBELL => emitter.effect(move |wave, _| target.write(wave, 0)),
            _ => return Err(Unimplemented),
        },
        _ => return Err(Unimplemented),
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Register {
    Mode,
    Fixed(u32),
    /// A place in the scalar file.
    Slot(u8),
    /// These bits of the clock, moved down to bit 0.
    Clock(u64),
}

impl Register {
    fn of(arch: Arch, id: u16) -> Lowered<Self> {
        use Arch::*;
        Ok(match (id, arch) {
            (1, _) => Register::Mode,
            // `TRAPSTS`, which LLVM 19 names on RDNA 4 too, and that chip's `EXCP_FLAG_USER`.
            // A kernel can save and restore the flags, but arithmetic raises none.
            (3, _) | (18, Gfx1201) => Register::Slot(slot::EXCEPTIONS),
            // `EXCP_FLAG_PRIV` and `TRAP_CTRL`.
            (17 | 19, Gfx1201) => Register::Fixed(0),
            // `IB_STS`: every access has ended.
            (7, _) => Register::Fixed(0),
            // `HW_ID`, `XCC_ID`, `HW_ID1` and `HW_ID2`: all waves are on unit 0.
            (4 | 20, Gfx90a | Gfx942) | (23 | 24, Gfx1100 | Gfx1201) => Register::Fixed(0),
            // `STATE_PRIV`, which HIP 6's `__smid()` reads in the belief that it is `HW_ID`.
            (4, Gfx1201) => Register::Fixed(0),
            // `SH_MEM_BASES`: the top 16 bits of each aperture.
            (15, Gfx90a | Gfx942 | Gfx1100) => {
                Register::Fixed((LDS_APERTURE >> 48 << 16 | SCRATCH_APERTURE >> 48) as u32)
            }
            (20, Gfx1100 | Gfx1201) => Register::Slot(slot::FLAT_SCRATCH),
            (21, Gfx1100 | Gfx1201) => Register::Slot(slot::FLAT_SCRATCH + 1),
            // `SHADER_CYCLES`, which RDNA 4 widened into two registers.
            (29, Gfx1100) => Register::Clock(0xf_ffff),
            (29, Gfx1201) => Register::Clock(0xffff_ffff),
            (30, Gfx1201) => Register::Clock(0xffff_ffff << 32),
            _ => return Err(Unimplemented),
        })
    }
}

/// The bits of a hardware register that `s_getreg` or `s_setreg` names.
#[derive(Clone, Copy)]
struct Field {
    register: Register,
    shift: u16,
    mask: u32,
}

impl Field {
    const ROUNDING: Field = Field { register: Register::Mode, shift: 0, mask: 0xf };
    const DENORMALS: Field = Field { register: Register::Mode, shift: 4, mask: 0xf0 };

    fn of(arch: Arch, immediate: u16) -> Lowered<Self> {
        let (shift, width) = (immediate >> 6 & 31, (immediate >> 11) + 1);
        let register = Register::of(arch, immediate & 63)?;
        Ok(Field { register, shift, mask: u32::MAX >> (32 - width) << shift })
    }
}

fn get(emitter: &mut Emitter, Field { register, shift, mask }: Field, target: Target) {
    emitter.effect(move |wave, context| {
        let whole = match register {
            Register::Mode => wave.mode,
            Register::Fixed(value) => value,
            Register::Slot(slot) => wave.scalar(slot),
            Register::Clock(bits) => {
                ((context.global.device().clock() & bits) >> bits.trailing_zeros()) as u32
            }
        };
        target.write(wave, ((whole & mask) >> shift).into());
    });
}

fn set(emitter: &mut Emitter, arch: Arch, field: Field, source: Scalar) -> Lowered {
    let Field { register, shift, mask } = field;
    let merged = move |old: u32, new: u64| old & !mask | (new as u32) << shift & mask;
    match register {
        Register::Mode => {
            // RDNA has no indexing mode. Its bit there only stops performance counters.
            let kept = if arch.is_rdna() { !Variant::INDEXING } else { u32::MAX };
            end_block_with(emitter, move |wave| {
                wave.mode = merged(wave.mode, source.read(wave)) & kept
            });
        }
        Register::Slot(slot) => emitter.effect(move |wave, _| {
            wave.set_scalar(slot, merged(wave.scalar(slot), source.read(wave)));
        }),
        Register::Fixed(_) | Register::Clock(_) => return Err(Unimplemented),
    }
    Ok(())
}
