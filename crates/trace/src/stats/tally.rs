//! The running statistics of a set of durations.

/// Counts durations, in nanoseconds. The sums are exact, so the order of adding does not matter.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many there are.
    pub calls: u64,
    /// Their sum.
    pub total: u64,
    /// The sum of their squares.
    pub squares: u128,
    /// The shortest, or 0 if there is none.
    pub min: u64,
    /// The longest.
    pub max: u64,
}

impl Tally {
    /// Counts one more.
    pub fn add(&mut self, duration: u64) {
        let squares = u128::from(duration).pow(2);
        self.merge(&Self { calls: 1, total: duration, squares, min: duration, max: duration });
    }

    /// Counts all that `other` counted.
    pub fn merge(&mut self, other: &Self) {
        if other.calls > 0 {
            self.min = if self.calls == 0 { other.min } else { self.min.min(other.min) };
        }
        self.max = self.max.max(other.max);
        self.calls += other.calls;
        self.total = self.total.saturating_add(other.total);
        self.squares = self.squares.saturating_add(other.squares);
    }

    /// The average, or 0 if there is none.
    pub fn mean(&self) -> f64 {
        self.total as f64 / self.calls.max(1) as f64
    }

    /// The sample variance, or 0 for fewer than two.
    pub fn variance(&self) -> f64 {
        if self.calls < 2 {
            return 0.0;
        }
        // In whole numbers, as long durations that differ little would cancel out in floats.
        let (square, calls) = (u128::from(self.total).pow(2), u128::from(self.calls));
        let whole = self.squares.saturating_sub(square / calls) as f64;
        (whole - (square % calls) as f64 / calls as f64).max(0.0) / (calls - 1) as f64
    }

    /// The sample standard deviation.
    pub fn deviation(&self) -> f64 {
        self.variance().sqrt()
    }

    /// Its total as a percentage of that of `whole`, or 0 if that took no time.
    pub fn percent_of(&self, whole: &Self) -> f64 {
        100.0 * self.total as f64 / whole.total.max(1) as f64
    }
}

impl<'a> FromIterator<&'a Tally> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Tally>>(parts: I) -> Self {
        let mut sum = Self::default();
        parts.into_iter().for_each(|part| sum.merge(part));
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_durations_that_differ_little_keep_their_deviation() {
        let mut tally = Tally::default();
        [2, 1, 3].into_iter().for_each(|extra| tally.add(3_600_000_000_000 + extra));
        assert_eq!((tally.calls, tally.min % 10, tally.max % 10), (3, 1, 3));
        assert_eq!((tally.mean(), tally.deviation()), (3_600_000_000_002.0, 1.0));
    }
}
