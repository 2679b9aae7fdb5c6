//! Every opcode and random operands, against `llvm-mc`. This is what keeps `tables/` true.

use std::collections::BTreeSet;

use rocspec_isa::{Arch, decode};

use crate::cases::{every_opcode, mutated, with_constants};
use crate::llvm::{Words, assert_agreement, differences, excuse_nonsense, ours, theirs};

const CDNA: [Arch; 2] = [Arch::Gfx90a, Arch::Gfx942];
const MUTATIONS_OF_EACH_FORM: usize = 12;

fn check(arch: Arch) {
    let sweep = every_opcode();
    let readings = theirs(arch, &sweep);
    assert_agreement(arch, &sweep, &readings);

    let reached: BTreeSet<_> =
        sweep.iter().filter_map(|words| Some(decode(arch, words).ok()?.opcode)).collect();
    assert_eq!(reached, arch.opcodes().collect(), "the sweep reaches each row of the table");
}

/// Compares what `vary` makes of each valid case of the sweep.
fn check_variations(arch: Arch, vary: impl FnMut(Words) -> Vec<Words>) {
    let valid = every_opcode().into_iter().filter(|words| decode(arch, words).is_ok());
    let cases = Vec::from_iter(valid.flat_map(vary).collect::<BTreeSet<_>>());
    let mut readings = theirs(arch, &cases);
    excuse_nonsense(arch, &cases, &mut readings);
    assert!(readings.iter().flatten().count() > cases.len() / 3, "many cases are instructions");
    assert_agreement(arch, &cases, &readings);
}

#[test]
fn every_opcode_reads_as_llvm_reads_it() {
    CDNA.into_iter().for_each(check);
}

#[test]
fn random_operands_read_as_llvm_reads_them() {
    let mut rng = fastrand::Rng::with_seed(942);
    for arch in CDNA {
        check_variations(arch, |words| {
            (0..MUTATIONS_OF_EACH_FORM).map(|_| mutated(words, &mut rng)).collect()
        });
    }
}

#[test]
fn constants_read_as_llvm_reads_them() {
    for arch in CDNA {
        check_variations(arch, with_constants);
    }
}

#[test]
fn the_comparison_notices_wrong_text_length_and_validity() {
    let add_with_literal = [0x0200_02ff, 0x1234];
    let lshl_add_u64 = [0xd208_0000, 0x0402_0100];
    let cases = [add_with_literal, lshl_add_u64];
    let expected = theirs(Arch::Gfx942, &cases);
    assert_eq!(expected[0], Some(("v_add_f32_e32 v0, 0x1234, v1".to_owned(), 8)));
    let count = |read: fn(&Words) -> _| differences(&cases, &expected, read).len();

    assert_eq!(count(|words| ours(Arch::Gfx942, words)), 0);
    assert_eq!(count(|&[low, high]| ours(Arch::Gfx942, &[low, high ^ 2])), 2, "another operand");
    assert_eq!(count(|words| ours(Arch::Gfx942, words).map(|(text, _)| (text, 4))), 2);
    assert_eq!(count(|words| ours(Arch::Gfx90a, words)), 1, "an opcode that is missing");
}
