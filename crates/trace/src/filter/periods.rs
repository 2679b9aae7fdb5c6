//! The stretches of a process's life that are collected.

use crate::stats::Unit;

/// A wait and then a stretch of collecting, some number of times. Each period follows the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Period {
    delay: u64,
    duration: u64,
    /// 0 for ever.
    repeat: u64,
}

impl Period {
    /// Reads `DELAY:TIME:REPEAT`, whose times may have a fraction.
    pub fn parse(text: &str, unit: Unit) -> Result<Self, String> {
        let time = |text: &str| {
            let time = text.parse::<f64>().ok().filter(|time| time.is_finite() && *time >= 0.0)?;
            Some((time * unit.nanoseconds as f64).round() as u64)
        };
        let period = || {
            let [delay, duration, repeat] = *Vec::from_iter(text.split(':')) else { return None };
            let duration = time(duration).filter(|&duration| duration > 0)?;
            Some(Self { delay: time(delay)?, duration, repeat: repeat.parse().ok()? })
        };
        period().ok_or_else(|| format!("`{text}` is not DELAY:TIME:REPEAT with a TIME above 0"))
    }
}

/// Whether a time, counted from the start of the first period, is collected. With none, all are.
pub(super) fn cover(periods: &[Period], mut time: u64) -> bool {
    for &Period { delay, duration, repeat } in periods {
        let cycle = delay.saturating_add(duration);
        if repeat == 0 || time / cycle < repeat {
            return time % cycle >= delay;
        }
        time -= cycle * repeat;
    }
    periods.is_empty()
}
