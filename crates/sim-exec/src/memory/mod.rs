//! Memory instructions. Their mnemonics follow a rule, `ENCODING_VERB_WIDTH`, which is how they are
//! told apart here: the encoding gives the address, and the rest is the same for all.

mod address;
mod atomic;
mod buffer;
mod chunked;
mod element;
mod permute;
mod scalar;
mod space;
mod transfer;

use std::sync::atomic::{Ordering, fence};

use rocspec_isa::{Encoding, Instruction, Memory, Opcode, Select};

pub use self::address::{Address, Space};
use self::atomic::Atomic;
pub use self::buffer::SCRATCH_DESCRIPTOR;
pub use self::space::{GlobalMemory, LDS_APERTURE, Lds, SCRATCH_APERTURE, Scratch};
use self::transfer::Transfer;
use crate::scalar::Scalar;
use crate::step::{Emitter, Lowered, Unimplemented};
use crate::vector::{Value, extract, identity, insert, kernel};
use crate::wave::Register;

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    match instruction.opcode {
        DsNop | SDcacheWb | SDcacheWbVol | SDcacheDiscard | SDcacheDiscardX2 | SAtcProbe
        | SAtcProbeBuffer => return Ok(()),
        BufferWbl2 | BufferInv | BufferInvl2 | BufferWbinvl1 | BufferWbinvl1Vol | SDcacheInv
        | SDcacheInvVol => {
            // A loop of plain loads behind an invalidation is a spin too.
            emitter.effect(|_, context| {
                fence(Ordering::SeqCst);
                context.polls += 1;
            });
            return Ok(());
        }
        DsSwizzleB32 | DsPermuteB32 | DsBpermuteB32 => return permute::lower(emitter, instruction),
        _ if instruction.encoding == Encoding::Smem => return scalar::lower(emitter, instruction),
        _ => {}
    }
    let memory = instruction.memory().filter(|memory| !memory.gds && !memory.to_lds);
    let memory = memory.ok_or(Unimplemented)?;
    let name = instruction.opcode.mnemonic().split_once('_').map_or("", |(_, name)| name);
    let coherent = memory.cache.sc0 || memory.cache.sc1;
    let action = Action::of(name).ok_or(Unimplemented)?;
    if instruction.encoding == Encoding::Mubuf {
        return buffer::lower(emitter, instruction, memory, action, coherent);
    }
    let address = address_of(emitter, instruction.encoding, memory)?;
    match action {
        Action::Load(width) => {
            let data = emitter.register(instruction.dst)?;
            if width.is_plain() {
                return emitter.load(Transfer { address, data, coherent }, width.bytes);
            }
            let loaded = emitter.temporaries(1);
            emitter.load(Transfer { address, data: loaded, coherent }, width.bytes)?;
            width.widen(emitter, loaded, data);
            Ok(())
        }
        Action::Store(width) => {
            let data = width.stored(emitter, instruction)?;
            emitter.store(Transfer { address, data, coherent }, width.bytes)
        }
        Action::Pair { is_load, bytes, stride } => {
            let distances = [memory.offset as u32, memory.second_offset.into()].map(|n| n * stride);
            lower_pair(
                emitter,
                instruction,
                Address { offset: 0, ..address },
                is_load,
                bytes,
                distances,
            )
        }
        Action::Atomic { update, dwords } => {
            let result = instruction.dst.map(|dst| emitter.register(Some(dst))).transpose()?;
            let operands = atomic_operands(emitter, instruction, dwords)?;
            emitter.atomic(Atomic { address, update, dwords, operands, result });
            Ok(())
        }
    }
}

fn address_of(emitter: &mut Emitter, encoding: Encoding, memory: &Memory) -> Lowered<Address> {
    let low = memory.address.map(|address| emitter.register(Some(address))).transpose()?;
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

/// `ds_read2` and `ds_write2`.
fn lower_pair(
    emitter: &mut Emitter,
    instruction: &Instruction,
    address: Address,
    is_load: bool,
    bytes: usize,
    distances: [u32; 2],
) -> Lowered {
    if is_load {
        let load =
            if bytes == 4 { Emitter::load_parts::<4, 2> } else { Emitter::load_parts::<8, 2> };
        let data = emitter.register(instruction.dst)?;
        load(emitter, Transfer { address, data, coherent: false }, distances);
        return Ok(());
    }
    for (source, distance) in instruction.sources().zip(distances) {
        let address = Address { offset: distance as i32, ..address };
        let data = emitter.register(Some(source))?;
        emitter.store(Transfer { address, data, coherent: false }, bytes)?;
    }
    Ok(())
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

/// What an instruction does at its address.
#[derive(Clone, Copy)]
enum Action {
    Load(Width),
    Store(Width),
    /// Two elements, at offsets that count in `stride` bytes.
    Pair {
        is_load: bool,
        bytes: usize,
        stride: u32,
    },
    Atomic {
        update: atomic::Update,
        dwords: usize,
    },
}

impl Action {
    /// From a mnemonic without its first word.
    fn of(name: &str) -> Option<Self> {
        let (verb, rest) = name.split_once('_')?;
        let pair = |is_load, elements: u32| {
            let bytes = Width::of(rest)?.bytes;
            Some(Action::Pair { is_load, bytes, stride: bytes as u32 * elements })
        };
        match verb {
            "load" | "read" => Width::of(rest).map(Action::Load),
            "store" | "write" => Width::of(rest).map(Action::Store),
            "read2" => pair(true, 1),
            "read2st64" => pair(true, 64),
            "write2" => pair(false, 1),
            "write2st64" => pair(false, 64),
            _ => {
                let name = name.trim_start_matches("atomic_");
                let (operation, ty) = name.rsplit_once('_').unwrap_or((name, ""));
                let update = atomic::update_of(operation.trim_end_matches("_rtn"), ty)?;
                Some(Action::Atomic {
                    update,
                    dwords: if ty == "x2" || ty.ends_with("64") { 2 } else { 1 },
                })
            }
        }
    }
}

/// How much each lane moves, and how that sits in its register.
#[derive(Clone, Copy)]
struct Width {
    bytes: usize,
    is_signed: bool,
    /// The one half of the register that a `d16` form uses.
    half: Option<u8>,
}

impl Width {
    fn of(name: &str) -> Option<Self> {
        let (size, half) = match name.split_once('_') {
            None => (name, None),
            Some((size, "d16")) => (size, Some(0)),
            Some((size, "d16_hi")) => (size, Some(1)),
            Some(_) => return None,
        };
        let bytes = match size {
            "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
            "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
            "dword" | "b32" => 4,
            "dwordx2" | "b64" => 8,
            "dwordx3" | "b96" => 12,
            "dwordx4" | "b128" => 16,
            _ => return None,
        };
        Some(Width { bytes, is_signed: matches!(size, "sbyte" | "sshort" | "i8" | "i16"), half })
    }

    /// Whether the loaded bytes, extended with zeros, are the register's new value.
    fn is_plain(self) -> bool {
        !self.is_signed && self.half.is_none()
    }

    /// Moves a dword, extended with zeros from what was loaded, into the active lanes of `dst`.
    fn widen(self, emitter: &mut Emitter, loaded: Register, dst: Register) {
        let extend = match (self.is_signed, self.bytes) {
            (true, 1) => kernel(|byte: u32| i32::from(byte as i8)),
            (true, _) => kernel(|half: i16| i32::from(half)),
            (false, _) => identity(),
        };
        let mut result = emitter.pending(extend, &[Value::Register(loaded)]);
        if let Some(half) = self.half {
            result = insert(emitter, result, Select::Word(half), Value::Register(dst));
        }
        emitter.write(result, dst, Scalar::EXEC);
    }

    /// The register whose low bytes a store takes.
    fn stored(self, emitter: &mut Emitter, instruction: &Instruction) -> Lowered<Register> {
        let data = Value::Register(emitter.register(instruction.src[0])?);
        let data = extract(emitter, data, self.half.map_or(Select::Dword, Select::Word), false);
        Ok(emitter.in_register(data))
    }
}
