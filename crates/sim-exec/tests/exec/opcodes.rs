//! `docs/opcodes.md` says which opcodes run. With `ROCSPEC_REWRITE=1` this test writes it anew.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::{env, fs, thread};

use rocspec_isa::{Arch, DecodeError, Detail, Encoding, Instruction, Opcode, decode};
use rocspec_sim_exec::runs;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/opcodes.md");
const HEADING: &str = "# Opcodes that run

How many of each architecture's opcodes the [software GPU](software-gpu.md) runs. An opcode counts once,
whatever its encodings, and it counts if the interpreter accepts at least one form of it. That does not
say that its result has been tested. Image, export and interpolation instructions are not decoded,
and so not counted. The opcodes are those that LLVM 19 knows.

A test makes this page from the decoder and the interpreter. To bring it up to date, run
`ROCSPEC_REWRITE=1 cargo test -p rocspec-sim-exec opcodes`.
";

const FORMS: &str = "
## Vector forms that stop a kernel

- Division steps, `v_mad`, `v_mac`, the legacy products and `v_ldexp_f64`, in a rounding mode other than to nearest.
- `clamp` on integer instructions that compilers do not saturate, such as shifts and additions with a carry in.
- RDNA's 16-bit register halves, such as `v1.h`, in a 32-bit encoding other than that of `v_mov_b16`.
- `global_load_tr_b128` in a wave of 64.

## Where a card can differ

- Reciprocals, roots, exponentials, logarithms and sines are as exact as the host's. A card's are approximations.
- Dot and matrix products of types narrower than f32 are summed as f64 and rounded once.
- An output scale such as `mul:2` always applies. Before gfx12, a card ignores it in IEEE mode or when it keeps
  denormal results; compilers do not use it there.
- `clamp` saturates every integer dot product and WMMA, although RDNA's manuals list some among those that ignore it.

As on a card, gfx90a's dot and matrix products of f16 and bf16 flush denormals, and gfx942's fp8 has one
zero and no infinity.
";

const FAMILIES: [&str; 8] = [
    "scalar arithmetic",
    "program control",
    "scalar memory",
    "vector arithmetic",
    "matrix",
    "LDS",
    "flat, global and scratch",
    "buffer",
];

fn family(instruction: &Instruction) -> usize {
    use Encoding::*;
    match instruction.encoding {
        Sop1 | Sop2 | Sopc | Sopk => 0,
        Sopp => 1,
        Smem => 2,
        _ if matches!(instruction.detail, Detail::Matrix(_)) => 4,
        Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd => 3,
        Ds => 5,
        Flat | Global | Scratch => 6,
        Mubuf | Mtbuf => 7,
    }
}

/// First words with every value of every opcode field.
fn first_words() -> impl Iterator<Item = u32> {
    let field = |fixed: u32, shift: u32, count: u32| (0..count).map(move |n| fixed | n << shift);
    let short = [field(0, 25, 62), field(0x7c00_0000, 17, 256), field(0x7e00_0000, 9, 256)];
    let scalar =
        [field(0x8000_0000, 23, 125), field(0xbe80_0000, 8, 256), field(0xbf00_0000, 16, 256)];
    short.into_iter().chain(scalar).chain([field(0xc000_0000, 13, 1 << 17)]).flatten()
}

/// Bits to add to a first word, and second words. One of them suits any opcode.
const OPERANDS: [[u32; 2]; 11] = {
    const V0: u32 = 256;
    const CLOCK_MESSAGE: u32 = 0x83;
    const NULL: u32 = 0x7c;
    const THREE_VGPRS: u32 = V0 | V0 << 9 | V0 << 18;
    const OP_SEL_HI: u32 = 3 << 27;
    [
        [0, 0],
        [V0, 0],
        [NULL, 0],
        [1, NULL << 16],
        [CLOCK_MESSAGE, 0],
        [0, V0],
        [0, V0 | V0 << 9],
        [0, THREE_VGPRS],
        [0, THREE_VGPRS | OP_SEL_HI],
        // -1, as a source and as an immediate, is the work-group's barrier.
        [0xc1, 0],
        [0xffff, 0],
    ]
};

/// Each opcode's family, and whether it runs.
fn survey(arch: Arch) -> HashMap<Opcode, (usize, bool)> {
    let mut found = HashMap::new();
    for word in first_words() {
        for [low, high] in OPERANDS {
            match decode(arch, &[word | low, high, 0]) {
                Ok(instruction) => {
                    let entry =
                        found.entry(instruction.opcode).or_insert((family(&instruction), false));
                    entry.1 = entry.1 || runs(&instruction);
                    // Added bits may have made another opcode of the word.
                    if entry.1 && low == 0 {
                        break;
                    }
                }
                Err(DecodeError::UnknownOpcode { .. } | DecodeError::UnknownEncoding { .. })
                    if low == 0 =>
                {
                    break;
                }
                Err(_) => {}
            }
        }
    }
    let unseen: Vec<_> = arch.opcodes().filter(|opcode| !found.contains_key(opcode)).collect();
    assert!(unseen.is_empty(), "no word decodes to {unseen:?} on {arch}");
    found
}

fn page() -> Result<String, std::fmt::Error> {
    let surveys = Arch::ALL.map(|arch| thread::spawn(move || survey(arch)));
    let surveys = surveys.map(|survey| survey.join().expect("a complete survey"));
    let mut page = format!("{HEADING}\n| family | {} |\n", Arch::ALL.map(Arch::name).join(" | "));
    writeln!(page, "|---|{}", "--:|".repeat(Arch::ALL.len()))?;
    for (number, name) in FAMILIES.into_iter().chain(["**all**"]).enumerate() {
        write!(page, "| {name} |")?;
        for survey in &surveys {
            let own = || {
                survey.values().filter(|(family, _)| [*family, FAMILIES.len()].contains(&number))
            };
            let (running, all) = (own().filter(|(_, runs)| *runs).count(), own().count());
            write!(page, " {running} of {all} ({}%) |", 100 * running / all)?;
        }
        writeln!(page)?;
    }

    let mut lacking = BTreeMap::<_, Vec<_>>::new();
    for (arch, survey) in Arch::ALL.into_iter().zip(&surveys) {
        for (&opcode, &(family, _)) in survey.iter().filter(|(_, (_, runs))| !runs) {
            let mnemonic = arch.mnemonic(opcode).expect("an opcode of this architecture");
            lacking.entry((family, mnemonic)).or_default().push(arch.name());
        }
    }
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for ((family, mnemonic), arches) in lacking {
        rows.entry((family, arches.join(", "))).or_default().push(format!("`{mnemonic}`"));
    }
    writeln!(
        page,
        "\n## The rest\n\nThese stop a kernel, with a message that names the instruction.\n"
    )?;
    writeln!(page, "| family | on | opcodes |\n|---|---|---|")?;
    for ((family, arches), mnemonics) in rows {
        writeln!(page, "| {} | {arches} | {} |", FAMILIES[family], mnemonics.join(" "))?;
    }
    Ok(page + FORMS)
}

#[test]
fn the_page_is_up_to_date() {
    let page = page().unwrap();
    if env::var_os("ROCSPEC_REWRITE").is_some() {
        fs::write(PAGE, &page).unwrap();
    }
    let is_current = fs::read_to_string(PAGE).unwrap() == page;
    assert!(is_current, "docs/opcodes.md is out of date: run this test with ROCSPEC_REWRITE=1");
}
