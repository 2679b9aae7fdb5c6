//! RDNA's vector opcodes and random operands, in waves of 32 and 64, against `llvm-mc`.

use std::collections::BTreeSet;

use rocspec_isa::{Detail, Encoding, Instruction, decode, decode_for_wave};

use crate::llvm::{Target, Words, assert_agreement, excuse_nonsense, theirs};
use crate::rdna_scalar_and_memory::{RDNA, mutated};

const MUTATIONS_OF_EACH_FORM: usize = 6;

const V0: u32 = 256;
const LITERAL: u32 = 255;
const DPP8: u32 = 233;
const DPP16: u32 = 250;
/// `row_share:1` as DPP16, and a valid DPP8 as well.
const DPP_WORD: u32 = 0xff01_5100;

/// Every opcode number of every encoding, with operands of which some suit any opcode.
fn every_opcode() -> Vec<Words<3>> {
    let mut cases = Vec::new();
    for first in [V0, DPP8, DPP16] {
        let short = |fixed: u32, shift: u32, opcodes: u32| {
            (0..opcodes).map(move |number| [fixed | number << shift | first, DPP_WORD, 0])
        };
        cases.extend(short(0, 25, 62)); // VOP2
        cases.extend(short(0x7e00_0000, 9, 256)); // VOP1
        cases.extend(short(0x7c00_0000, 17, 256)); // VOPC
    }
    for first in [0, V0, DPP8, DPP16] {
        for sources in [first, first | V0 << 9, first | V0 << 9 | V0 << 18] {
            cases.extend((0..1024).map(|number| [0xd400_0000 | number << 16, sources, DPP_WORD]));
            // VOP3P, with `op_sel_hi` all set.
            let sources = sources | 3 << 27;
            cases.extend((0..128).map(|number| [0xcc00_4000 | number << 16, sources, DPP_WORD]));
        }
    }
    cases.extend((0..512).map(|numbers| [0xc800_0000 | numbers << 17 | V0, V0, 0x1234])); // VOPD
    cases
}

/// One valid case for each opcode in each of its forms.
fn every_form(Target(arch, wave_size): Target) -> Vec<(Words<3>, Instruction)> {
    let mut seen = BTreeSet::new();
    let cases = every_opcode().into_iter().rev();
    cases
        .filter_map(|words| Some((words, decode_for_wave(arch, wave_size, &words).ok()?)))
        .filter(|&([first, second, _], found)| {
            let first_source = if first >> 31 == 0 { first } else { second } & 0x1ff;
            seen.insert((first, found.encoding, first_source))
        })
        .collect()
}

/// LLVM prints `v_nop` and `v_pipeflush` alike with and without a DPP word, which hides their length.
fn hides_its_length([first, ..]: Words<3>) -> bool {
    matches!(first & 0xfe01_fe00, 0x7e00_0000 | 0x7e00_3600)
        && matches!(first & 0x1ff, 233 | 234 | 250)
}

/// Only graphics uses VINTERP and LDSDIR, whose first bits are next to VOP3P's.
fn is_vector_alu([first, ..]: Words<3>) -> bool {
    !matches!(first >> 24, 0xcd | 0xce)
}

/// Returns how many of the cases are instructions.
fn compare(target: Target, cases: impl IntoIterator<Item = Words<3>>) -> usize {
    let cases = cases.into_iter().filter(|&words| is_vector_alu(words) && !hides_its_length(words));
    let cases = Vec::from_iter(cases.collect::<BTreeSet<_>>());
    let mut readings = theirs(target, &cases);
    for (text, _) in readings.iter_mut().flatten() {
        // LLVM closes the magnitude of `v_cndmask_b32_dpp`'s second source one operand late.
        if text.starts_with("v_cndmask_b32_dpp") {
            *text = text.replace(", vcc|", "|, vcc").replace(", vcc_lo|", "|, vcc_lo");
        }
    }
    excuse_nonsense(target, &cases, &mut readings);
    assert_agreement(target, &cases, &readings);
    readings.iter().flatten().count()
}

fn targets() -> impl Iterator<Item = Target> {
    RDNA.into_iter().flat_map(|arch| [Target(arch, 32), Target(arch, 64)])
}

#[test]
fn every_opcode_reads_as_llvm_reads_it() {
    for target in targets() {
        compare(target, every_opcode());
    }
    for arch in RDNA {
        let reached = every_opcode().into_iter().filter_map(|words| decode(arch, &words).ok());
        let reached: BTreeSet<_> = reached.map(|found| found.opcode).collect();
        let rows = arch.opcodes().filter(|opcode| opcode.mnemonic().starts_with("v_"));
        assert_eq!(reached, rows.collect(), "the sweep reaches each row of the table");
    }
}

#[test]
fn random_operands_read_as_llvm_reads_them() {
    let mut rng = fastrand::Rng::with_seed(1201);
    for target in targets() {
        let mut cases = Vec::new();
        for (words, found) in every_form(target) {
            // VOP3P has few opcodes, and hardly two that take the same modifiers.
            let count =
                MUTATIONS_OF_EACH_FORM * if found.encoding == Encoding::Vop3p { 8 } else { 1 };
            cases.extend((0..count).map(|_| mutated(words, u32::from(found.size) / 4, &mut rng)));
        }
        let count = cases.len();
        assert!(compare(target, cases) > count / 3, "many cases are instructions");
    }
}

#[test]
fn constants_read_as_llvm_reads_them() {
    const INVERSE_TWO_PI: u32 = 248;
    const LITERALS: [u32; 6] = [64, 0xfff0, 0x1234_3c00, 0x3f80, 0x3f80_0000, 0x3ff0_0000];
    for target in RDNA.map(Target::from) {
        let mut cases = Vec::new();
        for ([first, second, _], found) in every_form(target) {
            if matches!(found.detail, Detail::Dpp(_)) {
                continue;
            }
            let constants =
                LITERALS.map(|bits| (LITERAL, bits)).into_iter().chain([(INVERSE_TWO_PI, 0)]);
            for (code, bits) in constants {
                let with = |word: u32, at: u32| word & !(0x1ff << at) | code << at;
                match found.encoding {
                    Encoding::Vop3 | Encoding::Vop3p => {
                        let sources = 0..found.sources().count().min(3) as u32;
                        cases.extend(sources.map(|n| [first, with(second, 9 * n), bits]));
                    }
                    Encoding::Vopd => cases.push([with(first, 0), with(second, 0), bits]),
                    _ => cases.push([with(first, 0), bits, 0]),
                }
            }
        }
        assert!(compare(target, cases) > 5_000, "many cases are instructions");
    }
}
