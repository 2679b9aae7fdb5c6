//! Figures in the unit that suits them, spelt as manifests spell them.

/// A time in nanoseconds, as `1.5ms`.
pub fn time(nanoseconds: f64) -> String {
    scaled(nanoseconds, 1000.0, ["ns", "us", "ms", "s"])
}

/// A size in bytes, as `1.5MiB`.
pub fn size(bytes: f64) -> String {
    scaled(bytes, 1024.0, ["B", "KiB", "MiB", "GiB"])
}

fn scaled(mut number: f64, step: f64, [mut unit, larger @ ..]: [&str; 4]) -> String {
    for next in larger {
        // What would be rounded up to a whole step belongs to the next unit.
        if number.abs() < step - 0.0005 {
            break;
        }
        (number, unit) = (number / step, next);
    }
    let digits = format!("{number:.3}");
    format!("{}{unit}", digits.trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_take_the_largest_unit_that_they_fill() {
        let times = [0.0, 100.0, 1500.0, -2e6, 999_999_999.9, 7.2e12].map(time);
        assert_eq!(times, ["0ns", "100ns", "1.5us", "-2ms", "1s", "7200s"]);
        assert_eq!([1023.0, 1024.0, 1_572_864.0].map(size), ["1023B", "1KiB", "1.5MiB"]);
    }
}
