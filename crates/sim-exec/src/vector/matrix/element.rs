//! The kinds of number in a matrix. An f64 holds each of them exactly.

use rocspec_isa::Arch;

use crate::vector::fp8::Format;
use crate::vector::number::{
    F16_MIN_NORMAL, bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16, to_odd_f32,
};
use crate::wave::{Register, Wave};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    Integer {
        bits: u8,
        is_signed: bool,
    },
    Fp8(Format),
    F16,
    Bf16,
    /// An f32 of which ten fraction bits count.
    Xf32,
    F32,
    F64,
}

/// Where an element is: its lane, and its number among those that the lane holds.
#[derive(Clone, Copy)]
pub struct Place {
    pub lane: u8,
    pub item: u8,
}

impl Element {
    /// From a part of a mnemonic. `is_signed` settles what `iu8` and `iu4` leave open.
    pub fn named(name: &str, arch: Arch, is_signed: bool) -> Option<Self> {
        Some(match name {
            "iu4" => Element::Integer { bits: 4, is_signed },
            "iu8" => Element::Integer { bits: 8, is_signed },
            "i8" => Element::Integer { bits: 8, is_signed: true },
            "i32" => Element::Integer { bits: 32, is_signed: true },
            "f16" => Element::F16,
            "bf16" => Element::Bf16,
            "xf32" => Element::Xf32,
            "f32" => Element::F32,
            "f64" => Element::F64,
            _ => Element::Fp8(Format::named(name, arch)?),
        })
    }

    pub fn bits(self) -> usize {
        match self {
            Element::Integer { bits, .. } => bits.into(),
            Element::Fp8(_) => 8,
            Element::F16 | Element::Bf16 => 16,
            Element::Xf32 | Element::F32 => 32,
            Element::F64 => 64,
        }
    }

    /// The number in the low bits of `raw`.
    #[inline]
    pub fn value(self, raw: u64) -> f64 {
        match self {
            Element::Integer { bits, is_signed: true } => {
                ((raw as i32) << (32 - bits) >> (32 - bits)).into()
            }
            Element::Integer { bits, .. } => (raw as u32 & u32::MAX >> (32 - bits)).into(),
            Element::Fp8(format) => format.widen(raw as u32).into(),
            Element::F16 => f16_to_f32(raw as u16).into(),
            Element::Bf16 => bf16_to_f32(raw as u16).into(),
            Element::Xf32 => f32::from_bits(raw as u32 & !0x1fff).into(),
            Element::F32 => f32::from_bits(raw as u32).into(),
            Element::F64 => f64::from_bits(raw),
        }
    }

    /// A denormal f16, bf16 or f32 becomes a zero of its sign.
    pub fn flushed(self, value: f64) -> f64 {
        let least = if self == Element::F16 { F16_MIN_NORMAL } else { f32::MIN_POSITIVE };
        if value.abs() < least.into() { 0f64.copysign(value) } else { value }
    }

    #[inline]
    pub fn read(self, wave: &Wave, first: Register, place: Place) -> f64 {
        let (bit, lane) = (usize::from(place.item) * self.bits(), usize::from(place.lane));
        let dword = |index: usize| u64::from(wave.row(first.plus(bit / 32 + index))[lane]);
        self.value(if self == Element::F64 {
            dword(1) << 32 | dword(0)
        } else {
            dword(0) >> (bit % 32)
        })
    }

    /// An integer wraps around. A 16-bit number leaves the other half of its register alone.
    #[inline]
    pub fn write(self, wave: &mut Wave, first: Register, place: Place, value: f64) {
        let (bit, lane) = (usize::from(place.item) * self.bits(), usize::from(place.lane));
        let register = first.plus(bit / 32);
        let old = wave.row(register)[lane];
        let with_half = |half: u16| old & 0xffff_0000 >> (bit % 32) | u32::from(half) << (bit % 32);
        wave.row_mut(register)[lane] = match self {
            Element::F16 => with_half(f32_to_f16(to_odd_f32(value))),
            Element::Bf16 => with_half(f32_to_bf16(to_odd_f32(value))),
            Element::F32 => (value as f32).to_bits(),
            Element::F64 => {
                wave.row_mut(register.plus(1))[lane] = (value.to_bits() >> 32) as u32;
                value.to_bits() as u32
            }
            _ => value as i64 as u32,
        };
    }
}
