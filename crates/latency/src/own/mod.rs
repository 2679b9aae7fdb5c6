//! A model of the user's own: the cycles that a kernel generator expects of each instruction.

mod file;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use crate::align::{self, Pair};
use crate::report::Instruction;

/// The hardware gives these no time of their own, so a list may have them or not.
const HIDDEN: [&str; 2] = ["s_delay_alu", "s_code_end"];

/// Instructions in the order of the program, each once, with the cycles that they should take.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OwnModel {
    /// What reports call it.
    pub name: String,
    /// Comments, labels and empty lines among them are passed over.
    pub lines: Vec<OwnLine>,
}

/// What the user expects of one instruction.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct OwnLine {
    /// Its text, or just its mnemonic. It may be empty if there is an address.
    pub text: String,
    /// Its address in the code object. If every line has one, they decide the alignment.
    pub address: Option<u64>,
    /// Its latency in shader clock cycles, or `None` for no opinion.
    pub cycles: Option<u64>,
    /// The least that would be no surprise, if that is not `cycles`.
    pub min: Option<u64>,
    /// The most that would be no surprise, if that is not `cycles`.
    pub max: Option<u64>,
}

impl OwnModel {
    /// A model from each instruction's text and cycles.
    pub fn new<Text: Into<String>>(
        name: &str,
        lines: impl IntoIterator<Item = (Text, u64)>,
    ) -> Self {
        let line = |(text, cycles): (Text, u64)| OwnLine {
            text: text.into(),
            cycles: Some(cycles),
            ..OwnLine::default()
        };
        Self { name: name.to_owned(), lines: lines.into_iter().map(line).collect() }
    }

    /// Pairs its lines (left) with `instructions` (right). A pair with one side is a real difference:
    /// comments, hidden instructions and those that never ran need no partner, and are left out.
    pub(crate) fn align(&self, instructions: &[Instruction]) -> Vec<Pair> {
        let is_shown = |text: &str| !HIDDEN.contains(&align::opcode(text).as_str());
        let has_addresses = instructions.iter().all(|it| it.address.is_some());
        let hidden = instructions.iter().filter(|it| !is_shown(&it.text));
        let hidden: BTreeSet<_> = hidden.filter_map(|it| it.address).collect();
        let ours = positions(&self.lines, |line| {
            let is_bare =
                line.text.is_empty() && line.address.is_some_and(|it| !hidden.contains(&it));
            is_shown(&line.text) && (is_bare || !align::code(&line.text).is_empty())
        });
        let all = positions(instructions, |it| is_shown(&it.text));
        let executed = positions(instructions, |it| is_shown(&it.text) && it.executed);

        let placed = |pairs: Vec<Pair>, theirs: &[usize]| -> Vec<Pair> {
            let place = |pair: Pair| Pair {
                left: pair.left.map(|at| ours[at]),
                right: pair.right.map(|at| theirs[at]),
            };
            let needs_partner = |at: usize| instructions[at].executed && !instructions[at].is_end();
            let counts = |pair: &Pair| pair.left.is_some() || pair.right.is_some_and(needs_partner);
            pairs.into_iter().map(place).filter(counts).collect()
        };
        if has_addresses && ours.iter().all(|&at| self.lines[at].address.is_some()) {
            return placed(self.by_address(&ours, instructions, &all), &all);
        }
        let left: Vec<_> = ours.iter().map(|&at| self.lines[at].text.as_str()).collect();
        let mut best: Option<(usize, Vec<Pair>)> = None;
        // A model may list the whole program or only what runs, with or without the real operands.
        for theirs in [&all, &executed] {
            let right: Vec<_> = theirs.iter().map(|&at| instructions[at].text.as_str()).collect();
            for pair_up in [align::by_text, align::by_opcode] {
                let pairs = placed(pair_up(&left, &right), theirs);
                let differences = pairs.iter().filter(|pair| pair.both().is_none()).count();
                if differences == 0 {
                    return pairs;
                }
                best = best.filter(|best| best.0 <= differences).or(Some((differences, pairs)));
            }
        }
        best.unwrap_or_default().1
    }

    /// An address that holds another opcode is no match.
    fn by_address(
        &self,
        ours: &[usize],
        instructions: &[Instruction],
        theirs: &[usize],
    ) -> Vec<Pair> {
        let key = |address, text: &str| (address, align::opcode(text));
        let right: Vec<_> = theirs
            .iter()
            .map(|&at| &instructions[at])
            .map(|it| key(it.address, &it.text))
            .collect();
        let opcodes: BTreeMap<_, _> = right.iter().cloned().collect();
        let left =
            ours.iter().map(|&at| &self.lines[at]).map(|line| match opcodes.get(&line.address) {
                Some(opcode) if line.text.is_empty() => (line.address, opcode.clone()),
                _ => key(line.address, &line.text),
            });
        align::by_key(&left.collect::<Vec<_>>(), &right)
    }
}

fn positions<Item>(items: &[Item], keep: impl Fn(&Item) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&at| keep(&items[at])).collect()
}
