//! Reads an instruction's fields and turns register numbers into operands.
//!
//! The reader notes each bit that it hands out. A set bit that no field claimed makes the
//! instruction invalid, so data is seldom mistaken for code.

use super::{DecodeError, Result, classes};
use crate::table::{Row, Shape};
use crate::{
    Arch, Detail, Encoding, InlineFloat, Instruction, Location, Modifiers, Operand, Special,
};

pub(super) struct Reader<'a> {
    pub arch: Arch,
    pub wave_size: u32,
    words: &'a [u32],
    bits: u128,
    claimed: u128,
    /// The length of the encoding in words, without a literal.
    length: usize,
    has_literal: bool,
    row: Option<&'static Row>,
}

pub(super) fn invalid<T>(field: &'static str, value: u32) -> Result<T> {
    Err(DecodeError::InvalidField { field, value })
}

impl<'a> Reader<'a> {
    pub fn new(arch: Arch, wave_size: u32, words: &'a [u32]) -> Result<Self> {
        let bits = u128::from(*words.first().ok_or(DecodeError::Truncated)?);
        Ok(Reader {
            arch,
            wave_size,
            words,
            bits,
            claimed: 0,
            length: 1,
            has_literal: false,
            row: None,
        })
    }

    /// Whether the first word's top `width` bits are `prefix`; if so, claims them.
    pub fn starts_with(&mut self, prefix: u32, width: u32) -> bool {
        let found = self.bits as u32 >> (32 - width) == prefix;
        if found {
            self.skip(32 - width, width);
        }
        found
    }

    /// Takes in one more word: the second as bits 32 to 63, the third as bits 64 to 95.
    pub fn widen(&mut self) -> Result<&mut Self> {
        self.bits |= u128::from(self.next_word()?) << (32 * self.length);
        self.length += 1;
        Ok(self)
    }

    fn next_word(&self) -> Result<u32> {
        self.words.get(self.length).copied().ok_or(DecodeError::Truncated)
    }

    pub fn unknown_encoding<T>(&self) -> Result<T> {
        Err(DecodeError::UnknownEncoding { word: self.bits as u32 })
    }

    pub fn field(&mut self, low: u32, width: u32) -> u32 {
        let mask = (1 << width) - 1;
        self.claimed |= mask << low;
        (self.bits >> low & mask) as u32
    }

    pub fn signed_field(&mut self, low: u32, width: u32) -> i32 {
        (self.field(low, width) << (32 - width)) as i32 >> (32 - width)
    }

    pub fn bit(&mut self, at: u32) -> bool {
        self.field(at, 1) != 0
    }

    /// Lets a field hold anything.
    pub fn skip(&mut self, low: u32, width: u32) {
        self.field(low, width);
    }

    /// Looks up an opcode, and starts an instruction without operands.
    pub fn begin(
        &mut self,
        encoding: Encoding,
        number: u32,
    ) -> Result<(&'static Row, Instruction)> {
        let (arch, number) = (self.arch, number as u16);
        let row = Row::by_number(arch, encoding, number).ok_or(DecodeError::UnknownOpcode {
            arch,
            encoding,
            number,
        })?;
        self.row = Some(row);
        let instruction = Instruction {
            arch,
            opcode: row.opcode,
            encoding,
            size: 0,
            dst: None,
            sdst: None,
            src: [None; 4],
            immediate: 0,
            modifiers: Modifiers::default(),
            detail: Detail::None,
        };
        Ok((row, instruction))
    }

    pub fn finish(self, instruction: Instruction) -> Result<Instruction> {
        self.row.map_or(Ok(()), |row| classes::check(row, &instruction))?;
        let words = self.length as u8 + u8::from(self.has_literal);
        match self.bits & !self.claimed {
            0 => Ok(Instruction { size: 4 * words, ..instruction }),
            bits if bits as u64 == 0 => invalid("use of the third word", (bits >> 64) as u32),
            bits => Err(DecodeError::ReservedBits { bits: bits as u64 }),
        }
    }

    /// The word after the instruction. Before RDNA, only the one-word encodings can have one.
    pub fn literal(&mut self, shape: Shape) -> Result<Operand> {
        if self.length > 1 && !self.arch.is_rdna() {
            return invalid("source without a literal", 255);
        }
        self.has_literal = true;
        Ok(shape.in_wave(self.wave_size).at(Location::Literal(self.next_word()?)))
    }

    /// A register or constant, by the 9-bit numbering that all sources share.
    pub fn source(&mut self, code: u32, shape: Shape) -> Result<Operand> {
        Ok(shape.in_wave(self.wave_size).at(match code {
            128..=192 => Location::InlineInt((code - 128) as i8),
            193..=208 => Location::InlineInt(-((code - 192) as i8)),
            240..=248 => Location::InlineFloat(InlineFloat::ALL[code as usize - 240]),
            255 => return self.literal(shape),
            256.. => return vector(code - 256, shape, false),
            _ => return self.scalar(code, shape),
        }))
    }

    /// A scalar register, by this architecture's numbering. A mask gets the width of the wave.
    pub fn scalar(&self, code: u32, shape: Shape) -> Result<Operand> {
        let shape = shape.in_wave(self.wave_size);
        if self.arch.is_rdna() { rdna_scalar(code, shape) } else { scalar(code, shape) }
    }

    /// The source whose number is in a field.
    pub fn source_at(&mut self, low: u32, width: u32, shape: Shape) -> Result<Operand> {
        let code = self.field(low, width);
        self.source(code, shape)
    }
}

/// A vector or accumulation register.
pub(super) fn vector(number: u32, shape: Shape, accumulator: bool) -> Result<Operand> {
    if number + u32::from(shape.dwords) > 256 {
        return invalid("first vector register", number);
    }
    let location = if accumulator { Location::Agpr } else { Location::Vgpr };
    Ok(shape.at(location(number as u8)))
}

/// RDNA has four more SGPRs where gfx9 names `flat_scratch` and `xnack_mask`, and it exchanges the
/// numbers of `m0` and `null`.
fn rdna_scalar(code: u32, shape: Shape) -> Result<Operand> {
    match code {
        0..=105 if aligned(code, shape) + u32::from(shape.dwords) <= 106 => {
            Ok(shape.at(Location::Sgpr(aligned(code, shape) as u8)))
        }
        0..=105 => invalid("first scalar register", code),
        124 | 125 => scalar(code ^ 1, shape),
        _ => scalar(code, shape),
    }
}

/// The hardware aligns a pair of scalar registers to 2 and anything wider to 4.
fn aligned(number: u32, shape: Shape) -> u32 {
    number - number % u32::from(shape.dwords).next_power_of_two().min(4)
}

/// A scalar register of gfx9.
pub(super) fn scalar(code: u32, shape: Shape) -> Result<Operand> {
    use Special::*;
    let dwords = u32::from(shape.dwords);
    let align = |number: u32| aligned(number, shape);
    let special = match code {
        0..=101 if align(code) + dwords <= 104 => {
            return Ok(shape.at(Location::Sgpr(align(code) as u8)));
        }
        108..=123 if align(code) + dwords <= 124 => {
            return Ok(shape.at(Location::Ttmp(align(code - 108) as u8)));
        }
        235 => SharedBase,
        236 => SharedLimit,
        237 => PrivateBase,
        238 => PrivateLimit,
        239 => PopsExitingWaveId,
        251 => Vccz,
        252 => Execz,
        253 => Scc,
        _ if dwords > 2 => return invalid("first scalar register", code),
        102 => FlatScratchLo,
        104 => XnackMaskLo,
        106 => VccLo,
        125 => Null,
        126 => ExecLo,
        _ if dwords > 1 => return invalid("first scalar register", code),
        103 => FlatScratchHi,
        105 => XnackMaskHi,
        107 => VccHi,
        124 => M0,
        127 => ExecHi,
        254 => LdsDirect,
        _ => return invalid("scalar register", code),
    };
    Ok(shape.at(Location::Special(special)))
}
