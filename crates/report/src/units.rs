//! Figures in the unit that suits them, spelt as manifests spell them.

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

/// Reads `5` or `5%` as 0.05.
pub fn read_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>().ok();
    let number = number.filter(|number| (0.0..=100.0).contains(number));
    number.map(|number| number / 100.0).ok_or("expected a percentage from 0 to 100, such as 2%")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_the_largest_unit_that_they_fill() {
        let times = [0.0, 100.0, 1500.0, -2e6, 999_999_999.9, 7.2e12].map(time);
        assert_eq!(times, ["0ns", "100ns", "1.5us", "-2ms", "1s", "7200s"]);
    }
}
