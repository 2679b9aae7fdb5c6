//! Where samples lie and how far they spread.

/// The two-sided 95% point of the normal distribution.
pub(crate) const Z_95: f64 = 1.959_963_984_540_054;

/// A range of values, with both ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// One or more samples, sorted.
#[derive(Debug, Clone, PartialEq)]
pub struct Summary {
    sorted: Vec<f64>,
}

impl Summary {
    /// `None` if there is no sample, or one is not a finite number.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sorted: Vec<f64> = samples.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let is_usable = !sorted.is_empty() && sorted.iter().all(|sample| sample.is_finite());
        is_usable.then_some(Self { sorted })
    }

    /// How many samples there are.
    pub fn count(&self) -> usize {
        self.sorted.len()
    }

    /// The smallest sample.
    pub fn min(&self) -> f64 {
        self.sorted[0]
    }

    /// The largest sample.
    pub fn max(&self) -> f64 {
        self.sorted[self.count() - 1]
    }

    /// The arithmetic mean.
    pub fn mean(&self) -> f64 {
        self.sorted.iter().sum::<f64>() / self.count() as f64
    }

    /// The population's standard deviation, which divides by the count, as hip-tests does.
    pub fn deviation(&self) -> f64 {
        let mean = self.mean();
        let squares: f64 = self.sorted.iter().map(|sample| (sample - mean).powi(2)).sum();
        (squares / self.count() as f64).sqrt()
    }

    /// The deviation as a fraction of the mean; 0 if the mean is.
    pub fn noise(&self) -> f64 {
        let mean = self.mean();
        if mean == 0.0 { 0.0 } else { self.deviation() / mean.abs() }
    }

    /// The value that `percent` (0 to 100) of the samples lie below, interpolated linearly.
    pub fn percentile(&self, percent: f64) -> f64 {
        let rank = percent.clamp(0.0, 100.0) / 100.0 * (self.count() - 1) as f64;
        let (below, above) = (self.sorted[rank as usize], self.sorted[rank.ceil() as usize]);
        below + (above - below) * rank.fract()
    }

    /// The middle sample, or the mean of the middle two.
    pub fn median(&self) -> f64 {
        self.percentile(50.0)
    }

    /// Two samples that hold the true median between them at least 95% of the time, whatever the
    /// distribution. `None` for fewer than six samples, where no pair does.
    pub fn median_interval(&self) -> Option<Interval> {
        let outside = excluded_on_each_side(self.count())?;
        Some(Interval { low: self.sorted[outside], high: self.sorted[self.count() - 1 - outside] })
    }

    /// Half the width of [`Self::median_interval`], as a fraction of the median.
    pub fn median_uncertainty(&self) -> Option<f64> {
        let Interval { low, high } = self.median_interval()?;
        Some(if high == low { 0.0 } else { (high - low) / 2.0 / self.median().abs() })
    }
}

/// The middle by `key` of values that each occurred some number of times; of two in the middle, the
/// lower. Unlike [`Summary::median`], it is always a value that occurred. It sorts `counted`.
pub fn lower_median<T, Key: Ord>(counted: &mut [(T, u64)], key: impl Fn(&T) -> Key) -> Option<&T> {
    counted.sort_by_key(|(value, _)| key(value));
    let half = counted.iter().map(|(_, count)| count).sum::<u64>().div_ceil(2);
    let mut passed = 0;
    counted.iter().find_map(|(value, count)| {
        passed += count;
        (passed >= half).then_some(value)
    })
}

/// The largest `k` for which at most `k` heads in `count` tosses has a chance of at most 2.5%.
fn excluded_on_each_side(count: usize) -> Option<usize> {
    // The terms are kept as logarithms, since the first is too small for an f64 past 1074 tosses.
    let mut log_term = -(count as f64) * std::f64::consts::LN_2;
    let mut tail = 0.0;
    let too_likely = (0..count).find(|&heads| {
        tail += log_term.exp();
        log_term += ((count - heads) as f64 / (heads + 1) as f64).ln();
        tail > 0.025
    });
    too_likely?.checked_sub(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(samples: impl IntoIterator<Item = f64>) -> Summary {
        Summary::of(samples).expect("there are samples")
    }

    #[test]
    fn figures_match_those_worked_out_by_hand() {
        // The squares about the mean, 5, are 16, 9, 4, 1, 1, 1, 0 and 0: 32 in all.
        let summary = summary([9.0, 2.0, 7.0, 4.0, 4.0, 4.0, 5.0, 5.0]);
        assert_eq!([summary.min(), summary.median(), summary.max()], [2.0, 4.5, 9.0]);
        assert_eq!([summary.mean(), summary.deviation(), summary.noise()], [5.0, 2.0, 0.4]);
        assert_eq!([0.0, 25.0, 75.0, 100.0].map(|at| summary.percentile(at)), [2.0, 4.0, 5.5, 9.0]);
        assert_eq!(summary.median_uncertainty(), Some(3.5 / 4.5));
    }

    #[test]
    fn the_interval_of_the_median_takes_the_ranks_of_the_sign_test() {
        // From sums of binomial coefficients in exact integers.
        for (count, low, high) in [
            (6, 1, 6),
            (9, 2, 8),
            (10, 2, 9),
            (20, 6, 15),
            (100, 40, 61),
            (1000, 469, 532),
            (5000, 2431, 2570),
        ] {
            let interval = summary((1..=count).map(f64::from)).median_interval();
            assert_eq!(interval, Some(Interval { low: low.into(), high: high.into() }), "{count}");
        }
        for count in 1..=5 {
            assert_eq!(summary((1..=count).map(f64::from)).median_interval(), None);
        }
    }

    #[test]
    fn nothing_and_what_is_no_number_have_no_summary() {
        assert_eq!(Summary::of([]), None);
        assert_eq!(Summary::of([1.0, f64::NAN]), None);
        assert_eq!(Summary::of([f64::INFINITY]), None);
    }

    #[test]
    fn the_lower_median_weighs_each_value_by_its_count() {
        let median = |counted: &mut [(u8, u64)]| lower_median(counted, |value| *value).copied();
        assert_eq!(median(&mut [(9, 2), (1, 1), (4, 1)]), Some(4));
        assert_eq!(median(&mut [(9, 3), (1, 1), (4, 1)]), Some(9));
        assert_eq!(median(&mut []), None);
    }

    #[test]
    fn zeros_have_no_noise() {
        let zeros = summary([0.0; 6]);
        assert_eq!((zeros.noise(), zeros.median_uncertainty()), (0.0, Some(0.0)));
    }
}
