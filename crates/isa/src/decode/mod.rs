//! From machine words to an [`Instruction`]. The table gives each opcode's operands; the modules
//! here know where each encoding keeps them.

mod classes;
mod dpp;
mod memory;
mod rdna;
mod reader;
mod scalar;
mod vector;

use crate::{Arch, Encoding, Instruction};
use reader::Reader;

/// Why some words are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The words end before the instruction does.
    #[error("the code ends inside an instruction")]
    Truncated,
    /// The first word belongs to no encoding that a compute kernel can use.
    #[error("{word:#010x} starts no known encoding")]
    UnknownEncoding {
        /// The first word.
        word: u32,
    },
    /// The architecture has no such opcode.
    #[error("{arch} has no {encoding:?} opcode {number}")]
    UnknownOpcode {
        /// The architecture asked for.
        arch: Arch,
        /// The encoding of the word.
        encoding: Encoding,
        /// Its opcode field.
        number: u16,
    },
    /// A field holds a value that means nothing there.
    #[error("{value:#x} is not a valid {field}")]
    InvalidField {
        /// What the field is for.
        field: &'static str,
        /// What it holds.
        value: u32,
    },
    /// Bits are set that the opcode has no use for.
    #[error("the reserved bits {bits:#x} are set")]
    ReservedBits {
        /// Those bits, with the first word in the low half.
        bits: u64,
    },
}

type Result<T> = std::result::Result<T, DecodeError>;

/// Decodes the instruction at the start of `words`, reading no further than its end.
pub fn decode(arch: Arch, words: &[u32]) -> Result<Instruction> {
    decode_for_wave(arch, arch.wave_size(), words)
}

/// As [`decode`], for a kernel whose waves have `wave_size` lanes: see
/// [`KernelDescriptor::wave_size`](crate::KernelDescriptor::wave_size). It sets the width of masks.
pub fn decode_for_wave(arch: Arch, wave_size: u32, words: &[u32]) -> Result<Instruction> {
    if wave_size != 64 && wave_size != arch.wave_size() {
        return reader::invalid("wave size", wave_size);
    }
    let mut reader = Reader::new(arch, wave_size, words)?;
    let r = &mut reader;
    let instruction = if r.starts_with(0b1_0111_1111, 9) {
        scalar::sopp(r)
    } else if r.starts_with(0b1_0111_1110, 9) {
        scalar::sopc(r)
    } else if r.starts_with(0b1_0111_1101, 9) {
        scalar::sop1(r)
    } else if r.starts_with(0b1011, 4) {
        scalar::sopk(r)
    } else if r.starts_with(0b10, 2) {
        scalar::sop2(r)
    } else if arch.is_rdna() {
        rdna::vector_or_memory(r)
    } else if r.starts_with(0b011_1111, 7) {
        vector::short(r, Encoding::Vop1)
    } else if r.starts_with(0b011_1110, 7) {
        vector::short(r, Encoding::Vopc)
    } else if r.starts_with(0b0, 1) {
        vector::short(r, Encoding::Vop2)
    } else if r.starts_with(0b1_1010_0111, 9) {
        vector::vop3p(r.widen()?)
    } else if r.starts_with(0b11_0100, 6) {
        vector::vop3(r.widen()?)
    } else if r.starts_with(0b11_0000, 6) {
        memory::smem(r.widen()?)
    } else if r.starts_with(0b11_0110, 6) {
        memory::ds(r.widen()?)
    } else if r.starts_with(0b11_0111, 6) {
        memory::flat(r.widen()?)
    } else if r.starts_with(0b11_1000, 6) {
        memory::buffer(r.widen()?, Encoding::Mubuf)
    } else if r.starts_with(0b11_1010, 6) {
        memory::buffer(r.widen()?, Encoding::Mtbuf)
    } else {
        r.unknown_encoding()
    }?;
    reader.finish(instruction)
}
