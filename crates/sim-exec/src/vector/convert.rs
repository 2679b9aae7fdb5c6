//! Conversions between number formats. A float becomes an integer as Rust's `as` makes it one:
//! cut towards zero, saturated, and zero for a NaN.

use rocspec_isa::Opcode;

use super::kernel::{Kernel, kernel};
use super::rounding::{TOWARDS_ZERO, to_f16};

pub fn kernel_of(opcode: Opcode) -> Option<&'static Kernel> {
    use Opcode::*;
    Some(match opcode {
        // An f16 operand is converted on its way in or out.
        VCvtF16F32 | VCvtF32F16 => kernel(|a: f32| a),
        VCvtF32F64 => kernel(|a: f64| a as f32),
        VCvtF64F32 => kernel(|a: f32| f64::from(a)),

        VCvtF16U16 => kernel(|a: u16| f32::from(a)),
        VCvtF16I16 => kernel(|a: i16| f32::from(a)),
        VCvtF32I32 => kernel(|a: i32| a as f32),
        VCvtF32U32 => kernel(|a: u32| a as f32),
        VCvtF64I32 => kernel(|a: i32| f64::from(a)),
        VCvtF64U32 => kernel(|a: u32| f64::from(a)),
        VCvtF32Ubyte0 => kernel(|a: u32| f32::from(a as u8)),
        VCvtF32Ubyte1 => kernel(|a: u32| f32::from((a >> 8) as u8)),
        VCvtF32Ubyte2 => kernel(|a: u32| f32::from((a >> 16) as u8)),
        VCvtF32Ubyte3 => kernel(|a: u32| f32::from((a >> 24) as u8)),
        VCvtI32I16 => kernel(|a: i16| i32::from(a)),
        VCvtU32U16 => kernel(|a: u16| u32::from(a)),
        VCvtOffF32I4 => kernel(|a: i32| (a << 28 >> 28) as f32 / 16.0),

        VCvtU16F16 => kernel(|a: f32| a as u16),
        VCvtI16F16 => kernel(|a: f32| a as i16),
        VCvtI32F32 => kernel(|a: f32| a as i32),
        VCvtU32F32 => kernel(|a: f32| a as u32),
        VCvtI32F64 => kernel(|a: f64| a as i32),
        VCvtU32F64 => kernel(|a: f64| a as u32),
        VCvtFlrI32F32 => kernel(|a: f32| a.floor() as i32),
        VCvtRpiI32F32 => kernel(|a: f32| (a + 0.5).floor() as i32),
        VCvtNormI16F16 => kernel(signed_norm),
        VCvtNormU16F16 => kernel(unsigned_norm),

        VCvtPkrtzF16F32 => {
            kernel(|a: f32, b: f32| pair(to_f16(a, TOWARDS_ZERO), to_f16(b, TOWARDS_ZERO)))
        }
        VCvtPknormI16F32 | VCvtPknormI16F16 => {
            kernel(|a: f32, b: f32| pair(signed_norm(a), signed_norm(b)))
        }
        VCvtPknormU16F32 | VCvtPknormU16F16 => {
            kernel(|a: f32, b: f32| pair(unsigned_norm(a), unsigned_norm(b)))
        }
        VCvtPkU16U32 => kernel(|a: u32, b: u32| pair(a.min(0xffff) as u16, b.min(0xffff) as u16)),
        VCvtPkI16I32 => kernel(|a: i32, b: i32| {
            pair(a.clamp(-0x8000, 0x7fff) as u16, b.clamp(-0x8000, 0x7fff) as u16)
        }),
        VCvtPkI16F32 => kernel(|a: f32, b: f32| pair(a as i16 as u16, b as i16 as u16)),
        VCvtPkU16F32 => kernel(|a: f32, b: f32| pair(a as u16, b as u16)),
        VCvtPkU8F32 | VCvtPkaccumU8F32 => kernel(|a: f32, byte: u32, around: u32| {
            let at = 8 * (byte & 3);
            around & !(0xff << at) | u32::from(a.round_ties_even() as u8) << at
        }),
        VSatPkU8I16 => {
            kernel(|a: i32| (a << 16 >> 16).clamp(0, 255) | (a >> 16).clamp(0, 255) << 8)
        }
        _ => return None,
    })
}

fn pair(low: u16, high: u16) -> u32 {
    u32::from(high) << 16 | u32::from(low)
}

fn signed_norm(value: f32) -> u16 {
    (value.clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16 as u16
}

fn unsigned_norm(value: f32) -> u16 {
    (value * 65535.0).round_ties_even() as u16
}
