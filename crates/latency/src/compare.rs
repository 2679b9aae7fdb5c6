//! Two captures of one kernel, whose code may differ a little.

use std::cmp::Reverse;

use serde::Serialize;

use crate::align;
use crate::report::{Instruction, Report, difference};

/// Two reports, instruction by instruction.
#[derive(Debug, Clone)]
pub struct Comparison<'a> {
    /// The earlier capture.
    pub old: &'a Report,
    /// The later one.
    pub new: &'a Report,
    /// The instructions that ran in either, in the order of the code.
    pub changes: Vec<Change<'a>>,
    /// The latency of a wave's instructions without `s_endpgm`, on average: the old, then the new.
    pub cycles_per_wave: [f64; 2],
}

/// An instruction in both captures, or in one. Its fields are those of the JSON.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Change<'a> {
    /// In the old capture.
    pub old: Option<&'a Instruction>,
    /// In the new one.
    pub new: Option<&'a Instruction>,
    /// The new latency less the old, if it ran in both. Means are compared unless both have medians.
    pub delta: Option<i64>,
    /// What it adds to the cycles of a wave.
    pub cycles_per_wave: f64,
}

impl<'a> Change<'a> {
    /// The instruction as it is now, or else as it was.
    pub fn instruction(&self) -> &'a Instruction {
        self.new.or(self.old).expect("a pair has a side")
    }
}

/// A stats file does not count its waves, but each wave ends once.
fn waves(report: &Report) -> f64 {
    let ends: f64 = report
        .executed()
        .filter(|it| it.is_end())
        .filter_map(|it| it.hits)
        .map(|it| it as f64)
        .sum();
    let first = report.executed().find_map(|it| it.hits).unwrap_or(1);
    ends.max(first as f64)
}

impl<'a> Comparison<'a> {
    /// Aligns the two listings.
    pub fn of(old: &'a Report, new: &'a Report) -> Self {
        let [olds, news] = [old, new].map(|report| report.listed().collect::<Vec<_>>());
        let [left, right] =
            [&olds, &news].map(|all| all.iter().map(|it| it.text.as_str()).collect::<Vec<_>>());
        let (by_text, by_opcode) = (align::by_text(&left, &right), align::by_opcode(&left, &right));
        let pairs = if by_opcode.len() < by_text.len() { by_opcode } else { by_text };

        let [old_waves, new_waves] = [old, new].map(waves);
        let cycles = |it: Option<&Instruction>| {
            it.filter(|it| !it.is_end()).map_or(0.0, |it| it.cost() as f64)
        };
        let mut comparison = Self { old, new, changes: Vec::new(), cycles_per_wave: [0.0; 2] };
        for pair in pairs {
            let (old, new) = (pair.left.map(|at| olds[at]), pair.right.map(|at| news[at]));
            if !old.into_iter().chain(new).any(|it| it.executed) {
                continue;
            }
            let (before, after) = (cycles(old) / old_waves, cycles(new) / new_waves);
            let both = comparison.latency(new).zip(comparison.latency(old));
            let delta = both.map(|(new, old)| difference(new, old));
            comparison.changes.push(Change { old, new, delta, cycles_per_wave: after - before });
            comparison.cycles_per_wave[0] += before;
            comparison.cycles_per_wave[1] += after;
        }
        comparison
    }

    /// An instruction's latency, by the statistic that both captures have.
    pub fn latency(&self, instruction: Option<&Instruction>) -> Option<u64> {
        if self.old.statistic == self.new.statistic {
            return instruction?.profiler;
        }
        instruction?.latency?.checked_div(instruction?.hits?)
    }

    /// How many more cycles a wave takes now, as a share of those that it took.
    pub fn slowdown(&self) -> Option<f64> {
        let [old, new] = self.cycles_per_wave;
        (old > 0.0).then(|| new / old - 1.0)
    }

    /// Those that change a wave's cycles, the largest change first.
    pub fn largest(&self) -> Vec<&Change<'a>> {
        let mut all: Vec<_> = self.changes.iter().filter(|it| it.cycles_per_wave != 0.0).collect();
        // The bits of numbers that are not negative sort as the numbers do.
        all.sort_by_key(|it| Reverse(it.cycles_per_wave.abs().to_bits()));
        all
    }

    /// Each way in which either capture is incomplete.
    pub fn partial(&self) -> Vec<String> {
        self.of_both(|report| &report.partial)
    }

    /// What else a reader should know.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.of_both(|report| &report.notes);
        if self.old.statistic != self.new.statistic {
            notes.push("only one capture has medians, so means are compared".to_owned());
        }
        if self.changes.iter().filter(|it| it.delta.is_some()).count() * 2 < self.changes.len() {
            notes.push(
                "most instructions ran in just one capture; is it the same kernel?".to_owned(),
            );
        }
        notes
    }

    /// Each reason why the new capture is not within `max_slowdown`, a share, of the old.
    pub fn failures(&self, max_slowdown: Option<f64>) -> Vec<String> {
        let Some(most) = max_slowdown else { return Vec::new() };
        let slower = self.slowdown().filter(|share| *share > most).map(|share| {
            format!("a wave takes {:.1}% more cycles, above {:.1}%", share * 100.0, most * 100.0)
        });
        let is_unsure = !self.partial().is_empty() || self.slowdown().is_none();
        let unsure =
            is_unsure.then(|| "a partial capture cannot show that a limit holds".to_owned());
        slower.into_iter().chain(unsure).collect()
    }

    fn of_both(&self, lines: fn(&Report) -> &Vec<String>) -> Vec<String> {
        let of_side = |(side, report)| {
            lines(report).iter().map(move |it| format!("the {side} capture: {it}"))
        };
        [("old", self.old), ("new", self.new)].into_iter().flat_map(of_side).collect()
    }
}
