//! Asks `llvm-mc` what words mean, and lists where we differ.

use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::process::{Command, Output};
use std::sync::LazyLock;

use rocspec_isa::{Arch, decode};
use rocspec_toolchain::Toolchain;

/// Room for any instruction.
pub type Words = [u32; 2];

/// An instruction's text and its length in bytes; `None` if the words are no instruction.
pub type Reading = Option<(String, usize)>;

/// Follows each case, so that a case without output cannot shift the ones after it.
const SEPARATOR: (u32, &str) = (0xbf80_abcd, "s_nop 0xabcd");

pub fn ours(arch: Arch, words: &[u32]) -> Reading {
    decode(arch, words).ok().map(|found| (found.to_string(), found.size.into()))
}

pub fn toolchain() -> &'static Toolchain {
    static PINNED: LazyLock<Toolchain> =
        LazyLock::new(|| Toolchain::pinned().expect("the toolchain installs"));
    &PINNED
}

pub fn llvm_mc(arch: Arch, flags: &[&str], input: &str) -> Output {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("room for the input");
    let output = Command::new(toolchain().llvm_mc())
        .args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={arch}")])
        .args(flags)
        .stdin(file)
        .output()
        .expect("llvm-mc starts");
    assert!(output.status.code().is_some(), "llvm-mc ended with {}", output.status);
    output
}

/// Whether LLVM's assembler takes `text`. Its disassembler prints some nonsense that it does not.
pub fn assembles(arch: Arch, text: &str) -> bool {
    llvm_mc(arch, &[], text).status.success()
}

/// LLVM's reading of each case.
///
/// The length is the least that LLVM needs: it is given the first word alone, and then both.
pub fn theirs(arch: Arch, cases: &[Words]) -> Vec<Reading> {
    let groups = cases.iter().flat_map(|words| [&words[..1], &words[..]]);
    let lines = disassemble(arch, groups);
    assert_eq!(lines.len(), 2 * cases.len());
    let reading = |pair: &[Option<String>]| match pair {
        [_, None] => None,
        [short, Some(text)] => {
            Some((text.clone(), if short.as_ref() == Some(text) { 4 } else { 8 }))
        }
        _ => unreachable!(),
    };
    lines.chunks(2).map(reading).collect()
}

/// The first instruction of each group of words, unless LLVM rejects or annotates it.
fn disassemble<'a>(arch: Arch, groups: impl Iterator<Item = &'a [u32]>) -> Vec<Option<String>> {
    let mut input = String::new();
    for words in groups.flat_map(|words| [words, &[SEPARATOR.0]]) {
        input.push('[');
        for byte in words.iter().flat_map(|word| word.to_le_bytes()) {
            write!(input, "{byte} ").expect("a string takes any text");
        }
        input.push_str("]\n");
    }
    let output = llvm_mc(arch, &["-disassemble", "--no-warn"], &input);
    String::from_utf8_lossy(&output.stdout)
        .replacen(".text", "", 1)
        .split_terminator(&format!("{}\n", SEPARATOR.1))
        .map(|group| {
            let line = group.lines().map(str::trim).find(|line| !line.is_empty())?;
            let text = line.split(';').next()?.trim_end();
            (!text.contains("/*")).then(|| text.to_owned())
        })
        .collect()
}

/// One line for each case where `read` and LLVM differ.
pub fn differences(
    cases: &[Words],
    expected: &[Reading],
    read: impl Fn(&Words) -> Reading,
) -> Vec<String> {
    let compare = |(words, expected): (&Words, &Reading)| {
        let found = read(words);
        (found != *expected).then(|| format!("{words:08x?}: LLVM {expected:?}, we {found:?}"))
    };
    cases.iter().zip(expected).filter_map(compare).collect()
}

#[track_caller]
pub fn assert_agreement(arch: Arch, cases: &[Words], expected: &[Reading]) {
    let found = differences(cases, expected, |words| ours(arch, words));
    let shown = found[..found.len().min(40)].join("\n");
    assert!(found.is_empty(), "{arch}: {} of {} differ\n{shown}", found.len(), cases.len());
    println!("{arch}: {} cases agree, {} valid", cases.len(), expected.iter().flatten().count());
}
