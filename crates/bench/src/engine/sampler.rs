//! Decides what each iteration is for, and when there are enough. It sees only readings and a
//! [`Clock`], so it is tested without a GPU.

use std::time::Duration;

use rocspec_stats::Summary;

use super::{Method, Options};
use crate::results::Sample;
use crate::{Error, Result};

/// A first call may compile or load code, which waits for the GPU and so cannot be gated.
const UNGATED_WARMUPS: usize = 2;
/// How long a batch should take: the 2 us around a pair of events are then a thousandth of it.
const BATCH_US: f64 = 2000.0;
const LARGEST_BATCH: usize = 256;
/// A busy host can miss the gate once, but a body that synchronises misses it every time.
const MISSES_IN_A_ROW: usize = 2;
/// Warm-up ends when the medians of two windows in a row are within [`SETTLED`] of each other.
const WINDOW: Duration = Duration::from_millis(40);
const SETTLED: f64 = 0.005;
/// The fewest samples whose median has a 95% interval.
const FEWEST_SAMPLES: usize = 6;
/// A narrow interval is believed only from this many samples, taken over this long.
const CONVINCING: (usize, Duration) = (20, Duration::from_millis(100));
const MOST_SAMPLES: usize = 5000;
/// Asking the driver about throttling is slow, so an answer stands for this long.
const THROTTLE_PERIOD: Duration = Duration::from_millis(10);

/// The time of day, and the state of the device's clock.
pub(super) trait Clock {
    /// The time since the benchmark began.
    fn elapsed(&self) -> Duration;
    /// Whether the device holds its clock down now.
    fn is_throttled(&mut self) -> bool;
}

/// How the event sections of an iteration are to be timed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Step {
    pub gated: bool,
    pub batch: usize,
}

/// What the sections of an iteration read.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Reading {
    /// The sum, with each batch counted once.
    pub time_us: f64,
    /// The part of it that came from sections which can be repeated.
    pub repeatable_us: Option<f64>,
    /// Whether a gate opened by itself, which spoils the time.
    pub missed_gate: bool,
}

#[derive(Debug, PartialEq)]
enum Phase {
    Ungated { left: usize },
    Sizing,
    Settling { window: Vec<f64>, since: Duration, previous: Option<f64> },
    Measuring { since: Duration, next_look: usize },
    Done,
}

pub(super) struct Sampler<C> {
    clock: C,
    options: Options,
    phase: Phase,
    misses: usize,
    throttled: Option<(Duration, bool)>,
    pub step: Step,
    pub samples: Vec<Sample>,
    pub notes: Vec<String>,
}

impl<C: Clock> Sampler<C> {
    pub fn new(clock: C, options: Options) -> Result<Self> {
        let phase = match options.method {
            Method::Plain { iterations: 0, .. } => return Err(Error::NoIterations),
            Method::Plain { warmups: 0, .. } => Phase::measuring(Duration::ZERO),
            Method::Plain { warmups, .. } => Phase::Ungated { left: warmups },
            Method::Auto | Method::Gated => Phase::Ungated { left: UNGATED_WARMUPS },
        };
        let (step, samples, notes) = (Step { gated: false, batch: 1 }, Vec::new(), Vec::new());
        Ok(Self { clock, options, phase, misses: 0, throttled: None, step, samples, notes })
    }

    pub fn is_done(&self) -> bool {
        self.phase == Phase::Done
    }

    /// The number of the sample that is being taken; `None` in warm-up.
    pub fn current(&self) -> Option<usize> {
        matches!(self.phase, Phase::Measuring { .. }).then_some(self.samples.len())
    }

    pub fn record(&mut self, reading: Reading, modifier: impl FnOnce(f64) -> f64) -> Result {
        if reading.missed_gate {
            self.miss_gate();
            return Ok(());
        }
        self.misses = 0;
        match &mut self.phase {
            Phase::Ungated { left: left @ 2.. } => *left -= 1,
            Phase::Ungated { .. } if matches!(self.options.method, Method::Plain { .. }) => {
                self.phase = Phase::measuring(self.clock.elapsed());
            }
            Phase::Ungated { .. } => (self.phase, self.step.gated) = (Phase::Sizing, true),
            Phase::Sizing => {
                let may_batch = self.options.batches && !self.options.cold;
                if let Some(time_us) = reading.repeatable_us.filter(|_| may_batch) {
                    let fitting = ((BATCH_US / time_us) as usize).clamp(1, LARGEST_BATCH);
                    self.step.batch = fitting.next_power_of_two();
                }
                self.warm_up_again();
            }
            Phase::Settling { .. } => self.settle(reading.time_us),
            Phase::Measuring { .. } => {
                let (measured, modified) = (reading.time_us, modifier(reading.time_us));
                if !(modified.is_finite() && modified >= 0.0) {
                    return Err(Error::NotATime { measured, modified });
                }
                let throttled = self.is_throttled();
                self.samples.push(Sample { time_us: modified, throttled });
                if self.has_enough() {
                    self.phase = Phase::Done;
                }
            }
            Phase::Done => {}
        }
        Ok(())
    }

    /// Forgets the samples, since those of two methods must not be mixed.
    pub fn warm_up_again(&mut self) {
        self.samples.clear();
        let since = self.clock.elapsed();
        self.phase = Phase::Settling { window: Vec::new(), since, previous: None };
    }

    fn miss_gate(&mut self) {
        self.misses += 1;
        if self.misses < MISSES_IN_A_ROW {
            return;
        }
        self.misses = 0;
        // A single pass got through, so it is the batch that fills the driver's queue.
        if self.step.batch > 1 {
            self.step.batch = (self.step.batch / 4).max(1);
        } else {
            self.step.gated = false;
            self.notes.push(
                "a timed section waits for the GPU, so it cannot be queued behind a gate; \
                 it was timed with plain events, which include the host's delays"
                    .into(),
            );
        }
        self.warm_up_again();
    }

    fn settle(&mut self, time_us: f64) {
        let Phase::Settling { window, since, previous } = &mut self.phase else { return };
        let now = self.clock.elapsed();
        window.push(time_us);
        if now - *since < WINDOW {
            return;
        }
        let median = Summary::of(window.drain(..)).map_or(time_us, |window| window.median());
        if previous.is_some_and(|previous| (median - previous).abs() <= SETTLED * previous) {
            self.phase = Phase::measuring(now);
        } else if previous.is_some() && now >= self.options.time_limit / 2 {
            self.notes.push("the times had not settled when the warm-up had to end".into());
            self.phase = Phase::measuring(now);
        } else {
            (*since, *previous) = (now, Some(median));
        }
    }

    fn is_throttled(&mut self) -> bool {
        let now = self.clock.elapsed();
        match self.throttled {
            Some((asked, answer)) if now - asked < THROTTLE_PERIOD => answer,
            _ => self.throttled.insert((now, self.clock.is_throttled())).1,
        }
    }

    fn has_enough(&mut self) -> bool {
        let count = self.samples.len();
        if let Method::Plain { iterations, .. } = self.options.method {
            return count == iterations;
        }
        let Phase::Measuring { since, next_look } = &mut self.phase else { return false };
        let now = self.clock.elapsed();
        let must_stop =
            count >= MOST_SAMPLES || (now >= self.options.time_limit && count >= FEWEST_SAMPLES);
        if !must_stop && (count < *next_look || now - *since < CONVINCING.1) {
            return false;
        }
        // Looking seldom spares the sorting, and gives chance fewer tries at a narrow interval.
        *next_look = count + count / 4;
        let summary = Summary::of(self.samples.iter().map(|sample| sample.time_us));
        let uncertainty = summary.and_then(|it| it.median_uncertainty()).unwrap_or(f64::INFINITY);
        let is_precise = uncertainty <= self.options.precision;
        if must_stop && !is_precise {
            let percent = uncertainty * 100.0;
            self.notes
                .push(format!("stopped at its limit, with the median known to {percent:.1}%"));
        }
        must_stop || is_precise
    }
}

impl Phase {
    fn measuring(since: Duration) -> Self {
        Self::Measuring { since, next_look: CONVINCING.0 }
    }
}

#[cfg(test)]
#[path = "sampler_tests.rs"]
mod tests;
