//! RDNA's scalar and memory opcodes and random operands, against `llvm-mc`.
//!
//! Left out, because only graphics uses them: images, exports, interpolation and the loads of its
//! parameters (MIMG, VIMAGE, VSAMPLE, EXP, VINTERP and LDSDIR). The decoder refuses those.

use std::collections::BTreeSet;

use rocspec_isa::{Arch, Opcode, decode};

use crate::llvm::{Target, Words, assert_agreement, excuse_nonsense, theirs};

pub const RDNA: [Arch; 2] = [Arch::Gfx1100, Arch::Gfx1201];
const MUTATIONS_OF_EACH_FORM: usize = 12;

/// An encoding's fixed bits, the place and the range of its opcode, and operands of which some
/// suit any opcode.
type Layout = (u32, u32, u32, &'static [Words<3>]);

const NULL: u32 = 124;
const SCALAR: &[Words<3>] = &[[0, 0x1234, 0], [0x7d, 0x1234, 0], [0xff, 0x1234, 0]];
const SMEM: &[Words<3>] = &[[0, 0, 0], [0, NULL << 25, 0]];

const BOTH: [Layout; 6] = [
    (0x8000_0000, 23, 96, SCALAR),                         // SOP2
    (0xb000_0000, 23, 29, SCALAR),                         // SOPK
    (0xbe80_0000, 8, 256, SCALAR),                         // SOP1
    (0xbf00_0000, 16, 128, SCALAR),                        // SOPC
    (0xbf80_0000, 16, 128, SCALAR),                        // SOPP
    (0xd800_0000, 18, 256, &[[0, 0, 0], [1 << 17, 0, 0]]), // DS
];

/// With and without a scalar base, and with and without a result of an atomic.
const FLAT: &[Words<3>] = &[[0, 0, 0], [0, NULL << 16, 0], [1 << 14, NULL << 16, 0]];
const GFX1100: [Layout; 6] = [
    (0xf400_0000, 18, 256, SMEM),
    (0xdc00_0000, 18, 128, FLAT),
    (0xdc01_0000, 18, 128, FLAT), // SCRATCH
    (0xdc02_0000, 18, 128, FLAT), // GLOBAL
    (0xe000_0000, 18, 256, &[[0, 0, 0], [1 << 14, 1 << 22, 0]]), // MUBUF
    (0xe800_0000, 15, 16, &[[0, 0, 0]]), // MTBUF
];

const VFLAT: &[Words<3>] = &[[0, 0, 0], [NULL, 0, 0], [NULL, 1 << 20, 0]];
const GFX1201: [Layout; 5] = [
    (0xf400_0000, 13, 64, SMEM),
    (0xec00_0000, 14, 256, VFLAT),
    (0xed00_0000, 14, 256, VFLAT), // VSCRATCH
    (0xee00_0000, 14, 256, VFLAT), // VGLOBAL
    (0xc400_0000, 14, 256, &[[0, 1 << 23, 0], [0, 1 << 20 | 1 << 23 | 1 << 30, 0]]), // VBUFFER
];

fn every_opcode(arch: Arch) -> Vec<Words<3>> {
    let own: &[Layout] = if arch == Arch::Gfx1100 { &GFX1100 } else { &GFX1201 };
    let mut cases = Vec::new();
    for &(fixed, shift, opcodes, operands) in BOTH.iter().chain(own) {
        for opcode in (0..opcodes).map(|number| fixed | number << shift) {
            cases.extend(
                operands.iter().map(|&[first, second, third]| [opcode | first, second, third]),
            );
        }
    }
    cases
}

/// `valid` with up to four runs of bits replaced, below those that choose the encoding.
pub fn mutated(valid: Words<3>, length: u32, rng: &mut fastrand::Rng) -> Words<3> {
    let mut flips = 0;
    for _ in 0..rng.u32(1..=4) {
        flips ^=
            rng.u128(..) & ((1 << rng.u32(1..=9)) - 1) << rng.u32(0..32 * length) & !0xfc00_0000;
    }
    [0, 1, 2].map(|word| valid[word] ^ (flips >> (32 * word)) as u32)
}

/// Compares what `vary` makes of each valid case of the sweep, given its opcode and length.
fn check_variations(arch: Arch, mut vary: impl FnMut(Words<3>, Opcode, u32) -> Vec<Words<3>>) {
    let varied = every_opcode(arch).into_iter().filter_map(|words| {
        let found = decode(arch, &words).ok()?;
        Some(vary(words, found.opcode, u32::from(found.size) / 4))
    });
    let cases = Vec::from_iter(varied.flatten().collect::<BTreeSet<_>>());
    let mut readings = theirs(arch, &cases);
    excuse_nonsense(arch, &cases, &mut readings);
    assert!(readings.iter().flatten().count() > cases.len() / 3, "many cases are instructions");
    assert_agreement(arch, &cases, &readings);
}

#[test]
fn every_opcode_reads_as_llvm_reads_it() {
    for arch in RDNA {
        let sweep = every_opcode(arch);
        for target in [Target(arch, 32), Target(arch, 64)] {
            let mut readings = theirs(target, &sweep);
            excuse_nonsense(target, &sweep, &mut readings);
            assert_agreement(target, &sweep, &readings);
        }
        let reached: BTreeSet<_> =
            sweep.iter().filter_map(|words| Some(decode(arch, words).ok()?.opcode)).collect();
        let rows = arch.opcodes().filter(|opcode| !opcode.mnemonic().starts_with("v_"));
        assert_eq!(reached, rows.collect(), "the sweep reaches each row of the tables");
    }
}

#[test]
fn random_operands_read_as_llvm_reads_them() {
    let mut rng = fastrand::Rng::with_seed(1100);
    for arch in RDNA {
        check_variations(arch, |words, _, length| {
            (0..MUTATIONS_OF_EACH_FORM).map(|_| mutated(words, length, &mut rng)).collect()
        });
    }
}

#[test]
fn named_immediates_and_constants_read_as_llvm_reads_them() {
    use Opcode::*;
    for arch in RDNA {
        check_variations(arch, |[first, second, third], opcode, _| {
            let with = |mask: u32, value: u32| [first & !mask | value & mask, second, third];
            match opcode {
                SGetregB32 => (0..64).map(|id| with(0xffff, 0xf800 | id)).collect(),
                SSendmsg | SSendmsgRtnB32 | SBarrierSignal | SBarrierInit => {
                    (0..256).map(|id| with(0xff, id)).collect()
                }
                SDelayAlu | SWaitcnt | SWaitcntDepctr | SVersion | DsSwizzleB32 => (0..0x1_0000)
                    .step_by(257)
                    .chain([0xff9f, 0x6006])
                    .map(|bits| with(0xffff, bits))
                    .collect(),
                TbufferLoadFormatX if arch == Arch::Gfx1100 => {
                    (0..128).map(|format| with(0x7f << 19, format << 19)).collect()
                }
                _ => {
                    let cases = crate::cases::with_constants([first, second]);
                    cases.into_iter().map(|[first, second]| [first, second, 0]).collect()
                }
            }
        });
    }
}
