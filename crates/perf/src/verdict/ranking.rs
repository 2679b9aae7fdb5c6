//! The results of one problem, and their order.

use std::collections::BTreeMap;

use super::entry::{self, Entry, Flag};
use super::{Report, names};
use crate::device::Peak;
use crate::model::computed_in;
use crate::run::{Trial, Trials, Validation};

/// What is kept of judging a problem.
#[derive(Debug, Clone)]
pub(super) struct Standing {
    /// Whether each trial may win, and if so its time.
    times: Vec<Option<f64>>,
    winner: Option<usize>,
    aliases: BTreeMap<usize, String>,
    counts: Counts,
}

/// How many of a problem's results are of each kind.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    /// Those that gave a wrong result, or could not run.
    pub failed: usize,
    /// Those that were not run.
    pub skipped: usize,
    /// Those whose speed cannot be.
    pub impossible: usize,
    /// Those whose reported speed does not follow from their time.
    pub disagreeing: usize,
}

impl Standing {
    pub(super) fn of(report: &Report, Trials { problem, trials, .. }: &Trials) -> Self {
        let mut counts = Counts::default();
        let time = |trial: &Trial| {
            match (&trial.validation, entry::flag(report, problem, trial)) {
                (Validation::Skipped, _) => counts.skipped += 1,
                (Validation::Failed(_), _) => counts.failed += 1,
                (_, Some(flag)) if flag.is_impossible() => counts.impossible += 1,
                (_, flag) => {
                    counts.disagreeing += usize::from(flag == Some(Flag::SpeedDisagrees));
                    return trial.time_us.filter(|_| !report.run.simulated);
                }
            }
            None
        };
        let times: Vec<_> = trials.iter().map(time).collect();
        // Of equal times the first wins, as in Tensile.
        let winner = contenders(&times).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at);
        Self { times, winner, aliases: names::aliases(trials), counts }
    }
}

fn contenders(times: &[Option<f64>]) -> impl Iterator<Item = (usize, f64)> {
    times.iter().enumerate().filter_map(|(at, time)| Some((at, (*time)?)))
}

/// A problem of a [`Report`].
#[derive(Debug, Clone, Copy)]
pub struct Ranking<'a> {
    pub(super) report: &'a Report,
    /// The problem and its trials, as the run gave them.
    pub trials: &'a Trials,
    pub(super) standing: &'a Standing,
}

impl<'a> Ranking<'a> {
    /// Its sizes and types, as text.
    pub fn name(self) -> String {
        names::of_problem(&self.trials.problem)
    }

    /// Its number in the run.
    pub fn index(self) -> usize {
        self.trials.index
    }

    /// All its results, in the run's order.
    pub fn results(self) -> impl ExactSizeIterator<Item = Entry<'a>> {
        (0..self.trials.trials.len()).map(move |at| self.result(at))
    }

    /// The fastest result that is neither failed nor impossible.
    pub fn winner(self) -> Option<Entry<'a>> {
        self.standing.winner.map(|at| self.result(at))
    }

    /// The trial of [`Self::winner`].
    pub fn winning_trial(self) -> Option<&'a Trial> {
        self.standing.winner.map(|at| &self.trials.trials[at])
    }

    /// How many results are within noise of the winner, which is one of them.
    pub fn within_noise(self) -> usize {
        (0..self.standing.times.len()).filter(|&at| self.is_within_noise(at)).count()
    }

    /// Whether results were tried, and all were failed or impossible.
    pub fn is_unsolved(self) -> bool {
        let Counts { failed, skipped, impossible, .. } = self.counts();
        failed + impossible > 0 && failed + impossible + skipped == self.trials.trials.len()
    }

    /// Whether it ran on the software GPU.
    pub fn is_simulated(self) -> bool {
        self.report.run.simulated
    }

    /// Whether each failed result matters. In a sweep they are the user's own kernels, while a
    /// tuner's log has them by the hundred.
    pub(crate) fn shows_all_failures(self) -> bool {
        self.is_simulated() || self.report.run.origin == crate::sweep::ORIGIN
    }

    /// The device's peak for its type, if that is certain.
    pub fn peak(self) -> Option<Peak<'a>> {
        self.report.device.as_ref()?.peak(computed_in(&self.trials.problem)?)
    }

    /// How many results are failed, skipped or flagged.
    pub fn counts(self) -> Counts {
        self.standing.counts
    }

    /// The results that may win, each as its solution and time.
    pub fn times(self) -> impl Iterator<Item = (&'a str, f64)> {
        contenders(&self.standing.times).map(move |(at, time)| (self.solution(at), time))
    }

    /// The fastest `count` of the results that may win, the winner first.
    pub fn fastest(self, count: usize) -> impl Iterator<Item = Entry<'a>> {
        let order = |a: &(usize, f64), b: &(usize, f64)| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0));
        let mut all: Vec<_> = contenders(&self.standing.times).collect();
        if count < all.len() {
            all.select_nth_unstable_by(count, order);
            all.truncate(count);
        }
        all.sort_unstable_by(order);
        all.into_iter().map(move |(at, _)| self.result(at))
    }

    /// The results that cannot win, in the run's order.
    pub fn others(self) -> impl Iterator<Item = Entry<'a>> {
        let times = self.standing.times.iter().enumerate();
        times.filter(|(_, time)| time.is_none()).map(move |(at, _)| self.result(at))
    }

    fn solution(self, at: usize) -> &'a str {
        self.standing.aliases.get(&at).unwrap_or(&self.trials.trials[at].solution.name)
    }

    fn result(self, at: usize) -> Entry<'a> {
        Entry {
            solution: self.solution(at),
            winner: self.standing.winner == Some(at),
            within_noise: self.is_within_noise(at),
            ..Entry::of(self.report, &self.trials.problem, &self.trials.trials[at])
        }
    }

    fn is_within_noise(self, at: usize) -> bool {
        let Standing { times, winner: Some(winner), .. } = self.standing else { return false };
        let (Some(time), Some(best)) = (times[at], times[*winner]) else { return false };
        let spread = |at: usize| self.trials.trials[at].uncertainty.unwrap_or(0.0).powi(2);
        let margin = (self.report.tie.powi(2) + spread(at) + spread(*winner)).sqrt();
        time <= best * (1.0 + margin)
    }
}
