//! The opcode table: for each opcode number, its operands and the forms that it can take.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{Arch, Encoding, Location, Opcode, Operand, Type};

/// One line of a file in `tables/`.
#[derive(Debug)]
pub(crate) struct Row {
    arches: &'static [Arch],
    /// The shortest encoding.
    pub encoding: Encoding,
    pub number: u16,
    /// What these architectures call the opcode.
    pub mnemonic: &'static str,
    pub opcode: Opcode,
    pub results: &'static [Shape],
    pub sources: &'static [Shape],
    flags: &'static [Flag],
}

/// An operand's type and width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub ty: Type,
    pub dwords: u8,
}

impl Shape {
    /// A vector of `count` values. A mask has the width of a wave of 64.
    pub const fn new(ty: Type, count: u8) -> Self {
        let wide = matches!(ty, Type::U64 | Type::I64 | Type::F64 | Type::PackedF32 | Type::Mask);
        Shape { ty, dwords: if wide { 2 * count } else { count } }
    }

    /// Plain bits, `dwords` wide.
    pub const fn bits(dwords: u8) -> Self {
        Shape { ty: if dwords == 2 { Type::U64 } else { Type::U32 }, dwords }
    }

    /// The shape in a wave of `wave_size` lanes, which decides the width of a mask.
    pub const fn in_wave(self, wave_size: u32) -> Self {
        match self.ty {
            Type::Mask => Shape { dwords: (wave_size / 32) as u8, ..self },
            _ => self,
        }
    }

    pub const fn at(self, location: Location) -> Operand {
        Operand { location, ty: self.ty, dwords: self.dwords }
    }
}

/// What a row says beyond its operands. The tables spell these in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flag {
    /// Also has a VOP3 form.
    E64,
    /// Also has a DPP form.
    Dpp,
    /// Also has an SDWA form.
    Sdwa,
    /// The SDWA form always writes the whole destination.
    WholeDst,
    /// The VOP3 form takes `clamp`.
    Clamp,
    /// The VOP3 form takes an output scale.
    Omod,
    /// The VOP3 form takes `op_sel`.
    OpSel,
    /// Bits 2 and 3 of `op_sel` choose a byte of the destination.
    ByteDst,
    /// Bits 0 and 1 of `op_sel` choose a byte of the source.
    ByteSrc,
    /// Bits 0 and 1 of `op_sel` are the options of a permutation of lanes.
    LaneOptions,
    /// The short form names halves of registers.
    Halves,
    /// A comparison that writes EXEC and no other mask.
    ExecOnly,
    /// A sparse multiplication that chooses between sets of indices even in a wave of 32.
    IndexKey,
    /// The first source takes `neg` and `abs`.
    Neg0,
    /// So does the second.
    Neg1,
    /// So does the third.
    Neg2,
    /// The second source is an integer whose `neg` bit LLVM reads as `sext`.
    Sext1,
    /// So is the third.
    Sext2,
    /// The integer sources let `neg` and `abs` hold anything.
    IgnoresSigns,
    /// The destination is also a source: a vector instruction's last, a scalar one's first.
    Accumulate,
    /// The first source is always a literal.
    Literal0,
    /// The second is.
    Literal1,
    /// The third is.
    Literal2,
    /// The first source is a register, not a constant.
    Register0,
    /// The first source is a vector register.
    Vector0,
    /// So is the second.
    Vector1,
    /// So is the third.
    Vector2,
    /// With DPP, the second source is a vector register.
    DppVector1,
    /// So is the third.
    DppVector2,
    /// The first source is not a vector register.
    Scalar0,
    /// Nor is the second.
    Scalar1,
    /// Nor is the third.
    Scalar2,
    /// The last source is the 16-bit immediate.
    Constant,
    /// A SOPP instruction that takes no immediate.
    NoImmediate,
    /// A vector instruction whose result goes to a scalar register.
    ScalarDst,
    /// The destination is an accumulation register.
    AgprDst,
    /// The source is an accumulation register.
    AgprSrc,
    /// A matrix multiplication.
    Matrix,
    /// One whose third source says where the elements of a sparse A belong.
    Sparse,
    /// Each source is an f16 or an f32, as `op_sel_hi` says.
    Mix,
    /// A memory instruction without an address.
    NoAddress,
    /// A scalar access through a buffer descriptor.
    Buffer,
    /// A scalar access whose data field is a number.
    Probe,
    /// A DS instruction with two 8-bit offsets.
    TwoAddresses,
    /// A global wave sync, whose data is in the address field.
    Gws,
    /// A DS instruction whose `gds` bit must be clear.
    NoGds,
    /// A DS instruction whose `gds` bit must be set.
    OnlyGds,
    /// A scalar prefetch, whose data field is a length.
    Prefetch,
    /// An access whose offset comes from the lane's number, and not from a register.
    LaneAddressed,
    /// A load of a matrix tile, whose result is half as wide in a wave of 64.
    Transposes,
    /// An atomic on floating-point numbers.
    FloatAtomic,
    /// A load that has a bit to send its data to LDS.
    MayLoadLds,
    /// Moves data between memory and LDS.
    Lds,
}

static ROWS: &[Row] = include!(concat!(env!("OUT_DIR"), "/rows.rs"));

fn rows() -> impl Iterator<Item = (Arch, &'static Row)> {
    ROWS.iter().flat_map(|row| row.arches.iter().map(move |&arch| (arch, row)))
}

impl Row {
    pub fn by_number(arch: Arch, encoding: Encoding, number: u16) -> Option<&'static Row> {
        static INDEX: LazyLock<HashMap<(Arch, Encoding, u16), &Row>> = LazyLock::new(|| {
            rows().map(|(arch, row)| ((arch, row.encoding, row.number), row)).collect()
        });
        INDEX.get(&(arch, encoding, number)).copied()
    }

    pub fn by_opcode(arch: Arch, opcode: Opcode) -> Option<&'static Row> {
        static INDEX: LazyLock<HashMap<(Arch, Opcode), &Row>> =
            LazyLock::new(|| rows().map(|(arch, row)| ((arch, row.opcode), row)).collect());
        INDEX.get(&(arch, opcode)).copied()
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    /// Whether a memory instruction moves any data to or from registers.
    pub fn has_data(&self) -> bool {
        !self.results.is_empty() || !self.sources.is_empty()
    }

    /// Whether source `index` takes `neg` and `abs`.
    pub fn takes_neg(&self, index: usize) -> bool {
        [Flag::Neg0, Flag::Neg1, Flag::Neg2].get(index).is_some_and(|&flag| self.has(flag))
    }

    /// Whether source `index` takes `sext` in the place of `neg`.
    pub fn takes_sext(&self, index: usize) -> bool {
        (index == 1 && self.has(Flag::Sext1)) || (index == 2 && self.has(Flag::Sext2))
    }

    /// How many sources a vector instruction names in its long form; the rest are implied.
    pub fn named_sources(&self) -> usize {
        (self.sources.len() - usize::from(self.has(Flag::Accumulate))).min(3)
    }
}

impl Arch {
    /// The opcodes that this architecture has.
    pub fn opcodes(self) -> impl Iterator<Item = Opcode> {
        rows().filter(move |&(arch, _)| arch == self).map(|(_, row)| row.opcode)
    }

    /// What this architecture calls an opcode, if it has it.
    pub fn mnemonic(self, opcode: Opcode) -> Option<&'static str> {
        Row::by_opcode(self, opcode).map(|row| row.mnemonic)
    }
}
