//! The encodings that reach memory: scalar, LDS, flat and buffer.

use super::Result;
use super::reader::{Reader, invalid, scalar, vector};
use crate::table::{Flag, Row, Shape};
use crate::{Arch, CachePolicy, Detail, Encoding, Instruction, Memory, Opcode};

/// In the scalar address field of a global or scratch access: no register.
const OFF: u32 = 0x7f;

const M0: u32 = 124;
const EXEC_LO: u32 = 126;
const EXEC_HI: u32 = 127;
const LDS_DIRECT: u32 = 254;

pub(super) fn smem(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(18, 8);
    let (row, mut instruction) = r.begin(Encoding::Smem, number)?;
    let mut memory = Memory::default();
    let (data, glc) = (r.field(6, 7), r.bit(16));
    let has_data = row.has_data();
    if row.has(Flag::NoAddress) {
        r.skip(0, 6);
        r.skip(14, 1);
    } else {
        let dwords = if row.has(Flag::Buffer) { 4 } else { 2 };
        memory.base = Some(scalar(2 * r.field(0, 6), Shape::bits(dwords))?);
        memory.cache.sc0 = glc && has_data;
        memory.offset_enabled = r.bit(17);
        if memory.offset_enabled {
            memory.offset = r.signed_field(32, 21);
        }
        if r.bit(14) {
            memory.scalar_offset = Some(scalar(r.field(57, 7), Shape::bits(1))?);
        } else if !memory.offset_enabled {
            memory.scalar_offset = Some(scalar(r.field(32, 7), Shape::bits(1))?);
        }
    }
    r.skip(13, 1);
    r.skip(15, 1);
    r.skip(32, 32);
    if row.has(Flag::Probe) {
        instruction.immediate = data as u16;
    } else if has_data && matches!(data, M0 | EXEC_LO | EXEC_HI) {
        return invalid("data register of a scalar access", data);
    }
    instruction.src[0] = row.sources.first().map(|&shape| scalar(data, shape)).transpose()?;
    instruction.dst = returned(row, glc).map(|shape| scalar(data, shape)).transpose()?;
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

pub(super) fn ds(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(17, 8);
    let (row, instruction) = r.begin(Encoding::Ds, number)?;
    let in_agprs = row.has_data() && r.bit(25);
    // These chips have no global data share, but a global wave sync still sets its bit.
    let gds = !row.has(Flag::NoGds) && r.bit(16) && row.has(Flag::Gws);
    data_share(r, row, instruction, gds, in_agprs)
}

/// The fields of DS that every architecture keeps in the same places.
pub(super) fn data_share(
    r: &mut Reader,
    row: &Row,
    mut instruction: Instruction,
    gds: bool,
    in_agprs: bool,
) -> Result<Instruction> {
    let mut memory = Memory { gds, ..Memory::default() };
    if row.has(Flag::TwoAddresses) {
        (memory.offset, memory.second_offset) = (r.field(0, 8) as i32, r.field(8, 8) as u8);
    } else if row.has_data() || row.has(Flag::Gws) {
        memory.offset = r.field(0, 16) as i32;
    }
    if (row.has(Flag::Gws) || row.has(Flag::OnlyGds)) && !gds {
        return invalid("gds bit for this opcode", 0);
    }
    if !row.has(Flag::NoAddress) {
        memory.address = Some(vector(r.field(32, 8), Shape::bits(1), false)?);
    }
    let first_data = if row.has(Flag::Gws) { 32 } else { 40 };
    for (index, &shape) in row.sources.iter().enumerate() {
        let register = r.field(first_data + 8 * index as u32, 8);
        instruction.src[index] = Some(vector(register, shape, in_agprs)?);
    }
    for &shape in row.results {
        instruction.dst = Some(vector(r.field(56, 8), shape, in_agprs)?);
    }
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

/// FLAT, GLOBAL and SCRATCH.
pub(super) fn flat(r: &mut Reader) -> Result<Instruction> {
    let encoding = match r.field(14, 2) {
        0 => Encoding::Flat,
        1 => Encoding::Scratch,
        2 => Encoding::Global,
        other => return invalid("segment", other),
    };
    let number = r.field(18, 7);
    let (row, mut instruction) = r.begin(encoding, number)?;
    let cache = CachePolicy {
        sc0: r.bit(16),
        nt: r.bit(17),
        sc1: scope_bit(r, row, 25),
        ..CachePolicy::default()
    };
    let mut memory = Memory { cache, ..Memory::default() };
    let address = r.field(32, 8);
    let (address_dwords, base) = if encoding == Encoding::Flat {
        memory.offset = r.field(0, 13) as i32;
        (2, None)
    } else {
        memory.offset = r.signed_field(0, 13);
        let base = Some(r.field(48, 7)).filter(|&code| code != OFF);
        let has_base = u8::from(base.is_some());
        match (encoding, r.arch) {
            (Encoding::Global, _) => (2 - has_base, base.map(|code| (code, 2))),
            (_, Arch::Gfx90a) => (1 - has_base, base.map(|code| (code, 1))),
            _ => (u8::from(r.bit(13)), base.map(|code| (code, 1))),
        }
    };
    memory.base = base.map(|(code, dwords)| scalar(code, Shape::bits(dwords))).transpose()?;
    if address_dwords > 0 {
        memory.address = Some(vector(address, Shape::bits(address_dwords), false)?);
    }
    memory.to_lds =
        row.has(Flag::Lds) || (r.arch == Arch::Gfx90a && row.has(Flag::MayLoadLds) && r.bit(13));
    let (data, result) = (r.field(40, 8), r.field(56, 8));
    if !memory.to_lds {
        let in_agprs = r.bit(55);
        instruction.src[0] = row.sources.first().map(|&s| vector(data, s, in_agprs)).transpose()?;
        instruction.dst =
            returned(row, cache.sc0).map(|shape| vector(result, shape, in_agprs)).transpose()?;
    }
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

/// MUBUF and MTBUF.
pub(super) fn buffer(r: &mut Reader, encoding: Encoding) -> Result<Instruction> {
    let typed = encoding == Encoding::Mtbuf;
    let number = if typed { r.field(15, 4) } else { r.field(18, 7) };
    let (row, mut instruction) = r.begin(encoding, number)?;
    let mut memory = Memory { cache: buffer_cache_policy(r, row), ..Memory::default() };
    let (offset, address, data) = (r.field(0, 12), r.field(32, 8), r.field(40, 8));
    let (descriptor, scalar_offset) = (r.field(48, 5), r.field(56, 8));
    if typed {
        memory.format = r.field(19, 7) as u8;
    } else {
        r.skip(25, 1);
        r.skip(53, 2);
    }
    if row.has(Flag::NoAddress) {
        return Ok(Instruction { detail: Detail::Memory(memory), ..instruction });
    }

    if scalar_offset == LDS_DIRECT {
        return invalid("scalar offset", scalar_offset);
    }
    memory.offset = offset as i32;
    memory.base = Some(scalar(4 * descriptor, Shape::bits(4))?);
    memory.scalar_offset = Some(r.source(scalar_offset, Shape::bits(1))?);
    memory.to_lds = (row.has(Flag::Lds) || row.has(Flag::MayLoadLds)) && r.bit(16);
    if !row.has(Flag::Lds) {
        (memory.offset_enabled, memory.index_enabled) = (r.bit(12), r.bit(13));
    } else if !memory.to_lds {
        return invalid("lds bit for a store from LDS", 0);
    }
    let address_dwords = u8::from(memory.offset_enabled) + u8::from(memory.index_enabled);
    if address_dwords > 0 {
        memory.address = Some(vector(address, Shape::bits(address_dwords), false)?);
    }
    if !memory.to_lds {
        let in_agprs = r.bit(55);
        instruction.src[0] = row.sources.first().map(|&s| vector(data, s, in_agprs)).transpose()?;
        instruction.dst = returned(row, memory.cache.sc0)
            .map(|shape| vector(data, shape, in_agprs))
            .transpose()?;
    }
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

fn buffer_cache_policy(r: &mut Reader, row: &Row) -> CachePolicy {
    let (sc1, nt) = if row.encoding == Encoding::Mtbuf { (53, 54) } else { (15, 17) };
    let nt = r.bit(nt);
    if !row.has(Flag::NoAddress) {
        CachePolicy { sc0: r.bit(14), sc1: scope_bit(r, row, sc1), nt, ..CachePolicy::default() }
    } else if matches!(row.opcode, Opcode::BufferWbl2 | Opcode::BufferInv) {
        // Only gfx942 gives these a scope.
        let [sc0, sc1] = [14, sc1].map(|at| r.bit(at) && r.arch == Arch::Gfx942);
        CachePolicy { sc0, sc1, ..CachePolicy::default() }
    } else {
        CachePolicy::default()
    }
}

/// The high bit of the scope, which gfx90a's float atomics lack.
fn scope_bit(r: &mut Reader, row: &Row, at: u32) -> bool {
    !(r.arch == Arch::Gfx90a && row.has(Flag::FloatAtomic)) && r.bit(at)
}

/// What comes back: a load's data, and an atomic's old value only if it was asked for.
pub(super) fn returned(row: &Row, asked: bool) -> Option<Shape> {
    row.results.first().copied().filter(|_| asked || row.sources.is_empty())
}
