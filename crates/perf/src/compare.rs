//! Two runs, problem by problem: has the best time changed?

use std::collections::VecDeque;

use rocspec_stats::{Change, Estimate, Summary, Thresholds, Verdict};
use rustc_hash::FxHashMap;

use crate::problem::Problem;
use crate::verdict::{Ranking, Report};

/// Why two runs cannot be compared.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One used the software GPU.
    #[error("a run on the software GPU has no times, so it cannot be compared")]
    Simulated,
    /// They solve different problems. The first of each is named.
    #[error("they have no problem in common: the first begins with {0:?}, the second with {1:?}")]
    NothingShared(String, String),
}

/// One problem, before and after.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'a> {
    /// In the earlier run.
    pub old: Ranking<'a>,
    /// In the later run.
    pub new: Ranking<'a>,
    /// The change of the winner's time, with the verdict.
    pub change: Change,
    /// How many solutions both runs timed.
    pub shared: usize,
    /// The median change of those solutions, if they are enough to judge.
    pub shared_change: Option<Change>,
}

impl<'a> Pair<'a> {
    fn of(old: Ranking<'a>, new: Ranking<'a>, noise: f64) -> Self {
        let before: FxHashMap<_, _> = old.times().collect();
        let ratios = new.times().filter_map(|(name, time)| Some(time / before.get(name)?));
        let ratios = Summary::of(ratios);
        let unchanged = Estimate { value: 1.0, uncertainty: Some(0.0) };
        let shared_change = (ratios.as_ref().map(Estimate::of_median))
            .filter(|median| median.uncertainty.is_some())
            .map(|median| Change::between(unchanged, median, Thresholds::default()));
        let best = |side: Ranking<'_>| side.winning_trial()?.estimate();
        let change = match (best(old), best(new)) {
            (Some(old), Some(new)) if old.uncertainty.and(new.uncertainty).is_some() => {
                Change::between(old, new, Thresholds::default())
            }
            (Some(old), Some(new)) => between_means(old.value, new.value, noise, shared_change),
            _ => Change { fraction: None, interval: None, verdict: Verdict::Unsure },
        };
        Self { old, new, change, shared: ratios.map_or(0, |it| it.count()), shared_change }
    }

    /// Whether the problem had a winner, and now has only failed or impossible results.
    pub fn is_lost(&self) -> bool {
        self.old.winning_trial().is_some() && self.new.is_unsolved()
    }

    /// What a reader needs to understand the verdict.
    pub fn remark(&self) -> Option<&'static str> {
        match (self.old.winning_trial(), self.new.winning_trial()) {
            (_, None) => Some("the new run has no winner"),
            (None, _) => Some("the old run has no winner"),
            (Some(old), Some(new)) => {
                (old.solution.name != new.solution.name).then_some("another winner")
            }
        }
    }
}

/// A lone mean says nothing of its own spread, so `noise` stands in for it. A smaller change counts
/// only if the solutions of both runs, which are many samples of the shift, confirm it.
fn between_means(old: f64, new: f64, noise: f64, shared: Option<Change>) -> Change {
    let exact = |value| Estimate { value, uncertainty: Some(0.0) };
    let judged = |between_runs| {
        Change::between(exact(old), exact(new), Thresholds { between_runs, ..Default::default() })
    };
    let alone = judged(noise.ln_1p());
    match judged(0.0).verdict {
        Verdict::Same => Change { verdict: Verdict::Same, ..alone },
        verdict if shared.is_some_and(|it| it.verdict == verdict) => match alone.verdict {
            Verdict::Unsure => Change { verdict, interval: None, ..alone },
            _ => alone,
        },
        _ => alone,
    }
}

/// The verdicts on two runs.
#[derive(Debug, Clone)]
pub struct Comparison<'a> {
    /// The earlier run.
    pub old: &'a Report,
    /// The later run.
    pub new: &'a Report,
    /// The change, as a fraction, that chance explains between two lone means.
    pub noise: f64,
    /// The problems that both have, in the order of the later.
    pub pairs: Vec<Pair<'a>>,
    /// The problems that only the earlier has.
    pub only_old: Vec<String>,
    /// The problems that only the later has.
    pub only_new: Vec<String>,
}

impl<'a> Comparison<'a> {
    /// Pairs the problems of two runs. Those that occur several times are paired in order.
    pub fn of(old: &'a Report, new: &'a Report, noise: f64) -> Result<Self, Error> {
        if old.run.simulated || new.run.simulated {
            return Err(Error::Simulated);
        }
        let mut unpaired: Vec<_> = old.problems().map(Some).collect();
        let mut partners: Vec<_> = new.problems().map(|problem| (None, problem)).collect();
        pair_by(&mut unpaired, &mut partners, |it| Some(it.name()));
        // Logs of different programs say different amounts about one problem.
        pair_by(&mut unpaired, &mut partners, |it| match &it.trials.problem {
            Problem::Gemm(gemm) => Some([gemm.m, gemm.n, gemm.batch, gemm.k]),
            Problem::Other(_) => None,
        });
        let only_old: Vec<_> = unpaired.into_iter().flatten().map(Ranking::name).collect();
        let (mut pairs, mut only_new) = (Vec::new(), Vec::new());
        for (before, after) in partners {
            match before {
                Some(before) => pairs.push(Pair::of(before, after, noise)),
                None => only_new.push(after.name()),
            }
        }
        if pairs.is_empty() {
            let first = |names: Vec<String>| names.into_iter().next().unwrap_or_default();
            return Err(Error::NothingShared(first(only_old), first(only_new)));
        }
        Ok(Self { old, new, noise, pairs, only_old, only_new })
    }

    /// How many problems got `verdict`.
    pub fn count(&self, verdict: Verdict) -> usize {
        self.pairs.iter().filter(|pair| pair.change.verdict == verdict).count()
    }

    /// Whether no problem is slower, and none has lost its winner.
    pub fn holds(&self) -> bool {
        self.count(Verdict::Slower) == 0 && !self.pairs.iter().any(Pair::is_lost)
    }
}

/// Moves each of `unpaired` to the first free place in `partners` that has its key.
fn pair_by<'a, Key: std::hash::Hash + Eq>(
    unpaired: &mut [Option<Ranking<'a>>],
    partners: &mut [(Option<Ranking<'a>>, Ranking<'a>)],
    key: impl Fn(Ranking<'a>) -> Option<Key>,
) {
    let mut waiting = FxHashMap::<Key, VecDeque<&mut Option<Ranking<'a>>>>::default();
    for slot in unpaired {
        if let Some(key) = slot.and_then(&key) {
            waiting.entry(key).or_default().push_back(slot);
        }
    }
    for (partner, new) in partners.iter_mut().filter(|(partner, _)| partner.is_none()) {
        let Some(queue) = key(*new).and_then(|key| waiting.get_mut(&key)) else { continue };
        let fits = |old: Ranking<'_>| may_be_one(&old.trials.problem, &new.trials.problem);
        let at = queue.iter().position(|slot| slot.is_some_and(fits));
        *partner = at.and_then(|at| queue.remove(at)?.take());
    }
}

/// Whether nothing that both runs say of two problems of one size tells them apart.
fn may_be_one(old: &Problem, new: &Problem) -> bool {
    fn agree<T: PartialEq>(old: &Option<T>, new: &Option<T>) -> bool {
        old.is_none() || new.is_none() || old == new
    }
    let (Problem::Gemm(old), Problem::Gemm(new)) = (old, new) else { return true };
    agree(&old.types, &new.types)
        && agree(&old.transposes, &new.transposes)
        && old.variant == new.variant
}
