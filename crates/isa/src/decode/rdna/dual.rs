//! VOPD: two short vector instructions in one, for waves of 32.

use crate::decode::reader::{Reader, invalid, vector};
use crate::decode::vector::{later_short_sources, with_implied_sources};
use crate::decode::{DecodeError, Result};
use crate::table::Row;
use crate::{Detail, Dual, Encoding, Instruction, Opcode};

pub(super) fn vopd(r: &mut Reader) -> Result<Instruction> {
    if r.wave_size != 32 {
        return invalid("wave size for VOPD", r.wave_size);
    }
    let (x_number, y_number) = (r.field(22, 4), r.field(17, 5));
    // The destinations differ in their lowest bit, so the second's is not stored.
    let x_dst = r.field(56, 8);
    let y_dst = r.field(49, 7) << 1 | !x_dst & 1;
    let x = half(r, x_number, x_dst, 0)?;
    let Instruction { opcode, dst, src: [first, second, third, _], .. } =
        half(r, y_number, y_dst, 32)?;
    let y = Dual { opcode, dst, src: [first, second, third] };
    Ok(Instruction { encoding: Encoding::Vopd, detail: Detail::Dual(y), ..x })
}

/// The half whose sources start at bit `at`.
fn half(r: &mut Reader, number: u32, dst: u32, at: u32) -> Result<Instruction> {
    let (arch, encoding) = (r.arch, Encoding::Vopd);
    let row = opcode(number)
        .and_then(|opcode| Row::by_opcode(arch, opcode))
        .ok_or(DecodeError::UnknownOpcode { arch, encoding, number: number as u16 })?;
    let (row, mut instruction) = r.begin(row.encoding, row.number.into())?;
    instruction.dst = Some(vector(dst, row.results[0], false)?);
    instruction.src[0] = Some(r.source_at(at, 9, row.sources[0])?);
    later_short_sources(r, row, &mut instruction, at + 9)?;
    Ok(with_implied_sources(r, row, instruction))
}

fn opcode(number: u32) -> Option<Opcode> {
    use Opcode::*;
    Some(match number {
        0 => VFmacF32,
        1 => VFmaakF32,
        2 => VFmamkF32,
        3 => VMulF32,
        4 => VAddF32,
        5 => VSubF32,
        6 => VSubrevF32,
        7 => VMulLegacyF32,
        8 => VMovB32,
        9 => VCndmaskB32,
        10 => VMaxF32,
        11 => VMinF32,
        12 => VDot2cF32F16,
        16 => VAddU32,
        17 => VLshlrevB32,
        18 => VAndB32,
        _ => return None,
    })
}
