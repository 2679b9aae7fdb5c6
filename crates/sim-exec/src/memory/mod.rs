//! Memory instructions. The encoding gives the address, and the mnemonic what is done there
//! (`action`), which is the same for all encodings.

mod action;
mod address;
mod atomic;
mod buffer;
mod chunked;
mod element;
mod format;
mod global_sync;
mod lds;
mod permute;
mod run;
mod scalar;
mod space;
mod survey;
mod transfer;
mod whole;

use std::sync::atomic::{Ordering, fence};

use rocspec_isa::{Encoding, Instruction, Memory, Opcode};

use self::action::{Action, Operation};
pub use self::address::{Address, Space};
use self::atomic::Atomic;
pub use self::buffer::SCRATCH_DESCRIPTOR;
pub use self::global_sync::GlobalSync;
pub use self::space::{GlobalMemory, LDS_APERTURE, Lds, SCRATCH_APERTURE, Scratch};
pub use self::survey::Surveys;
use self::transfer::Transfer;
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::wave::Register;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let mnemonic = instruction.mnemonic();
    let has = |words: &[&str]| mnemonic.split('_').any(|word| words.contains(&word));
    // One thread runs a whole work-group, so what orders only that needs no fence. It follows each of
    // RDNA's barriers, and must not pass for a wait on another group.
    let orders_only_the_group = match instruction.opcode {
        BufferGl0Inv => true,
        GlobalInv | GlobalWb | GlobalWbinv => instruction.memory().is_some_and(|it| !it.cache.sc1),
        _ => false,
    };
    if orders_only_the_group {
        return Ok(());
    }
    if has(&["inv", "invl2", "wb", "wbl2", "wbinv", "wbinvl1"]) {
        // A loop of plain loads behind an invalidation is a spin too.
        emitter.effect(|_, context| {
            fence(Ordering::SeqCst);
            context.polls += 1;
        });
        return Ok(());
    }
    if has(&["nop", "discard", "probe", "prefetch"]) {
        return Ok(());
    }
    if instruction.encoding == Encoding::Smem {
        return scalar::lower(emitter, instruction);
    }
    if matches!(instruction.opcode, DsGwsInit | DsGwsBarrier) {
        return global_sync::lower(emitter, instruction);
    }
    let memory =
        instruction.memory().filter(|it| !it.gds && !it.with_status).ok_or(Unimplemented)?;
    match instruction.opcode {
        DsSwizzleB32 | DsPermuteB32 | DsBpermuteB32 => permute::lower(emitter, instruction),
        GlobalLoadTrB128 => permute::load_transposed(emitter, instruction, memory),
        DsAppend => lds::count_lanes(emitter, instruction, memory, |old, n, _| old + n),
        DsConsume => {
            lds::count_lanes(emitter, instruction, memory, |old, n, _| old.wrapping_sub(n))
        }
        _ => access(emitter, instruction, memory, Operation::of(mnemonic).ok_or(Unimplemented)?),
    }
}

fn access(
    emitter: &mut Emitter,
    instruction: &Instruction,
    memory: &Memory,
    Operation { action, pair_stride, adds_lane, is_typed }: Operation,
) -> Lowered {
    let coherent = memory.cache.sc0 || memory.cache.sc1;
    if is_typed {
        format::require_plain(emitter, instruction, memory, action)?;
    }
    let address = match instruction.encoding {
        Encoding::Mubuf | Encoding::Mtbuf => {
            return buffer::lower(emitter, instruction, memory, action, coherent);
        }
        Encoding::Ds if adds_lane => lds::at_m0(memory),
        encoding => address_of(emitter, encoding, memory)?,
    };
    let address = if adds_lane { lds::by_lane(emitter, address) } else { address };
    if let Some(stride) = pair_stride {
        let distances = [memory.offset as u32, memory.second_offset.into()].map(|n| n * stride);
        let address = Address { offset: 0, ..address };
        return lds::pair(emitter, instruction, action, address, distances);
    }
    match action {
        Action::Load(width) => load_into(emitter, instruction, memory, |emitter, data| {
            if width.is_plain() {
                return emitter.load(Transfer { address, data, coherent }, width.bytes);
            }
            let loaded = emitter.temporaries(1);
            emitter.load(Transfer { address, data: loaded, coherent }, width.bytes)?;
            width.widen(emitter, loaded, data);
            Ok(())
        }),
        Action::Store(width) => {
            let data = width.stored(emitter, instruction)?;
            emitter.store(Transfer { address, data, coherent }, width.bytes)
        }
        Action::Atomic { update, dwords } => {
            let result = instruction.dst.map(|dst| emitter.register(Some(dst))).transpose()?;
            let operands = atomic_operands(emitter, instruction, dwords)?;
            emitter.atomic(Atomic { address, update, dwords, operands, result });
            Ok(())
        }
    }
}

/// Has `load` fill the instruction's registers, or a temporary that then goes to LDS.
fn load_into(
    emitter: &mut Emitter,
    instruction: &Instruction,
    memory: &Memory,
    load: impl FnOnce(&mut Emitter, Register) -> Lowered,
) -> Lowered {
    if !memory.to_lds {
        let dst = emitter.register(instruction.dst)?;
        return load(emitter, dst);
    }
    let data = emitter.temporaries(1);
    load(emitter, data)?;
    lds::deliver(emitter, memory, data)
}

fn address_of(emitter: &mut Emitter, encoding: Encoding, memory: &Memory) -> Lowered<Address> {
    let low = memory.address.map(|address| emitter.register_to_read(Some(address))).transpose()?;
    let is_wide = memory.address.is_some_and(|address| address.dwords == 2);
    Ok(Address {
        space: match encoding {
            Encoding::Ds => Space::Lds,
            Encoding::Global => Space::Global,
            Encoding::Scratch => Space::Scratch,
            _ => Space::Flat,
        },
        low,
        high: low.filter(|_| is_wide).map(|low| low.plus(1)),
        base: Scalar::of(memory.base)?,
        offset: memory.offset,
        lanes: Scalar::EXEC,
    })
}

/// DS has two sources; the other encodings put both operands of a compare-and-swap in one.
fn atomic_operands(
    emitter: &mut Emitter,
    instruction: &Instruction,
    dwords: usize,
) -> Lowered<[Option<Register>; 2]> {
    let first = emitter.register(instruction.src[0])?;
    let holds_both = instruction.src[0].is_some_and(|source| usize::from(source.dwords) > dwords);
    let second = holds_both.then_some(first.plus(dwords));
    Ok([Some(first), second.or(emitter.register(instruction.src[1]).ok())])
}
