//! RDNA's encodings that reach memory. RDNA 4 gives flat and buffer accesses a third word.

use crate::decode::Result;
use crate::decode::memory::{data_share, returned};
use crate::decode::reader::{Reader, invalid, vector};
use crate::table::{Flag, Row, Shape};
use crate::{Arch, CachePolicy, Detail, Encoding, Instruction, Location, Memory, Operand, Special};

/// In a scalar address field: no register.
const NULL: u32 = 124;
const EXEC_HI: u32 = 127;
const LDS_DIRECT: u32 = 254;

/// `None` if the first word starts none of them.
pub(super) fn decode(r: &mut Reader) -> Option<Result<Instruction>> {
    let rdna4 = is_rdna4(r);
    let (words, read): (_, fn(&mut Reader) -> _) = if r.starts_with(0b11_1101, 6) {
        (2, smem)
    } else if r.starts_with(0b11_0110, 6) {
        (2, ds)
    } else if rdna4 && r.starts_with(0b11_1011, 6) {
        (3, flat)
    } else if rdna4 && r.starts_with(0b11_0001, 6) {
        (3, vbuffer)
    } else if !rdna4 && r.starts_with(0b11_0111, 6) {
        (2, flat)
    } else if !rdna4 && r.starts_with(0b11_1000, 6) {
        (2, mubuf)
    } else if !rdna4 && r.starts_with(0b11_1010, 6) {
        (2, mtbuf)
    } else {
        return None;
    };
    Some((1..words).try_for_each(|_| r.widen().map(drop)).and_then(|()| read(r)))
}

fn is_rdna4(r: &Reader) -> bool {
    r.arch == Arch::Gfx1201
}

/// A field that RDNA 4 moved: its first bit and width on RDNA 3, and on RDNA 4.
fn moved(r: &mut Reader, rdna3: (u32, u32), rdna4: (u32, u32)) -> u32 {
    let (low, width) = if is_rdna4(r) { rdna4 } else { rdna3 };
    r.field(low, width)
}

fn smem(r: &mut Reader) -> Result<Instruction> {
    let number = moved(r, (18, 8), (13, 6));
    let (row, mut instruction) = r.begin(Encoding::Smem, number)?;
    let is_length = row.has(Flag::Prefetch) || (row.has(Flag::Probe) && is_rdna4(r));
    let (base, data) = (r.field(0, 6), r.field(6, if is_length { 5 } else { 7 }));
    let scalar_offset = r.field(57, 7);
    let offset = r.signed_field(32, if is_rdna4(r) { 24 } else { 21 });
    let cache = if is_rdna4(r) {
        scoped(r, 21, 2)
    } else if !row.has_data() {
        CachePolicy::default()
    } else {
        CachePolicy { sc0: r.bit(14), dlc: r.bit(13), ..CachePolicy::default() }
    };
    r.skip(15, 3);
    r.skip(19, 2);
    r.skip(25, 1);
    r.skip(32, 32);
    let mut memory = Memory::default();
    if !row.has(Flag::NoAddress) {
        let dwords = if row.has(Flag::Buffer) { 4 } else { 2 };
        memory.base = Some(r.scalar(2 * base, Shape::bits(dwords))?);
    }
    if !row.has(Flag::NoAddress) || row.has(Flag::Prefetch) {
        (memory.offset, memory.offset_enabled) = (offset, true);
        if scalar_offset != NULL {
            memory.scalar_offset = Some(r.scalar(scalar_offset, Shape::bits(1))?);
        }
    }
    if row.has(Flag::Probe) || row.has(Flag::Prefetch) {
        instruction.immediate = data as u16;
    }
    for &shape in row.results {
        let dst = r.scalar(data, shape)?;
        if let Location::Special(Special::M0 | Special::ExecLo | Special::ExecHi) = dst.location {
            return invalid("data register of a scalar access", data);
        }
        if matches!(dst.location, Location::Ttmp(_)) && dst.dwords == 3 {
            return invalid("first of three scalar registers", data);
        }
        (instruction.dst, memory.cache) = (Some(dst), cache);
    }
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

fn ds(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(18, 8);
    let (row, instruction) = r.begin(Encoding::Ds, number)?;
    r.skip(16, 1);
    let gds = !is_rdna4(r) && !row.has(Flag::NoGds) && r.bit(17);
    data_share(r, row, instruction, gds, false)
}

/// FLAT, GLOBAL and SCRATCH.
fn flat(r: &mut Reader) -> Result<Instruction> {
    let encoding = match moved(r, (16, 2), (24, 2)) {
        0 => Encoding::Flat,
        1 => Encoding::Scratch,
        2 => Encoding::Global,
        other => return invalid("segment", other),
    };
    let number = moved(r, (18, 7), (14, 8));
    let (row, mut instruction) = r.begin(encoding, number)?;
    let mut memory = Memory { cache: cache_policy(r, 15), ..Memory::default() };
    let (data, result) = (moved(r, (40, 8), (55, 8)), moved(r, (56, 8), (32, 8)));
    let (address, base) = (moved(r, (32, 8), (64, 8)), moved(r, (48, 7), (0, 7)));
    let offset = match (r.arch, encoding) {
        (Arch::Gfx1201, _) => r.signed_field(72, 24),
        (_, Encoding::Flat) => r.field(0, 13) as i32,
        _ => r.signed_field(0, 13),
    };
    if is_rdna4(r) {
        r.skip(7, 7);
        r.skip(22, 2);
        r.skip(40, 9);
        r.skip(63, 1);
    } else {
        r.skip(25, 1);
    }
    let has_base = base != NULL;
    let (address_dwords, base_dwords) = match encoding {
        Encoding::Scratch if base == EXEC_HI => return invalid("scalar address", base),
        Encoding::Scratch => (moved(r, (55, 1), (49, 1)) as u8, 1),
        _ if has_base && (encoding == Encoding::Flat || row.has(Flag::NoAddress)) => {
            return invalid("scalar address", base);
        }
        _ if row.has(Flag::NoAddress) || row.has(Flag::LaneAddressed) => (0, 2),
        _ => (2 - u8::from(has_base), 2),
    };
    if has_base {
        memory.base = Some(r.scalar(base, Shape::bits(base_dwords))?);
    }
    if !row.has(Flag::NoAddress) {
        memory.offset = offset;
    }
    memory.address = lane_address(address, address_dwords)?;
    instruction.src[0] = row.sources.first().map(|&s| vector(data, s, false)).transpose()?;
    instruction.dst = result_of(r, row, &memory).map(|s| vector(result, s, false)).transpose()?;
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

fn mubuf(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(18, 8);
    buffer(r, Encoding::Mubuf, number)
}

fn mtbuf(r: &mut Reader) -> Result<Instruction> {
    let number = r.field(15, 4);
    buffer(r, Encoding::Mtbuf, number)
}

/// RDNA 4's one encoding of buffers, in which the typed accesses have opcodes from 128 on.
fn vbuffer(r: &mut Reader) -> Result<Instruction> {
    r.skip(7, 7);
    r.skip(23, 3);
    r.skip(40, 1);
    match r.field(14, 8) {
        number @ 128.. => buffer(r, Encoding::Mtbuf, number - 128),
        number => buffer(r, Encoding::Mubuf, number),
    }
}

fn buffer(r: &mut Reader, encoding: Encoding, number: u32) -> Result<Instruction> {
    let (row, mut instruction) = r.begin(encoding, number)?;
    let (address, data) = (moved(r, (32, 8), (64, 8)), moved(r, (40, 8), (32, 8)));
    let scalar_offset = moved(r, (56, 8), (0, 7));
    let (offset, descriptor) = if is_rdna4(r) {
        (r.signed_field(72, 24), r.field(41, 9))
    } else {
        (r.field(0, 12) as i32, 4 * r.field(48, 5))
    };
    let mut memory = Memory::default();
    if encoding == Encoding::Mtbuf {
        memory.format = moved(r, (19, 7), (55, 7)) as u8;
    } else {
        moved(r, (15, 3), (55, 7));
    }
    if row.has(Flag::NoAddress) {
        // An invalidation ignores `slc`.
        r.skip(12, 1);
        return Ok(Instruction { detail: Detail::Memory(memory), ..instruction });
    }
    if descriptor > EXEC_HI {
        return invalid("register for a buffer descriptor", descriptor);
    }

    memory.cache = cache_policy(r, 12);
    memory.offset = offset;
    memory.base = Some(r.scalar(descriptor, Shape::bits(4))?);
    memory.scalar_offset = Some(match scalar_offset {
        LDS_DIRECT => return invalid("scalar offset", scalar_offset),
        _ => r.source(scalar_offset, Shape::bits(1))?,
    });
    memory.offset_enabled = moved(r, (54, 1), (62, 1)) != 0;
    memory.index_enabled = moved(r, (55, 1), (63, 1)) != 0;
    memory.to_lds = row.has(Flag::Lds);
    let address_dwords = u8::from(memory.offset_enabled) + u8::from(memory.index_enabled);
    memory.address = lane_address(address, address_dwords)?;
    let is_atomic = !row.results.is_empty() && !row.sources.is_empty();
    if encoding == Encoding::Mubuf && !is_atomic && !memory.to_lds {
        memory.with_status = moved(r, (53, 1), (22, 1)) != 0;
    }
    let data = |shape: Shape| {
        vector(data, Shape { dwords: shape.dwords + u8::from(memory.with_status), ..shape }, false)
    };
    instruction.src[0] = row.sources.first().copied().map(data).transpose()?;
    instruction.dst = result_of(r, row, &memory).map(data).transpose()?;
    Ok(Instruction { detail: Detail::Memory(memory), ..instruction })
}

fn lane_address(register: u32, dwords: u8) -> Result<Option<Operand>> {
    (dwords > 0).then(|| vector(register, Shape::bits(dwords), false)).transpose()
}

/// An atomic asks for the old value with `glc`, or on RDNA 4 with the low bit of its hint.
fn result_of(r: &Reader, row: &Row, memory: &Memory) -> Option<Shape> {
    let asked = if is_rdna4(r) { memory.cache.hint & 1 != 0 } else { memory.cache.sc0 };
    returned(row, asked).map(|shape| match shape.dwords {
        // A transposing load brings the same tile to twice the lanes.
        dwords if row.has(Flag::Transposes) && r.wave_size == 64 => Shape::bits(dwords / 2),
        _ => shape,
    })
}

/// Of a flat or buffer access, which on RDNA 3 differ in the place of `slc`.
fn cache_policy(r: &mut Reader, slc: u32) -> CachePolicy {
    if is_rdna4(r) {
        return scoped(r, 50, 3);
    }
    CachePolicy { sc0: r.bit(14), nt: r.bit(slc), dlc: r.bit(13), ..CachePolicy::default() }
}

/// RDNA 4's two bits of scope, and the temporal hint above them.
fn scoped(r: &mut Reader, at: u32, hint_width: u32) -> CachePolicy {
    let hint = r.field(at + 2, hint_width) as u8;
    CachePolicy { sc0: r.bit(at), sc1: r.bit(at + 1), hint, ..CachePolicy::default() }
}
