//! Figures in the unit that suits them, spelt as manifests spell them, and read back from flags.

use std::fmt::Display;
use std::time::Duration;

/// A time in nanoseconds, as `1.5ms`.
pub fn time(nanoseconds: f64) -> String {
    let (mut number, mut unit) = (nanoseconds, "ns");
    for next in ["us", "ms", "s"] {
        // What would be rounded up to a whole step belongs to the next unit.
        if number.abs() < 999.9995 {
            break;
        }
        (number, unit) = (number / 1000.0, next);
    }
    let digits = format!("{number:.3}");
    format!("{}{unit}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// A time in microseconds, to the nearest nanosecond.
pub fn microseconds(microseconds: f64) -> String {
    time((microseconds * 1e3).round())
}

/// An amount a second, in powers of 1000: `1.5 GB/s`.
pub fn rate(amount: f64, unit: &str) -> String {
    let prefixes = ["", "k", "M", "G", "T", "P"];
    let step = (((amount.log10() + 1e-9) / 3.0) as usize).min(prefixes.len() - 1);
    let digits = format!("{:.2}", amount / 1e3_f64.powi(step as i32));
    format!("{} {}{unit}", digits.trim_end_matches('0').trim_end_matches('.'), prefixes[step])
}

/// A share as a percentage: 0.05 is `5.00%`.
pub fn percent(share: f64) -> String {
    format!("{:.2}%", share * 100.0)
}

/// As [`percent`], and always with its sign: `+5.00%`.
pub fn signed_percent(share: f64) -> String {
    format!("{:+.2}%", share * 100.0)
}

/// A count with a noun whose plural ends in `s`: `1 case`, `2 cases`.
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// Reads `5` or `5%` as 5.
pub fn read_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>().ok();
    let is_sound = |number: &f64| number.is_finite() && *number >= 0.0;
    number.filter(is_sound).ok_or("expected a percentage, such as 10%")
}

/// Reads `5` or `5%` as 0.05.
pub fn read_percent_as_share(text: &str) -> Result<f64, &'static str> {
    read_percent(text).map(|percent| percent / 100.0)
}

/// Reads a time as [`time`] spells it. A bare number is in seconds.
pub fn read_time(text: &str) -> Result<Duration, &'static str> {
    let in_unit = |(unit, per_second)| Some((text.strip_suffix(unit)?, per_second));
    let units = [("ns", 1e9), ("us", 1e6), ("ms", 1e3), ("s", 1.0)];
    let (number, per_second) = units.into_iter().find_map(in_unit).unwrap_or((text, 1.0));
    let seconds = number.trim().parse::<f64>().ok().map(|number| number / per_second);
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected seconds, or a time such as 500ms")
}

/// As [`read_time`], for a limit within which something must be done.
pub fn read_time_limit(text: &str) -> Result<Duration, &'static str> {
    let limit = read_time(text).ok().filter(|limit| !limit.is_zero());
    limit.ok_or("expected seconds above 0, such as 0.5, or a time such as 500ms")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_the_largest_unit_that_they_fill() {
        let times = [0.0, 100.0, 1500.0, -2e6, 999_999_999.9, 7.2e12].map(time);
        assert_eq!(times, ["0ns", "100ns", "1.5us", "-2ms", "1s", "7200s"]);
    }

    #[test]
    fn flags_are_read_with_or_without_their_unit() {
        for text in ["0.5", "0.5s", "500ms", "500 ms", "500000us", "5e8ns"] {
            assert_eq!(read_time(text), Ok(Duration::from_millis(500)), "{text}");
        }
        assert_eq!(["150", "150%", "150 %"].map(read_percent_as_share), [Ok(1.5); 3]);
        for text in ["", "s", "%", "-1", "inf", "NaN", "1e999", "1,5", "5min"] {
            assert!(read_time(text).is_err() && read_percent(text).is_err(), "{text}");
        }
    }
}
