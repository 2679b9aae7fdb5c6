//! Operands: where a value is, how wide it is, and what kind of number it holds.

/// One source or destination of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    /// The first register, or the constant.
    pub location: Location,
    /// How the instruction reads or writes the bits.
    pub ty: Type,
    /// How many consecutive 32-bit registers the value takes.
    pub dwords: u8,
}

/// Where an operand's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A vector register, `v0` to `v255`.
    Vgpr(u8),
    /// An accumulation register, `a0` to `a255`.
    Agpr(u8),
    /// A scalar register.
    Sgpr(u8),
    /// A trap handler's scalar register, `ttmp0` to `ttmp15`.
    Ttmp(u8),
    /// A named register.
    Special(Special),
    /// An inline integer, -16 to 64.
    InlineInt(i8),
    /// An inline floating-point constant.
    InlineFloat(InlineFloat),
    /// 32 bits that follow the instruction, or its 16-bit immediate, already extended.
    Literal(u32),
}

/// A named scalar register. A 64-bit operand names its low half: `vcc` is two dwords at `VccLo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants are the registers' own names")]
pub enum Special {
    VccLo,
    VccHi,
    ExecLo,
    ExecHi,
    M0,
    /// Reads as zero and discards what is written.
    Null,
    FlatScratchLo,
    FlatScratchHi,
    XnackMaskLo,
    XnackMaskHi,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    Vccz,
    Execz,
    Scc,
    LdsDirect,
}

/// The floating-point numbers that need no literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants spell their values")]
pub enum InlineFloat {
    Half,
    MinusHalf,
    One,
    MinusOne,
    Two,
    MinusTwo,
    Four,
    MinusFour,
    InverseTwoPi,
}

impl InlineFloat {
    /// In the order of their operand numbers.
    pub(crate) const ALL: [InlineFloat; 9] = {
        use InlineFloat::*;
        [Half, MinusHalf, One, MinusOne, Two, MinusTwo, Four, MinusFour, InverseTwoPi]
    };

    /// The constant's bits as an f16, an f32 and an f64.
    pub(crate) const fn bits(self) -> (u16, u32, u64) {
        const fn exact(half: u16, value: f32) -> (u16, u32, u64) {
            (half, value.to_bits(), (value as f64).to_bits())
        }
        match self {
            InlineFloat::Half => exact(0x3800, 0.5),
            InlineFloat::MinusHalf => exact(0xb800, -0.5),
            InlineFloat::One => exact(0x3c00, 1.0),
            InlineFloat::MinusOne => exact(0xbc00, -1.0),
            InlineFloat::Two => exact(0x4000, 2.0),
            InlineFloat::MinusTwo => exact(0xc000, -2.0),
            InlineFloat::Four => exact(0x4400, 4.0),
            InlineFloat::MinusFour => exact(0xc400, -4.0),
            InlineFloat::InverseTwoPi => (0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
        }
    }
}

/// The kind of number in an operand. Plain bits count as unsigned, and an operand that is wider
/// than its type, such as a matrix tile or the data of a wide load, is a vector of that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the scalar variants are named as Rust's types are")]
pub enum Type {
    U16,
    I16,
    F16,
    U32,
    I32,
    F32,
    U64,
    I64,
    F64,
    /// Two 16-bit integers in one register.
    PackedInt16,
    /// Two f16 in one register.
    PackedF16,
    /// Two f32 in two registers.
    PackedF32,
    /// One bit for each lane.
    Mask,
    /// The high half of an f32.
    Bf16,
    /// Two of those in one register.
    PackedBf16,
}

impl Type {
    /// Whether `neg` and `abs` act on a sign bit of this type.
    pub const fn is_float(self) -> bool {
        use Type::*;
        matches!(self, F16 | Bf16 | F32 | F64 | PackedF16 | PackedBf16 | PackedF32)
    }

    /// Whether a value takes half of a register.
    pub const fn is_half(self) -> bool {
        matches!(self, Type::U16 | Type::I16 | Type::F16 | Type::Bf16)
    }
}

impl Operand {
    /// The bits that a constant operand supplies, or `None` for a register.
    ///
    /// Only 64-bit types and masks use the high half. For a matrix tile this is each element.
    pub fn constant(&self) -> Option<u64> {
        let wide = matches!(self.ty, Type::U64 | Type::I64 | Type::F64)
            || (self.ty == Type::Mask && self.dwords == 2);
        Some(match self.location {
            Location::InlineInt(value) if wide => i64::from(value) as u64,
            Location::InlineInt(value) => u64::from(i32::from(value) as u32),
            Location::InlineFloat(value) => match (self.ty, value.bits()) {
                (_, (_, _, double)) if wide => double,
                (Type::F16 | Type::PackedF16, (half, _, _)) => u64::from(half),
                (Type::Bf16 | Type::PackedBf16, (_, single, _)) => u64::from(single >> 16),
                (_, (_, single, _)) => u64::from(single),
            },
            Location::Literal(bits) => match self.ty {
                Type::F64 => u64::from(bits) << 32,
                Type::I64 => i64::from(bits as i32) as u64,
                _ => u64::from(bits),
            },
            _ => return None,
        })
    }
}
