//! The ways into LDS that have no single address in a register: pairs, counters, and loads that
//! arrive there straight from memory.

use rocspec_isa::{Instruction, Memory};

use super::action::Action;
use super::address::{Address, Space};
use super::atomic::{Atomic, Update};
use super::transfer::Transfer;
use crate::scalar::{Scalar, Target};
use crate::step::{Emitter, Lowered};
use crate::vector::{Value, kernel};
use crate::wave::{Register, slot};

/// The place that M0 and the instruction's offset give.
pub fn at_m0(memory: &Memory) -> Address {
    let (base, offset) = (Scalar::single(slot::M0), memory.offset);
    Address { space: Space::Lds, low: None, high: None, base, offset, lanes: Scalar::EXEC }
}

/// Gives each lane a dword of its own from `address` on.
pub fn by_lane(emitter: &mut Emitter, address: Address) -> Address {
    let offsets = emitter.compute(kernel(|lane: u32| lane << 2), &[Value::LaneId]);
    Address { low: Some(emitter.in_register(offsets)), high: None, ..address }
}

/// The second half of a load straight into LDS.
pub fn deliver(emitter: &mut Emitter, memory: &Memory, data: Register) -> Lowered {
    let address = by_lane(emitter, at_m0(memory));
    emitter.store(Transfer { address, data, coherent: false }, 4)
}

/// `ds_append` and `ds_consume`: one update by the number of active lanes, which all get the old value.
pub fn count_lanes(
    emitter: &mut Emitter,
    instruction: &Instruction,
    memory: &Memory,
    update: Update,
) -> Lowered {
    let (dst, row) = (emitter.register(instruction.dst)?, emitter.temporaries(1));
    emitter.effect(move |wave, _| {
        let count = Scalar::EXEC.read(wave).count_ones();
        wave.row_mut(row)[0] = count;
        Target::ENABLED.write(wave, (count > 0).into());
    });
    let address = Address { lanes: Scalar::ENABLED, ..at_m0(memory) };
    let (operands, result) = ([Some(row), None], Some(row));
    emitter.atomic(Atomic { address, update, dwords: 1, operands, result });
    emitter.effect(move |wave, _| {
        let old = wave.row(row)[0];
        wave.row_mut(row).fill(old);
    });
    emitter.copy(Value::Register(row), dst, Scalar::EXEC);
    Ok(())
}

/// Does `action` at each of two `distances` from `address`.
pub fn pair(
    emitter: &mut Emitter,
    instruction: &Instruction,
    action: Action,
    address: Address,
    distances: [u32; 2],
) -> Lowered {
    let parts =
        instruction.sources().zip(distances.map(|it| Address { offset: it as i32, ..address }));
    match action {
        Action::Load(width) => {
            let load = match width.bytes {
                4 => Emitter::load_parts::<4, 2>,
                _ => Emitter::load_parts::<8, 2>,
            };
            let data = emitter.register(instruction.dst)?;
            load(emitter, Transfer { address, data, coherent: false }, distances);
        }
        Action::Store(width) => {
            for (source, address) in parts {
                let data = emitter.register(Some(source))?;
                emitter.store(Transfer { address, data, coherent: false }, width.bytes)?;
            }
        }
        Action::Atomic { update, dwords } => {
            let (dst, old) = (emitter.register(instruction.dst)?, emitter.temporaries(2 * dwords));
            for (part, (source, address)) in parts.enumerate() {
                let operands = [Some(emitter.register(Some(source))?), None];
                let result = Some(old.plus(part * dwords));
                emitter.atomic(Atomic { address, update, dwords, operands, result });
            }
            for n in 0..2 * dwords {
                emitter.copy(Value::Register(old.plus(n)), dst.plus(n), Scalar::EXEC);
            }
        }
    }
    Ok(())
}
