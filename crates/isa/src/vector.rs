//! The details that only vector instructions have.

use crate::{Opcode, Operand};

/// The Y half of a VOPD instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dual {
    /// What it does.
    pub opcode: Opcode,
    /// Its result.
    pub dst: Option<Operand>,
    /// Its sources, from the front.
    pub src: [Option<Operand>; 3],
}

/// Data-parallel primitives: a movement between lanes, applied to the first source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dpp {
    /// Which lane each lane reads.
    pub control: DppControl,
    /// Which rows of 16 lanes are written.
    pub row_mask: u8,
    /// Which groups of 4 lanes in each row are written.
    pub bank_mask: u8,
    /// A lane without a valid source reads 0, rather than being left unwritten.
    pub bound_ctrl: bool,
    /// An inactive lane is a valid source: RDNA's `fi`.
    pub fetch_inactive: bool,
}

/// The lane that lane `n` reads. A row is 16 lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DppControl {
    /// The lane of its group of four that entry `n % 4` names.
    QuadPerm([u8; 4]),
    /// `n + count`, within the row.
    RowShl(u8),
    /// `n - count`, within the row.
    RowShr(u8),
    /// `n - count`, wrapping around in the row.
    RowRor(u8),
    /// `n + 1`.
    WaveShl,
    /// `n + 1`, wrapping around.
    WaveRol,
    /// `n - 1`.
    WaveShr,
    /// `n - 1`, wrapping around.
    WaveRor,
    /// The row, reversed.
    RowMirror,
    /// Each half of the row, reversed.
    RowHalfMirror,
    /// The last lane of the row before.
    RowBcast15,
    /// Lane 31, for rows 2 and 3.
    RowBcast31,
    /// The given lane of its own row. RDNA calls it `row_share`.
    RowNewBcast(u8),
    /// `n ^ mask`, within the row.
    RowXmask(u8),
    /// The lane of its group of eight that entry `n % 8` names.
    Dpp8([u8; 8]),
}

/// Sub-dword addressing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sdwa {
    /// The part of each source that is read.
    pub src_sel: [Select; 2],
    /// Whether that part is extended with its sign rather than with zeros.
    pub sign_extend: [bool; 2],
    /// The part of the destination that takes the result.
    pub dst_sel: Select,
    /// What happens to the rest of the destination.
    pub dst_unused: Unused,
}

/// A part of a 32-bit register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Select {
    /// Byte 0 to 3.
    Byte(u8),
    /// Half 0 or 1.
    Word(u8),
    /// All of it.
    Dword,
}

/// What SDWA does with the bits of the destination outside the selected part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unused {
    /// Zeros.
    Pad,
    /// The sign above, zeros below.
    SignExtend,
    /// Their old values.
    Preserve,
}

/// How a matrix instruction shares its inputs between blocks and lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matrix {
    /// One block of A serves 2^`cbsz` blocks.
    pub cbsz: u8,
    /// Which block of A that is. For a sparse A: which set of indices, RDNA's `index_key`.
    pub abid: u8,
    /// The lane pattern of B. gfx942's f64 shapes have [`Modifiers::neg`](crate::Modifiers::neg) instead.
    pub blgp: u8,
}
