//! Every opcode and random operands, against `llvm-mc`. This is what keeps `tables/` true.

use std::collections::BTreeSet;
use std::env;

use rocspec_isa::{Arch, decode};

use crate::cases::{Form, every_form, noise};
use crate::compare::{Comparison, Outcome, ours};
use crate::layouts::every_opcode;
use crate::llvm::{Reading, Target, Words};

/// How many times the usual number of random cases to compare.
fn rounds() -> usize {
    env::var("ROCSPEC_DECODER_ROUNDS").map_or(1, |count| count.parse().expect("a number of rounds"))
}

fn every_opcode_agrees(target @ Target(arch, _): Target) {
    let sweep = every_opcode(arch);
    let mut comparison = Comparison::new(target);
    comparison.add(sweep.iter().copied());
    comparison.assert_agreement("every opcode");

    let missing = Vec::from_iter(comparison.mnemonics.iter().filter(|(_, read)| !**read));
    assert!(missing.is_empty(), "an exception hides all cases of {missing:?}");
    let reached: BTreeSet<_> =
        sweep.iter().filter_map(|words| Some(decode(arch, words).ok()?.opcode)).collect();
    assert_eq!(reached, arch.opcodes().collect(), "the sweep reaches each row of the tables");
    println!("{target}: {} opcodes", reached.len());
}

fn random_operands_agree(target: Target) {
    let (forms, mut comparison) = (every_form(target), Comparison::new(target));
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..rounds() {
        let mut cases = Vec::from_iter(forms.iter().flat_map(|form| form.mutations(&mut rng)));
        cases.extend((0..4000).map(|_| noise(&mut rng)));
        comparison.add(cases);
    }
    comparison.assert_agreement("random operands");
    assert!(comparison.of(Outcome::Same) > comparison.total() / 3, "many cases are instructions");
}

fn constants_and_names_agree(target: Target) {
    let (forms, mut comparison) = (every_form(target), Comparison::new(target));
    let step = 257usize.div_ceil(rounds());
    let names = forms.iter().flat_map(|form| form.with_named_immediates(step));
    comparison.add(forms.iter().flat_map(Form::with_constants).chain(names));
    comparison.assert_agreement("constants and names");
    assert!(comparison.of(Outcome::Same) > comparison.total() / 3, "many cases are instructions");
}

macro_rules! targets {
    ($($name:ident: $arch:ident, $wave_size:literal;)*) => {$(
        mod $name {
            const TARGET: super::Target = super::Target(super::Arch::$arch, $wave_size);

            #[test]
            fn every_opcode() {
                super::every_opcode_agrees(TARGET);
            }

            #[test]
            fn random_operands() {
                super::random_operands_agree(TARGET);
            }

            #[test]
            fn constants_and_names() {
                super::constants_and_names_agree(TARGET);
            }
        }
    )*};
}

targets! {
    gfx90a: Gfx90a, 64;
    gfx942: Gfx942, 64;
    gfx1100: Gfx1100, 32;
    gfx1100_wave64: Gfx1100, 64;
    gfx1201: Gfx1201, 32;
    gfx1201_wave64: Gfx1201, 64;
}

#[test]
fn operands_that_few_random_cases_reach_agree() {
    let literal_offset = [0xe0e0_0960, 0xff00_0000, 1];
    let invalidation_with_slc = [0xe0b0_1000, 0, 0];
    let aperture_as_descriptor = [0xc406_c000, 0x0081_d800, 0];
    let three_trap_registers = [0xf402_bbf0, 0x7200_0000, 0];
    for (arch, cases) in [
        (Arch::Gfx1100, [literal_offset, invalidation_with_slc]),
        (Arch::Gfx1201, [aperture_as_descriptor, three_trap_registers]),
    ] {
        let mut comparison = Comparison::new(arch.into());
        comparison.add(cases);
        comparison.assert_agreement("rare operands");
    }
}

#[test]
fn the_comparison_notices_wrong_text_length_and_validity() {
    const GFX942: Target = Target(Arch::Gfx942, 64);
    const GFX90A: Target = Target(Arch::Gfx90a, 64);
    let add_with_literal = [0x0200_02ff, 0x1234, 0];
    let lshl_add_u64 = [0xd208_0000, 0x0402_0100, 0];
    let differences = |target, read: fn(&Words) -> Reading| {
        let mut comparison = Comparison::new(target);
        comparison.add_read_by([add_with_literal, lshl_add_u64], read);
        comparison.of(Outcome::Different)
    };
    assert_eq!(differences(GFX942, |words| ours(GFX942, words)), 0);
    assert_eq!(
        differences(GFX942, |&[low, high, _]| ours(GFX942, &[low, high ^ 2])),
        2,
        "operands"
    );
    assert_eq!(differences(GFX942, |words| ours(GFX942, words).map(|(text, _)| (text, 4))), 2);
    assert_eq!(differences(GFX942, |words| ours(GFX90A, words)), 1, "an opcode too few");
    assert_eq!(differences(GFX90A, |words| ours(GFX942, words)), 1, "an opcode too many");
}
