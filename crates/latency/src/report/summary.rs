//! What sums a report up: its totals, its coverage, and its costliest and most surprising parts.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Instruction, Report};

/// Sums over the instructions that have both figures, without `s_endpgm`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// How many they are.
    pub compared: u64,
    /// How many have a delta other than 0.
    pub wrong: u64,
    /// The sum of the deltas.
    pub sum: i64,
    /// The sum of their sizes.
    pub abs_sum: u64,
    /// How many are outside the model's range.
    pub surprises: u64,
}

/// How much of the kernels that ran was seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// Their instructions.
    pub instructions: usize,
    /// Those that a wave ran.
    pub executed: usize,
    /// Those of them that have a figure from the model.
    pub modelled: usize,
}

/// A line of the source, with the instructions that were compiled from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct SourceLine<'a> {
    /// As [`Instruction::source`].
    pub source: &'a str,
    /// How many of them ran.
    pub instructions: usize,
    /// The sum of their [`Instruction::cost`].
    pub cycles: u64,
}

impl Report {
    /// rocRoller's totals.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for instruction in self.instructions.iter().filter(|it| !it.is_end()) {
            let Some(delta) = instruction.delta else { continue };
            totals.compared += 1;
            totals.wrong += u64::from(delta != 0);
            totals.sum = totals.sum.saturating_add(delta);
            totals.abs_sum = totals.abs_sum.saturating_add(delta.unsigned_abs());
            totals.surprises += u64::from(instruction.surprise);
        }
        totals
    }

    /// How much was seen.
    pub fn coverage(&self) -> Coverage {
        Coverage {
            instructions: self.listed().count(),
            executed: self.executed().count(),
            modelled: self.executed().filter(|it| it.model.is_some()).count(),
        }
    }

    /// The sum of every [`Instruction::cost`].
    pub fn cycles(&self) -> u64 {
        self.executed().map(Instruction::cost).fold(0, u64::saturating_add)
    }

    /// The instructions that ran, the costliest first.
    pub fn costliest(&self) -> Vec<&Instruction> {
        let mut all: Vec<_> = self.executed().collect();
        all.sort_by_key(|it| Reverse(it.cost()));
        all
    }

    /// The instructions outside the model's range, first those whose deltas add up to most.
    pub fn surprises(&self) -> Vec<&Instruction> {
        let mut all: Vec<_> = self.executed().filter(|it| it.surprise).collect();
        all.sort_by_key(|it| {
            Reverse(it.abs_delta().zip(it.hits).map(|(a, b)| a.saturating_mul(b)))
        });
        all
    }

    /// The lines of source that ran, the costliest first.
    pub fn sources(&self) -> Vec<SourceLine<'_>> {
        let mut lines = BTreeMap::new();
        for instruction in self.executed() {
            let Some(source) = instruction.source.as_deref() else { continue };
            let line =
                lines.entry(source).or_insert(SourceLine { source, instructions: 0, cycles: 0 });
            line.instructions += 1;
            line.cycles = line.cycles.saturating_add(instruction.cost());
        }
        let mut lines: Vec<_> = lines.into_values().collect();
        lines.sort_by_key(|line| Reverse(line.cycles));
        lines
    }
}
