//! Asks `llvm-mc` what words mean, and lists where we differ.

use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::process::{Command, Output};
use std::sync::LazyLock;

use rocspec_isa::{Arch, decode_for_wave};
use rocspec_toolchain::Toolchain;

/// Room for any instruction of gfx9. RDNA's need three words.
pub type Words<const N: usize = 2> = [u32; N];

/// An architecture and a wave size. An architecture alone stands for its usual size.
#[derive(Clone, Copy, Debug)]
pub struct Target(pub Arch, pub u32);

impl From<Arch> for Target {
    fn from(arch: Arch) -> Self {
        Target(arch, arch.wave_size())
    }
}

/// An instruction's text and its length in bytes; `None` if the words are no instruction.
pub type Reading = Option<(String, usize)>;

/// Follows each case, so that a case without output cannot shift the ones after it.
const SEPARATOR: (u32, &str) = (0xbf80_abcd, "s_nop 0xabcd");

pub fn ours(target: impl Into<Target>, words: &[u32]) -> Reading {
    let Target(arch, wave_size) = target.into();
    decode_for_wave(arch, wave_size, words).ok().map(|found| (found.to_string(), found.size.into()))
}

pub fn toolchain() -> &'static Toolchain {
    static PINNED: LazyLock<Toolchain> =
        LazyLock::new(|| Toolchain::pinned().expect("the toolchain installs"));
    &PINNED
}

pub fn llvm_mc(target: impl Into<Target>, flags: &[&str], input: &str) -> Output {
    let Target(arch, wave_size) = target.into();
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("room for the input");
    let output = Command::new(toolchain().llvm_mc())
        .args(["-triple=amdgcn-amd-amdhsa", &format!("-mcpu={arch}")])
        .arg(format!("-mattr=+wavefrontsize{wave_size}"))
        .args(flags)
        .stdin(file)
        .output()
        .expect("llvm-mc starts");
    assert!(output.status.code().is_some(), "llvm-mc ended with {}", output.status);
    output
}

/// Lets us refuse what LLVM's disassembler prints but its assembler does not take.
pub fn excuse_nonsense<const N: usize>(
    target: impl Into<Target>,
    cases: &[Words<N>],
    readings: &mut [Reading],
) {
    let target = target.into();
    let refused = |&at: &usize| readings[at].is_some() && ours(target, &cases[at]).is_none();
    let refused: Vec<usize> = (0..cases.len()).filter(refused).collect();
    let texts = refused.iter().filter_map(|&at| Some(readings[at].as_ref()?.0.as_str()));
    let output = llvm_mc(target, &[], &Vec::from_iter(texts).join("\n"));
    for line in String::from_utf8_lossy(&output.stderr).lines() {
        if let ["<stdin>", number, _, " error", ..] = line.split(':').collect::<Vec<_>>()[..] {
            readings[refused[number.parse::<usize>().expect("a line number") - 1]] = None;
        }
    }
}

/// LLVM's reading of each case.
///
/// The length is the least that LLVM needs: it is given the first word alone, and then one more at a time.
pub fn theirs<const N: usize>(target: impl Into<Target>, cases: &[Words<N>]) -> Vec<Reading> {
    let groups = cases.iter().flat_map(|words| (1..=N).map(|length| &words[..length]));
    let lines = disassemble(target.into(), groups);
    assert_eq!(lines.len(), N * cases.len());
    let reading = |lines: &[Option<String>]| {
        let whole = &lines[N - 1];
        Some((whole.clone()?, 4 * (lines.iter().position(|line| line == whole)? + 1)))
    };
    lines.chunks(N).map(reading).collect()
}

/// The first instruction of each group of words, unless LLVM rejects or annotates it.
fn disassemble<'a>(target: Target, groups: impl Iterator<Item = &'a [u32]>) -> Vec<Option<String>> {
    let mut input = String::new();
    for words in groups.flat_map(|words| [words, &[SEPARATOR.0]]) {
        input.push('[');
        for byte in words.iter().flat_map(|word| word.to_le_bytes()) {
            write!(input, "{byte} ").expect("a string takes any text");
        }
        input.push_str("]\n");
    }
    let output = llvm_mc(target, &["-disassemble", "--no-warn"], &input);
    String::from_utf8_lossy(&output.stdout)
        .replacen(".text", "", 1)
        .split_terminator(&format!("{}\n", SEPARATOR.1))
        .map(|group| {
            let line = group.lines().map(str::trim).find(|line| !line.is_empty())?;
            let text = line.split(';').next()?.trim_end();
            (!text.contains("/*") || text.starts_with("s_delay_alu")).then(|| text.to_owned())
        })
        .collect()
}

/// One line for each case where `read` and LLVM differ.
pub fn differences<const N: usize>(
    cases: &[Words<N>],
    expected: &[Reading],
    read: impl Fn(&Words<N>) -> Reading,
) -> Vec<String> {
    let compare = |(words, expected): (&Words<N>, &Reading)| {
        let found = read(words);
        (found != *expected).then(|| format!("{words:08x?}: LLVM {expected:?}, we {found:?}"))
    };
    cases.iter().zip(expected).filter_map(compare).collect()
}

#[track_caller]
pub fn assert_agreement<const N: usize>(
    target: impl Into<Target>,
    cases: &[Words<N>],
    expected: &[Reading],
) {
    let target @ Target(arch, _) = target.into();
    let found = differences(cases, expected, |words| ours(target, words));
    let shown = found[..found.len().min(40)].join("\n");
    assert!(found.is_empty(), "{arch}: {} of {} differ\n{shown}", found.len(), cases.len());
    println!("{arch}: {} cases agree, {} valid", cases.len(), expected.iter().flatten().count());
}
