//! Pairs the instructions of two lists, so that one line more or less shifts no other.

use std::hash::Hash;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

/// Two long lists with nothing in common would take minutes. They differ however they are paired.
const PATIENCE: Duration = Duration::from_secs(10);

/// An instruction of the left list, of the right list, or of both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// Its position on the left.
    pub left: Option<usize>,
    /// Its position on the right.
    pub right: Option<usize>,
}

impl Pair {
    /// Both positions, if it is in both lists.
    pub fn both(self) -> Option<(usize, usize)> {
        self.left.zip(self.right)
    }
}

/// An instruction's text without its comment and its label. It is empty if nothing else is there.
pub fn code(text: &str) -> &str {
    let text = ["//", ";", "/*"].iter().fold(text, |text, it| text.split(it).next().unwrap_or(""));
    let first = text.split_whitespace().next().unwrap_or_default();
    let text = text.trim();
    let text = if first.ends_with(':') { text[first.len()..].trim() } else { text };
    if text.starts_with(['.', '#']) { "" } else { text }
}

/// The mnemonic in lower case, without the suffix that names its encoding.
pub fn opcode(text: &str) -> String {
    let word = code(text).split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let bare = |word: &'_ str, suffix| word.strip_suffix(suffix).unwrap_or(word).to_owned();
    ["_dpp", "_sdwa", "_e32", "_e64"].into_iter().fold(word, |word, suffix| bare(&word, suffix))
}

/// The text as it is, whatever its spacing, letter case and encoding.
fn spelling(text: &str) -> String {
    let operands = code(text).split_whitespace().skip(1);
    opcode(text) + " " + &operands.collect::<String>().to_ascii_lowercase()
}

/// Pairs equal keys, in order. Every position of both lists is in exactly one pair.
pub fn by_key<Key: Hash + Ord>(left: &[Key], right: &[Key]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (is_equal, left, right) in stretches(left, right) {
        if is_equal {
            pairs.extend(paired(left, right));
        } else {
            pairs.extend(left.map(|at| Pair { left: Some(at), right: None }));
            pairs.extend(right.map(|at| Pair { left: None, right: Some(at) }));
        }
    }
    pairs
}

/// Pairs instructions with the same opcode, whatever their operands.
pub fn by_opcode(left: &[&str], right: &[&str]) -> Vec<Pair> {
    by_key(&keys(left, opcode), &keys(right, opcode))
}

/// Pairs instructions with the same text, and then those between them by opcode. That tells twins
/// apart, but is misled where registers were renamed.
pub fn by_text(left: &[&str], right: &[&str]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (is_equal, lefts, rights) in stretches(&keys(left, spelling), &keys(right, spelling)) {
        if is_equal {
            pairs.extend(paired(lefts, rights));
            continue;
        }
        let between = by_opcode(&left[lefts.clone()], &right[rights.clone()]);
        pairs.extend(between.into_iter().map(|pair| Pair {
            left: pair.left.map(|at| at + lefts.start),
            right: pair.right.map(|at| at + rights.start),
        }));
    }
    pairs
}

fn keys(texts: &[&str], key: fn(&str) -> String) -> Vec<String> {
    texts.iter().map(|text| key(text)).collect()
}

fn paired(left: Range<usize>, right: Range<usize>) -> impl Iterator<Item = Pair> {
    left.zip(right).map(|(left, right)| Pair { left: Some(left), right: Some(right) })
}

/// Runs of positions on both sides, each with whether its keys are equal.
fn stretches<Key: Hash + Ord>(
    left: &[Key],
    right: &[Key],
) -> Vec<(bool, Range<usize>, Range<usize>)> {
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = capture_diff_slices_deadline(Algorithm::Myers, left, right, deadline);
    let stretch =
        |step: &DiffOp| (matches!(step, DiffOp::Equal { .. }), step.old_range(), step.new_range());
    steps.iter().map(stretch).collect()
}
