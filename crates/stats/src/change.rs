//! Whether a time has changed: by more than chance explains, and by enough to matter.

use std::fmt;

use crate::summary::Z_95;
use crate::{Interval, Summary};

/// What one run says of a time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The time, in any unit.
    pub value: f64,
    /// Half the width of its 95% interval, as a fraction of it. `None` for too few samples.
    pub uncertainty: Option<f64>,
}

impl Estimate {
    /// The median of some samples.
    pub fn of_median(samples: &Summary) -> Self {
        Self { value: samples.median(), uncertainty: samples.median_uncertainty() }
    }

    /// A mean of `count` samples that are gone, whose deviation was `noise` times the mean.
    pub fn of_mean(mean: f64, noise: f64, count: u64) -> Self {
        // As many as a median needs: with fewer, the noise itself is hardly known.
        let uncertainty = (count >= 6).then(|| Z_95 * noise / (count as f64).sqrt());
        Self { value: mean, uncertainty }
    }
}

/// What counts as a change. Both are fractions of the time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Thresholds {
    /// The smallest change that matters.
    pub matters: f64,
    /// How far two runs of the same code may differ, however many samples each has. The samples
    /// of one run share their addresses, clocks and temperature, so they cannot show this.
    pub between_runs: f64,
}

impl Default for Thresholds {
    /// Half of the 3% that must be found, so that neither kind of error is favoured.
    fn default() -> Self {
        Self { matters: 0.015, between_runs: 0.01 }
    }
}

/// What a comparison concludes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// No change that matters was seen, and one of twice that size is ruled out.
    Same,
    /// The time fell, significantly and by enough to matter.
    Faster,
    /// The time rose, significantly and by enough to matter.
    Slower,
    /// The samples are too few or too noisy to tell.
    Unsure,
}

impl Verdict {
    /// How many there are of each, as in `3 same, 0 faster, 1 slower, 0 unsure`.
    pub fn tally(count: impl Fn(Self) -> usize) -> String {
        let all = [Self::Same, Self::Faster, Self::Slower, Self::Unsure];
        all.map(|verdict| format!("{} {verdict}", count(verdict))).join(", ")
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Same => "same",
            Self::Faster => "faster",
            Self::Slower => "slower",
            Self::Unsure => "unsure",
        })
    }
}

/// How a time differs from an earlier one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    /// The new time over the old, less 1. `None` unless both are above zero.
    pub fraction: Option<f64>,
    /// Where the true change lies, given both runs' samples and the spread between runs.
    pub interval: Option<Interval>,
    /// The conclusion.
    pub verdict: Verdict,
}

impl Change {
    /// Compares `new` with `old`.
    pub fn between(old: Estimate, new: Estimate, thresholds: Thresholds) -> Self {
        // In logarithms, so that swapping the runs swaps faster and slower and nothing else.
        let shift = (new.value / old.value).ln();
        let shift = (old.value > 0.0 && shift.is_finite()).then_some(shift);
        let fraction = shift.map(f64::exp_m1);
        let (Some(shift), Some(old), Some(new)) = (shift, old.uncertainty, new.uncertainty) else {
            return Self { fraction, interval: None, verdict: Verdict::Unsure };
        };
        let margin = old.hypot(new).hypot(thresholds.between_runs);
        let (size, matters) = (shift.abs(), thresholds.matters.ln_1p());
        let verdict = if size > margin && size >= matters {
            if shift > 0.0 { Verdict::Slower } else { Verdict::Faster }
        } else if size < matters && size + margin < 2.0 * matters {
            Verdict::Same
        } else {
            Verdict::Unsure
        };
        let interval = Interval { low: (shift - margin).exp_m1(), high: (shift + margin).exp_m1() };
        Self { fraction, interval: Some(interval), verdict }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::*;
    use super::*;

    fn change(old: f64, new: f64, uncertainty: Option<f64>) -> Change {
        let [old, new] = [old, new].map(|value| Estimate { value, uncertainty });
        Change::between(old, new, Thresholds::default())
    }

    #[test]
    fn a_change_must_be_significant_and_large_enough() {
        for (new, uncertainty, forward, backward) in [
            (100.0, 0.0, Same, Same),
            (101.4, 0.0, Same, Same),
            (101.6, 0.0, Slower, Faster),
            (103.0, 0.015, Slower, Faster),
            (103.0, 0.025, Unsure, Unsure),
            (100.0, 0.025, Unsure, Unsure),
            (200.0, 0.2, Slower, Faster),
        ] {
            assert_eq!(change(100.0, new, Some(uncertainty)).verdict, forward, "{new}");
            assert_eq!(change(new, 100.0, Some(uncertainty)).verdict, backward, "{new}");
        }
    }

    #[test]
    fn uncertainties_add_as_squares() {
        // 2, 2 and 1 percent make 3, and e to the 0.03 is 1.0304545.
        let interval = change(5.0, 5.0, Some(0.02)).interval.expect("both are known");
        assert!((interval.high - 0.030_454_5).abs() < 1e-7, "{interval:?}");
        assert!((interval.low + 0.029_554_5).abs() < 1e-7, "{interval:?}");
    }

    #[test]
    fn too_few_samples_and_times_of_zero_decide_nothing() {
        assert_eq!(change(1.0, 9.0, None).verdict, Unsure);
        for (old, new) in [(0.0, 1.0), (1.0, 0.0), (0.0, 0.0), (-1.0, -2.0)] {
            let change = change(old, new, Some(0.0));
            assert_eq!((change.fraction, change.verdict), (None, Unsure));
        }
    }

    #[test]
    fn a_mean_is_surer_by_the_root_of_its_count() {
        let uncertainty = Estimate::of_mean(7.0, 0.1, 100).uncertainty.expect("there are enough");
        assert!((uncertainty - 0.0196).abs() < 1e-6);
        assert_eq!(Estimate::of_mean(7.0, 0.1, 5).uncertainty, None);
    }
}
