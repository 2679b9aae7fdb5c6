//! The 8-bit floats: their formats, and the instructions that convert them.

use rocspec_isa::{Arch, Instruction, Opcode, Select};

use super::dataflow::Value;
use super::kernel::kernel;
use super::modifiers::{finish_float, insert};
use super::number::Float;
use super::{Operation, arguments};
use crate::step::{Emitter, Lowered, Unimplemented};

/// Held in a number, so that a kernel can take it as an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format(pub u32);

impl Format {
    /// Two fraction bits, rather than three.
    const BF8: u32 = 1;
    /// gfx942's kind: no infinity, a bias that is one more, and its only NaN in the place of -0.
    const ONE_ZERO: u32 = 2;

    /// The format that `fp8` or `bf8` stands for on an architecture.
    pub fn named(name: &str, arch: Arch) -> Option<Self> {
        let kind = if arch == Arch::Gfx942 { Self::ONE_ZERO } else { 0 };
        match name {
            "fp8" => Some(Format(kind)),
            "bf8" => Some(Format(kind | Self::BF8)),
            _ => None,
        }
    }

    /// Those in a mnemonic, in order.
    pub fn all_of(instruction: &Instruction) -> impl Iterator<Item = Self> {
        instruction.opcode.mnemonic().split('_').filter_map(|n| Self::named(n, instruction.arch))
    }

    fn has(self, property: u32) -> bool {
        self.0 & property != 0
    }

    fn fraction_bits(self) -> i32 {
        if self.has(Self::BF8) { 2 } else { 3 }
    }

    fn bias(self) -> i32 {
        (if self.has(Self::BF8) { 15 } else { 7 }) + i32::from(self.has(Self::ONE_ZERO))
    }

    /// The bits of the largest finite number.
    fn largest(self) -> u32 {
        match (self.has(Self::ONE_ZERO), self.has(Self::BF8)) {
            (true, _) => 0x7f,
            (false, false) => 0x7e,
            (false, true) => 0x7b,
        }
    }

    /// The value of the low byte.
    #[inline(never)]
    pub fn widen(self, bits: u32) -> f32 {
        let (code, is_negative) = (bits & 0x7f, bits & 0x80 != 0);
        let magnitude = if self.has(Self::ONE_ZERO) && is_negative && code == 0 {
            f32::NAN
        } else if code > self.largest() {
            if code == 0x7c { f32::INFINITY } else { f32::NAN }
        } else {
            let exponent = (code as i32 >> self.fraction_bits()).max(1);
            let steps = code as i32 - ((exponent - 1) << self.fraction_bits());
            steps as f32 * f32::power_of_two(exponent - self.bias() - self.fraction_bits())
        };
        if is_negative { -magnitude } else { magnitude }
    }

    /// Rounds to nearest, or up with a chance that `random` decides. What is too large does not
    /// saturate: it becomes infinity, or a NaN where the format has none.
    #[inline(never)]
    fn narrow(self, value: f32, random: Option<u32>) -> u32 {
        let exponent = (value.exponent() - f32::BIAS + self.bias()).max(1);
        let steps = f64::from(value.abs())
            * f64::power_of_two(self.fraction_bits() + self.bias() - exponent);
        let steps = match random {
            None => steps.round_ties_even(),
            Some(bits) => (steps + f64::from(bits) * f64::power_of_two(-32)).floor(),
        };
        let code = (steps as u32).saturating_add(((exponent - 1) << self.fraction_bits()) as u32);
        let sign = value.to_bits() >> 24 & 0x80;
        match (self.has(Self::ONE_ZERO), code) {
            (true, 0) => 0,
            (true, 0x80..) => 0x80,
            (false, _) if value.is_nan() => sign | 0x7f,
            _ => sign | code.min(self.largest() + 1),
        }
    }
}

pub fn lower(emitter: &mut Emitter, instruction: &Instruction) -> Lowered {
    use Opcode::*;
    let op_sel = instruction.modifiers.op_sel;
    let (dst, format) =
        instruction.dst.zip(Format::all_of(instruction).next()).ok_or(Unimplemented)?;
    // gfx942 chooses the part of the source with SDWA, and gfx12 with `op_sel`.
    let source_part = u32::from(op_sel & 3);
    let (kernel, setting, part) = match instruction.opcode {
        VCvtF32Fp8 | VCvtF32Bf8 => (kernel(widen_byte), format.0 | source_part << 8, None),
        VCvtPkF32Fp8 | VCvtPkF32Bf8 => {
            let both = kernel(|bits: u32, setting: u32| {
                let half = |bits| u64::from(widen_byte(bits, setting).to_bits());
                half(bits >> 8) << 32 | half(bits)
            });
            (both, format.0 | (source_part & 1) << 9, None)
        }
        VCvtPkFp8F32 | VCvtPkBf8F32 => {
            let both = kernel(|low: f32, high: f32, format: u32| {
                Format(format).narrow(high, None) << 8 | Format(format).narrow(low, None)
            });
            (both, format.0, Some(Select::Word(op_sel >> 3)))
        }
        _ => {
            let stochastic =
                kernel(|a: f32, random: u32, format: u32| Format(format).narrow(a, Some(random)));
            (stochastic, format.0, Some(Select::Byte(op_sel >> 2)))
        }
    };
    let mut whole_sources = *instruction;
    whole_sources.modifiers.op_sel = 0;
    let (arguments, enabled) =
        arguments(emitter, &whole_sources, Operation::with(kernel, setting))?;
    let (result, first) =
        (emitter.pending(kernel, &arguments.concat()), emitter.register(Some(dst))?);
    let result = match part {
        Some(part) => insert(emitter, result, part, Value::Register(first)),
        None => finish_float(emitter, instruction, dst.ty, kernel.result, result),
    };
    emitter.write(result, first, enabled);
    Ok(())
}

/// `setting` holds the format, and above it the number of the byte.
fn widen_byte(bits: u32, setting: u32) -> f32 {
    Format(setting).widen(bits.wrapping_shr(8 * (setting >> 8)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_back_and_every_tie_goes_to_even() {
        for format in (0..4).map(Format) {
            for code in 1..=format.largest() {
                let (below, value) = (format.widen(code - 1), format.widen(code));
                let tie = below.midpoint(value);
                assert_eq!(format.narrow(-value, None), code | 0x80);
                assert_eq!(format.narrow(tie, None), code & !1);
                assert_eq!(format.narrow(tie.next_up(), None), code);
                assert_eq!(format.narrow(tie, Some(0x7fff_ffff)), code - 1);
                assert_eq!(format.narrow(tie, Some(0x8000_0000)), code);
            }
        }
    }

    #[test]
    fn the_ends_of_each_format() {
        let ends = |format: Format| {
            let special = [1e6, -f32::INFINITY, f32::NAN, -0.0].map(|v| format.narrow(v, None));
            (format.widen(1).log2(), format.widen(format.largest()), special)
        };
        assert_eq!(ends(Format(0)), (-9.0, 448.0, [0x7f, 0xff, 0x7f, 0x80]));
        assert_eq!(ends(Format(1)), (-16.0, 57344.0, [0x7c, 0xfc, 0x7f, 0x80]));
        assert_eq!(ends(Format(2)), (-10.0, 240.0, [0x80, 0x80, 0x80, 0]));
        assert_eq!(ends(Format(3)), (-17.0, 57344.0, [0x80, 0x80, 0x80, 0]));
    }
}
