//! Registers and constants.

use std::fmt::{self, Display, Formatter};

use crate::{InlineFloat, Location, Operand, Special, Type};

impl Display for Operand {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (file, first) = match self.location {
            Location::Vgpr(first) => ("v", first),
            Location::Agpr(first) => ("a", first),
            Location::Sgpr(first) => ("s", first),
            Location::Ttmp(first) => ("ttmp", first),
            Location::Special(special) => return f.write_str(name(special, self.dwords)),
            Location::InlineInt(value) => return write!(f, "{value}"),
            Location::InlineFloat(value) if matches!(self.ty, Type::U16 | Type::I16) => {
                return write!(f, "{:#x}", value.bits().0);
            }
            Location::InlineFloat(value) => return f.write_str(spelling(value, self.ty)),
            Location::Literal(bits) => return literal(f, bits, self.ty),
        };
        match u32::from(self.dwords) {
            0 | 1 => write!(f, "{file}{first}"),
            count => write!(f, "{file}[{first}:{}]", u32::from(first) + count - 1),
        }
    }
}

/// A literal is printed as the inline constant that it equals, if there is one.
fn literal(f: &mut Formatter<'_>, bits: u32, ty: Type) -> fmt::Result {
    let value = match ty {
        Type::F16 | Type::Bf16 => i64::from(bits as i16),
        Type::F64 => i64::from(bits) << 32,
        Type::U64 | Type::I64 | Type::Mask => i64::from(bits),
        _ => i64::from(bits as i32),
    };
    if (-16..=64).contains(&value) {
        return write!(f, "{value}");
    }
    let float = InlineFloat::ALL.into_iter().find(|float| match (ty, float.bits()) {
        (Type::F16, (half, _, _)) => half == bits as u16,
        (Type::Bf16, (_, single, _)) => single >> 16 == bits & 0xffff,
        (Type::PackedBf16, (_, single, _)) => single >> 16 == bits,
        (Type::PackedF16, (half, _, _)) => u32::from(half) == bits,
        (Type::U64 | Type::I64 | Type::F64 | Type::Mask, (_, _, double)) => double == value as u64,
        (_, (_, single, _)) => single == bits,
    });
    match (float, ty) {
        (Some(float), _) => f.write_str(spelling(float, ty)),
        (None, Type::F16 | Type::U16 | Type::I16) => write!(f, "{:#x}", bits as u16),
        (None, _) => write!(f, "{bits:#x}"),
    }
}

fn spelling(value: InlineFloat, ty: Type) -> &'static str {
    match value {
        InlineFloat::Half => "0.5",
        InlineFloat::MinusHalf => "-0.5",
        InlineFloat::One => "1.0",
        InlineFloat::MinusOne => "-1.0",
        InlineFloat::Two => "2.0",
        InlineFloat::MinusTwo => "-2.0",
        InlineFloat::Four => "4.0",
        InlineFloat::MinusFour => "-4.0",
        InlineFloat::InverseTwoPi => match ty {
            Type::U64 | Type::I64 | Type::F64 | Type::Mask => "0.15915494309189532",
            _ => "0.15915494",
        },
    }
}

fn name(special: Special, dwords: u8) -> &'static str {
    match (special, dwords) {
        (Special::VccLo, 1) => "vcc_lo",
        (Special::VccLo, _) => "vcc",
        (Special::VccHi, _) => "vcc_hi",
        (Special::ExecLo, 1) => "exec_lo",
        (Special::ExecLo, _) => "exec",
        (Special::ExecHi, _) => "exec_hi",
        (Special::FlatScratchLo, 1) => "flat_scratch_lo",
        (Special::FlatScratchLo, _) => "flat_scratch",
        (Special::FlatScratchHi, _) => "flat_scratch_hi",
        (Special::XnackMaskLo, 1) => "xnack_mask_lo",
        (Special::XnackMaskLo, _) => "xnack_mask",
        (Special::XnackMaskHi, _) => "xnack_mask_hi",
        (Special::M0, _) => "m0",
        (Special::Null, _) => "null",
        (Special::SharedBase, _) => "src_shared_base",
        (Special::SharedLimit, _) => "src_shared_limit",
        (Special::PrivateBase, _) => "src_private_base",
        (Special::PrivateLimit, _) => "src_private_limit",
        (Special::PopsExitingWaveId, _) => "src_pops_exiting_wave_id",
        (Special::Vccz, _) => "src_vccz",
        (Special::Execz, _) => "src_execz",
        (Special::Scc, _) => "src_scc",
        (Special::LdsDirect, _) => "src_lds_direct",
    }
}
