//! A decoded instruction, in a form that does not depend on how it was encoded.

use crate::table::{Flag, Row};
use crate::{Arch, Dpp, Dual, Matrix, Opcode, Operand, Sdwa};

/// One instruction.
///
/// What an encoding leaves unsaid is spelt out, so that each opcode has one shape:
/// - a vector comparison or a carry writes `sdst`, which is VCC in the short encodings;
/// - `v_cndmask` and the additions with carry read their mask from `src[2]`;
/// - `v_div_fmas` reads VCC as `src[3]`;
/// - `v_fmac`, `v_mac` and `v_dot*c` have their destination as `src[2]`;
/// - `v_fmamk` and `v_fmaak` have their constant as `src[1]` and `src[2]`;
/// - `s_movk`, `s_cmpk`, `s_addk` and `s_mulk` have the operands of `s_mov`, `s_cmp`, `s_add` and
///   `s_mul`, with the extended immediate as a literal;
/// - a memory instruction loads into `dst` and takes its data from `src[0]` and `src[1]`. An
///   atomic has a `dst` exactly when it returns the old value.
///
/// SCC, EXEC and M0 stay implicit.
///
/// Where RDNA's vector instructions differ from those that share their [`Opcode`]:
/// - a mask is one dword in a wave of 32, and a mask that nobody wants goes to `null`;
/// - `v_cmpx` writes no mask but EXEC, so that is its `sdst`;
/// - every 16-bit result [keeps the other half](Self::keeps_other_half) of its register, and
///   [`Modifiers::op_sel`] chooses the half of any 16-bit operand, in any encoding;
/// - the long encodings take a literal or DPP, and a VOPD instruction has two [halves](Self::halves);
/// - gfx1201's fp8 and bf8 are OCP's E4M3 and E5M2, and gfx942's are the FNUZ variants.
///
/// `v_s_*` have a scalar `dst`. `v_permlane*16*` and `v_swmmac*` also read their `dst`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// The architecture that it was decoded for.
    pub arch: Arch,
    /// What it does.
    pub opcode: Opcode,
    /// How it was encoded, which tells the unit that runs it.
    pub encoding: Encoding,
    /// Its length in bytes, with any literal.
    pub size: u8,
    /// The result: scalar for scalar instructions, `v_readlane` and `v_readfirstlane`.
    pub dst: Option<Operand>,
    /// The lane mask that a vector instruction writes.
    pub sdst: Option<Operand>,
    /// The sources, from the front.
    pub src: [Option<Operand>; 4],
    /// The raw 16-bit field of SOPK and SOPP: a branch distance, a wait count, a trap number.
    pub immediate: u16,
    /// What is applied to sources and result.
    pub modifiers: Modifiers,
    /// What only some encodings have.
    pub detail: Detail,
}

impl Instruction {
    /// The opcode's name on this architecture, without the suffix of an encoding.
    pub fn mnemonic(&self) -> &'static str {
        self.arch.mnemonic(self.opcode).unwrap_or(self.opcode.mnemonic())
    }

    /// The sources that are present.
    pub fn sources(&self) -> impl Iterator<Item = Operand> + use<> {
        self.src.into_iter().flatten()
    }

    /// For a branch or `s_call_b64`: the bytes from this instruction's start to its target.
    pub fn branch_distance(&self) -> i64 {
        i64::from(self.size) + 4 * i64::from(self.immediate as i16)
    }

    /// Whether a 16-bit result leaves the rest of its register as it was, rather than clearing it.
    pub fn keeps_other_half(&self) -> bool {
        let keeping = [Flag::OpSel, Flag::Mix, Flag::Accumulate, Flag::Literal1, Flag::Literal2];
        let keeps = |row: &Row| self.arch.is_rdna() || keeping.iter().any(|&flag| row.has(flag));
        self.dst.is_some_and(|dst| dst.ty.is_half())
            && Row::by_opcode(self.arch, self.opcode).is_some_and(keeps)
    }

    /// The X and Y halves of a VOPD instruction, each as the VOP1 or VOP2 instruction that does the
    /// same, with the size of the whole. Both read their sources before either writes.
    pub fn halves(&self) -> Option<[Instruction; 2]> {
        let Detail::Dual(Dual { opcode, dst, src: [first, second, third] }) = self.detail else {
            return None;
        };
        let y = Instruction { opcode, dst, src: [first, second, third, None], ..*self };
        Some([*self, y].map(|half| Instruction {
            encoding: if half.src[1].is_some() { Encoding::Vop2 } else { Encoding::Vop1 },
            detail: Detail::None,
            ..half
        }))
    }

    /// The addressing of a memory instruction.
    pub fn memory(&self) -> Option<&Memory> {
        match &self.detail {
            Detail::Memory(memory) => Some(memory),
            _ => None,
        }
    }
}

/// The families of encodings. DPP and SDWA extend the vector ones: see [`Detail`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the variants are the manuals' names")]
pub enum Encoding {
    Sop1,
    Sop2,
    Sopc,
    Sopk,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Ds,
    Flat,
    Global,
    Scratch,
    Mubuf,
    Mtbuf,
    Vopd,
}

/// Source and result modifiers. In each mask, bit `n` belongs to `src[n]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Negates a source, after `abs`; of a packed source, the input of the low result.
    /// For RDNA's `iu8` and `iu4` products, bits 0 and 1 say that a source is signed.
    pub neg: u8,
    /// Negates the input of a packed instruction's high result. For the f32 addend of a WMMA or of
    /// a dot product of fp8, it takes the magnitude.
    pub neg_hi: u8,
    /// Takes a source's magnitude. `v_fma_mix*` has it here too, not in `neg_hi`.
    pub abs: u8,
    /// Reads the high half of a source; bit 3 writes the high half of the destination.
    ///
    /// Some opcodes have other uses for it:
    /// - `v_permlane*16*`: bit 0 is [`Dpp::fetch_inactive`] and bit 1 [`Dpp::bound_ctrl`];
    /// - `v_cvt_sr_*`: bits 2 and 3 number the byte written;
    /// - gfx1201's `v_cvt_f32_fp8` and `_bf8`: bits 0 and 1 number the byte read;
    /// - gfx1100's WMMA with 16-bit results: bit 2 puts C and D in the high halves.
    pub op_sel: u8,
    /// Reads the high half for a packed instruction's high result. For `v_fma_mix*`: the source
    /// is an f16.
    pub op_sel_hi: u8,
    /// Limits a float result to 0..=1, or saturates an integer one.
    pub clamp: bool,
    /// Scales a float result, before `clamp`.
    pub omod: OutputScale,
}

/// The factor applied to a float result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants spell their values")]
pub enum OutputScale {
    #[default]
    None,
    Times2,
    Times4,
    Half,
}

/// The parts of an instruction that only some encodings have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Nothing more.
    None,
    /// `src[0]` comes from another lane.
    Dpp(Dpp),
    /// Operands are bytes or halves of their registers.
    Sdwa(Sdwa),
    /// A matrix multiplication's broadcasts.
    Matrix(Matrix),
    /// An address.
    Memory(Memory),
    /// A second operation. The instruction's own fields hold only the first: see
    /// [`Instruction::halves`].
    Dual(Dual),
}

/// The addressing of a memory instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// The address of each lane: two dwords for a whole address, one for an offset from `base`
    /// or into LDS or scratch. For a buffer: the index and then the offset, as far as enabled.
    pub address: Option<Operand>,
    /// The scalar base: an address (two dwords), a scratch offset (one) or a buffer descriptor (four).
    pub base: Option<Operand>,
    /// A scalar offset in bytes, for scalar loads and buffers.
    pub scalar_offset: Option<Operand>,
    /// The immediate offset in bytes; the pattern of `ds_swizzle_b32`. The DS instructions with two
    /// addresses have the first one's here, counted in elements (or in 64 of them, for `st64`).
    pub offset: i32,
    /// The offset of the second address of those DS instructions, in the same unit.
    pub second_offset: u8,
    /// A buffer access has an index in `address`.
    pub index_enabled: bool,
    /// A buffer access has an offset in `address`; a scalar access has an immediate offset.
    pub offset_enabled: bool,
    /// A buffer load goes to LDS instead of to registers.
    pub to_lds: bool,
    /// A DS instruction works on the global data share. On CDNA, only a global wave sync does.
    pub gds: bool,
    /// A buffer access has one more data register, which tells of a failure: `tfe`.
    pub with_status: bool,
    /// The data and number format of a typed buffer access.
    pub format: u8,
    /// The cache controls.
    pub cache: CachePolicy,
}

/// The cache controls of a memory instruction, by gfx942's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CachePolicy {
    /// Low bit of the scope, elsewhere `glc`. On an atomic it asks for the old value.
    pub sc0: bool,
    /// High bit of the scope, elsewhere `scc`.
    pub sc1: bool,
    /// Non-temporal, elsewhere `slc`.
    pub nt: bool,
    /// RDNA 3's control of the last cache before memory.
    pub dlc: bool,
    /// RDNA 4's temporal hint. On an atomic its low bit, and not `sc0`, asks for the old value.
    pub hint: u8,
}
