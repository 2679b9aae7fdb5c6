//! Asks `llvm-mc` what words mean, and whether text assembles.

use std::fmt::{self, Write as _};
use std::io::{Seek, Write as _};
use std::process::{Command, Output};
use std::sync::LazyLock;

use rocspec_isa::Arch;
use rocspec_toolchain::Toolchain;

/// Room for any instruction.
pub type Words = [u32; 3];

/// An instruction's text and its length in bytes; `None` if the words are no instruction.
pub type Reading = Option<(String, usize)>;

/// Follows each case, so that a case without output cannot shift the ones after it.
pub const SEPARATOR: (u32, &str) = (0xbf80_abcd, "s_nop 0xabcd\n");

/// An architecture and a wave size. An architecture alone stands for its usual size.
#[derive(Clone, Copy, Debug)]
pub struct Target(pub Arch, pub u32);

impl Target {
    /// The words of its longest instruction.
    pub fn longest(self) -> usize {
        if self.0.is_rdna() { 3 } else { 2 }
    }
}

impl From<Arch> for Target {
    fn from(arch: Arch) -> Self {
        Target(arch, arch.wave_size())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in waves of {}", self.0, self.1)
    }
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

/// The indices of the instructions that the assembler does not take.
pub fn refused_by_assembler<'a>(
    target: Target,
    texts: impl Iterator<Item = &'a str>,
) -> Vec<usize> {
    let output = llvm_mc(target, &[], &Vec::from_iter(texts).join("\n"));
    let index = |line: &str| match line.split(':').collect::<Vec<_>>()[..] {
        ["<stdin>", number, _, " error", ..] => Some(number.parse::<usize>().ok()? - 1),
        _ => None,
    };
    String::from_utf8_lossy(&output.stderr).lines().filter_map(index).collect()
}

/// LLVM's reading of each case. The length is the fewest words from which it gives the same text.
pub fn readings(target: Target, cases: &[Words]) -> Vec<Reading> {
    let longest = target.longest();
    let texts = disassemble(target, cases.iter().map(|words| &words[..longest]));
    assert_eq!(texts.len(), cases.len());
    let mut readings = Vec::from_iter(texts.into_iter().map(|text| Some((text?, 4 * longest))));
    for length in 1..longest {
        let is_open = |(_, reading): &(_, &mut (String, usize))| reading.1 > 4 * length;
        let all = cases.iter().zip(&mut readings);
        let open = Vec::from_iter(
            all.filter_map(|(words, reading)| Some((words, reading.as_mut()?))).filter(is_open),
        );
        let shortened = disassemble(target, open.iter().map(|(words, _)| &words[..length]));
        for ((_, (text, size)), shortened) in open.into_iter().zip(shortened) {
            if shortened.as_ref() == Some(text) {
                *size = 4 * length;
            }
        }
    }
    readings
}

/// The first instruction of each group of words, unless LLVM rejects it.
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
        .split_inclusive(SEPARATOR.1)
        .filter_map(|group| group.strip_suffix(SEPARATOR.1))
        .map(|group| {
            let line = group.lines().map(str::trim).find(|line| !line.is_empty())?;
            Some(line.split(';').next()?.trim_end().to_owned())
        })
        .collect()
}
