//! Where each encoding keeps its opcode. This owes nothing to our tables, so it finds what they lack.

use rocspec_isa::Arch;

use crate::llvm::Words;

/// An encoding's fixed bits, the place and the range of its opcode, and operands of which some
/// suit any opcode.
type Layout = (u32, u32, u32, &'static [Words]);

const V0: u32 = 256;
const NO_OPERANDS: &[Words] = &[[0, 0, 0]];

/// A register, `m0` or `null`, and a literal.
const SCALAR: &[Words] = &[[0, 0x1234, 0], [0x7d, 0x1234, 0], [0xff, 0x1234, 0]];
const SCALAR_ALU: &[Layout] = &[
    (0x8000_0000, 23, 96, SCALAR),  // SOP2
    (0xb000_0000, 23, 29, SCALAR),  // SOPK
    (0xbe80_0000, 8, 256, SCALAR),  // SOP1
    (0xbf00_0000, 16, 128, SCALAR), // SOPC
    (0xbf80_0000, 16, 128, SCALAR), // SOPP
];

const GFX9: &[Layout] = {
    // Registers, a literal, DPP, and SDWA with one source and with two.
    const SHORT: &[Words] = &[
        [V0, 0x1234, 0],
        [0, 0, 0],
        [0xff, 0x1234, 0],
        [0xfa, 0xff01_5100, 0],
        [0xf9, 0x6_0600, 0],
        [0xf9, 0x606_0000, 0],
    ];
    const LONG: &[Words] =
        &[[0, 0, 0], [0, V0, 0], [0, V0 | V0 << 9, 0], [0, V0 | V0 << 9 | V0 << 18, 0]];
    // Without and with the bit that means GDS or LDS.
    const MEMORY: &[Words] = &[[0, 0, 0], [1 << 16, 0, 0]];
    // With and without a scalar base.
    const FLAT: &[Words] = &[[0, 0, 0], [0, 0x7f << 16, 0]];
    &[
        (0xc000_0000, 18, 256, &[[0, 0, 0], [1 << 17, 0, 0]]), // SMEM
        (0x0000_0000, 25, 62, SHORT),                          // VOP2
        (0x7e00_0000, 9, 256, SHORT),                          // VOP1
        (0x7c00_0000, 17, 256, SHORT),                         // VOPC
        (0xd000_0000, 16, 896, LONG),                          // VOP3
        (0xd380_0000, 16, 128, LONG),                          // VOP3P
        (0xd800_0000, 17, 256, MEMORY),                        // DS
        (0xdc00_0000, 18, 128, FLAT),                          // FLAT
        (0xdc00_4000, 18, 128, FLAT),                          // SCRATCH
        (0xdc00_8000, 18, 128, FLAT),                          // GLOBAL
        (0xe000_0000, 18, 128, MEMORY),                        // MUBUF
        (0xe800_0000, 15, 16, NO_OPERANDS),                    // MTBUF
    ]
};

const RDNA: &[Layout] = {
    const DPP8: u32 = 233;
    const DPP16: u32 = 250;
    // `row_share:1` as DPP16, and a valid DPP8 as well.
    const DPP: u32 = 0xff01_5100;
    const SHORT: &[Words] = &[[V0, DPP, 0], [DPP8, DPP, 0], [DPP16, DPP, 0]];
    // Each kind of first source, with no, one and two vector registers after it.
    const fn long(op_sel_hi: u32) -> [Words; 12] {
        let (mut all, mut at) = ([[0; 3]; 12], 0);
        while at < all.len() {
            let later = [0, V0 << 9, V0 << 9 | V0 << 18][at % 3];
            all[at] = [0, [0, V0, DPP8, DPP16][at / 3] | later | op_sel_hi << 27, DPP];
            at += 1;
        }
        all
    }
    &[
        (0x0000_0000, 25, 62, SHORT),                          // VOP2
        (0x7e00_0000, 9, 256, SHORT),                          // VOP1
        (0x7c00_0000, 17, 256, SHORT),                         // VOPC
        (0xd400_0000, 16, 1024, &long(0)),                     // VOP3
        (0xcc00_4000, 16, 128, &long(3)),                      // VOP3P
        (0xc800_0000, 17, 512, &[[V0, V0, 0x1234]]),           // VOPD
        (0xd800_0000, 18, 256, &[[0, 0, 0], [1 << 17, 0, 0]]), // DS
    ]
};

/// RDNA's number for no scalar register.
const NULL: u32 = 124;
const SMEM: &[Words] = &[[0, 0, 0], [0, NULL << 25, 0]];

const GFX1100: &[Layout] = {
    // With and without a scalar base, and with and without a result of an atomic.
    const FLAT: &[Words] = &[[0, 0, 0], [0, NULL << 16, 0], [1 << 14, NULL << 16, 0]];
    &[
        (0xf400_0000, 18, 256, SMEM),
        (0xdc00_0000, 18, 128, FLAT),
        (0xdc01_0000, 18, 128, FLAT), // SCRATCH
        (0xdc02_0000, 18, 128, FLAT), // GLOBAL
        (0xe000_0000, 18, 256, &[[0, 0, 0], [1 << 14, 1 << 22, 0]]), // MUBUF
        (0xe800_0000, 15, 16, NO_OPERANDS), // MTBUF
    ]
};

const GFX1201: &[Layout] = {
    const FLAT: &[Words] = &[[0, 0, 0], [NULL, 0, 0], [NULL, 1 << 20, 0]];
    &[
        (0xf400_0000, 13, 64, SMEM),
        (0xec00_0000, 14, 256, FLAT),
        (0xed00_0000, 14, 256, FLAT), // VSCRATCH
        (0xee00_0000, 14, 256, FLAT), // VGLOBAL
        (0xc400_0000, 14, 256, &[[0, 1 << 23, 0], [0, 1 << 20 | 1 << 23 | 1 << 30, 0]]), // VBUFFER
    ]
};

/// Every opcode number of every encoding that a compute kernel can use.
pub fn every_opcode(arch: Arch) -> Vec<Words> {
    let layouts = match arch {
        Arch::Gfx90a | Arch::Gfx942 => [SCALAR_ALU, GFX9].concat(),
        Arch::Gfx1100 => [SCALAR_ALU, RDNA, GFX1100].concat(),
        Arch::Gfx1201 => [SCALAR_ALU, RDNA, GFX1201].concat(),
    };
    let mut cases = Vec::new();
    for (fixed, shift, opcodes, operands) in layouts {
        for opcode in (0..opcodes).map(|number| fixed | number << shift) {
            cases.extend(
                operands.iter().map(|&[first, second, third]| [opcode | first, second, third]),
            );
        }
    }
    cases
}
