//! Words to compare on, made from the layout of the encodings and not from our opcode table.

use crate::llvm::Words;

/// An encoding: its fixed bits, its opcode field, and operands of which some suit any opcode.
struct Layout {
    fixed: u32,
    shift: u32,
    opcodes: u32,
    operands: &'static [Words],
}

const fn layout(fixed: u32, shift: u32, opcodes: u32, operands: &'static [Words]) -> Layout {
    Layout { fixed, shift, opcodes, operands }
}

const V0: u32 = 256;
const SCALAR: &[Words] = &[[0, 0x1234], [0xff, 0x1234]];
/// A register, a literal, DPP, and SDWA with one source and with two.
const SHORT: &[Words] = &[
    [V0, 0x1234],
    [0, 0],
    [0xff, 0x1234],
    [0xfa, 0xff01_5100],
    [0xf9, 0x6_0600],
    [0xf9, 0x606_0000],
];
const LONG: &[Words] = &[[0, 0], [0, V0], [0, V0 | V0 << 9], [0, V0 | V0 << 9 | V0 << 18]];
/// Without and with the bit that means GDS or LDS.
const MEMORY: &[Words] = &[[0, 0], [1 << 16, 0]];
/// Each segment, without and with a scalar base.
const FLAT: &[Words] =
    &[[0, 0], [1 << 14, 0], [2 << 14, 0], [1 << 14, 0x7f << 16], [2 << 14, 0x7f << 16]];

const LAYOUTS: [Layout; 15] = [
    layout(0x8000_0000, 23, 96, SCALAR),                   // SOP2
    layout(0xb000_0000, 23, 29, SCALAR),                   // SOPK
    layout(0xbe80_0000, 8, 256, SCALAR),                   // SOP1
    layout(0xbf00_0000, 16, 128, SCALAR),                  // SOPC
    layout(0xbf80_0000, 16, 128, SCALAR),                  // SOPP
    layout(0xc000_0000, 18, 256, &[[0, 0], [1 << 17, 0]]), // SMEM
    layout(0x0000_0000, 25, 62, SHORT),                    // VOP2
    layout(0x7e00_0000, 9, 256, SHORT),                    // VOP1
    layout(0x7c00_0000, 17, 256, SHORT),                   // VOPC
    layout(0xd000_0000, 16, 896, LONG),                    // VOP3
    layout(0xd380_0000, 16, 128, LONG),                    // VOP3P
    layout(0xd800_0000, 17, 256, MEMORY),                  // DS
    layout(0xdc00_0000, 18, 128, FLAT),                    // FLAT, SCRATCH, GLOBAL
    layout(0xe000_0000, 18, 128, MEMORY),                  // MUBUF
    layout(0xe800_0000, 15, 16, &[[0, 0]]),                // MTBUF
];

/// Every opcode number of every encoding.
pub fn every_opcode() -> Vec<Words> {
    let mut cases = Vec::new();
    for Layout { fixed, shift, opcodes, operands } in LAYOUTS {
        for number in 0..opcodes {
            cases.extend(operands.iter().map(|&[low, high]| [fixed | number << shift | low, high]));
        }
    }
    cases
}

/// `valid` with up to four runs of bits replaced, below those that choose the encoding.
pub fn mutated(valid: Words, rng: &mut fastrand::Rng) -> Words {
    loop {
        let mut bits = u64::from(valid[1]) << 32 | u64::from(valid[0]);
        for _ in 0..rng.u32(1..=4) {
            let run = ((1 << rng.u32(1..=9)) - 1) << rng.u32(0..64);
            bits ^= rng.u64(..) & run & !0xfc00_0000;
        }
        let words = [bits as u32, (bits >> 32) as u32];
        if !has_undefined_selection(words) && !is_nop_with_dpp(words) {
            return words;
        }
    }
}

/// LLVM's printer has no case for SDWA selection 7 or `dst_unused` 3, and may crash on them.
fn has_undefined_selection([low, high]: Words) -> bool {
    let all_set = |mask: u32| high & mask == mask;
    low & 0x8000_01ff == 0xf9 && [7 << 8, 3 << 11, 7 << 16, 7 << 24].into_iter().any(all_set)
}

/// If the DPP word of a `v_nop` is malformed, LLVM reads the first word as an instruction of its own.
fn is_nop_with_dpp([low, _]: Words) -> bool {
    low & 0xfe01_ffff == 0x7e00_00fa
}

/// `valid` with constants as sources, since their spelling depends on the operand's type.
pub fn with_constants([low, high]: Words) -> Vec<Words> {
    const INVERSE_TWO_PI: u32 = 248;
    const LITERALS: [u32; 6] = [64, 0xfff0, 0x3c00, 0x3f80_0000, 0x3ff0_0000, 0xffff_ffff];
    let long = |n: u32| [low, high & !(0x1ff << (9 * n)) | INVERSE_TWO_PI << (9 * n)];
    match (low >> 26, low & 0x1ff) {
        (0b11_0100, _) => (0..3).map(long).collect(),
        (0b11_0000.., _) => Vec::new(),
        (_, 0xff) => {
            let inline = [low & !0xff | INVERSE_TWO_PI, high];
            LITERALS.map(|literal| [low, literal]).into_iter().chain([inline]).collect()
        }
        _ => Vec::new(),
    }
}
