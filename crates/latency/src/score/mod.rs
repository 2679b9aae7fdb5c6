//! How good a model is: its predictions against the medians of captures.

mod baseline;

use std::collections::BTreeMap;

pub use self::baseline::Family;
use crate::prediction::Prediction;
use crate::text::{Class, Instruction};

/// A range of at most this many cycles is narrow.
pub const NARROW: u64 = 16;

/// Counts of executed instructions. Each counts once, however often it ran.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Score {
    /// All of them.
    pub instructions: u64,
    /// Those whose median is the best value.
    pub exact: u64,
    /// Those whose median is not the family's constant.
    pub unusual: u64,
    /// Those that are both.
    pub unusual_exact: u64,
    /// Those whose median lies in the range.
    pub inside: u64,
    /// Those whose range is one value.
    pub single: u64,
    /// Those whose range is at most [`NARROW`] wide.
    pub narrow: u64,
    /// The sum of the distances between median and best value.
    pub error: u64,
    /// The sum of the medians.
    pub cycles: u64,
}

impl Score {
    /// An instruction without a prediction is a miss by all its cycles.
    fn add(&mut self, family: Family, median: u64, prediction: Option<Prediction>) {
        let unusual = median != family.constant();
        self.instructions += 1;
        self.unusual += u64::from(unusual);
        self.cycles += median;
        self.error += median.abs_diff(prediction.map_or(0, |prediction| prediction.best));
        let Some(Prediction { best, min, max, .. }) = prediction else { return };
        self.exact += u64::from(best == median);
        self.unusual_exact += u64::from(unusual && best == median);
        self.inside += u64::from((min..=max).contains(&median));
        self.single += u64::from(min == max);
        self.narrow += u64::from(max.saturating_sub(min) <= NARROW);
    }
}

/// A model's score beside those of two predictors that simulate nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Scores {
    /// The model's.
    pub model: Score,
    /// That of [`Family::rule`].
    pub rules: Score,
    /// That of [`Family::constant`].
    pub constant: Score,
}

/// Scores, pooled over kernels.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Scoreboard {
    /// Of all instructions.
    pub total: Scores,
    /// Of each class.
    pub by_class: BTreeMap<Class, Scores>,
    /// Of each kernel.
    pub by_kernel: BTreeMap<String, Scores>,
}

impl Scoreboard {
    /// Counts one executed instruction of `kernel`.
    pub fn add(
        &mut self,
        family: Family,
        kernel: &str,
        text: &str,
        median: u64,
        prediction: Option<Prediction>,
    ) {
        let instruction = Instruction::parse(text);
        let exactly = |best| {
            let cause = crate::prediction::Cause::Issue;
            Some(Prediction { best, min: best, max: best, cause, risk: cause })
        };
        for scores in [
            &mut self.total,
            self.by_class.entry(instruction.class).or_default(),
            self.by_kernel.entry(kernel.to_owned()).or_default(),
        ] {
            scores.model.add(family, median, prediction);
            scores.rules.add(family, median, exactly(family.rule(&instruction)));
            scores.constant.add(family, median, exactly(family.constant()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prediction::Cause;

    #[test]
    fn hits_misses_and_missing_predictions_are_counted_apart() {
        let range = |min, best, max| {
            Some(Prediction { best, min, max, cause: Cause::Issue, risk: Cause::Issue })
        };
        let mut board = Scoreboard::default();
        for (text, median, prediction) in [
            ("v_mov_b32 v0, v1", 4, range(4, 4, 4)),
            ("s_nop 2", 12, range(12, 12, 28)),
            ("s_waitcnt vmcnt(0)", 500, range(4, 400, 900)),
            ("s_waitcnt vmcnt(0)", 1000, range(4, 400, 900)),
            ("v_mov_b32 v0, v1", 4, None),
        ] {
            board.add(Family::Cdna, "made up", text, median, prediction);
        }
        let model = Score {
            instructions: 5,
            exact: 2,
            unusual: 3,
            unusual_exact: 1,
            inside: 3,
            single: 1,
            narrow: 2,
            error: 704,
            cycles: 1520,
        };
        assert_eq!(board.total.model, model);
        assert_eq!((board.total.rules.exact, board.total.constant.exact), (3, 2));
        assert_eq!(board.by_class[&Class::Wait].model.error, 700);
    }
}
