//! Turns the results that a workload's benchmarks published into `bench` rows.

use rocspec_bench::results::Measurement;
use rocspec_trace::rows::{Rows, Value, kinds};

/// Adds a row for each result. With none, the kind still counts as collected.
pub(crate) fn add_rows(measurements: &[Measurement], rows: &mut Rows) {
    rows.table_mut(&kinds::BENCH);
    for (id, measurement) in (1..).zip(measurements) {
        // A workload may choose the software GPU itself, whatever the case runs on.
        rows.simulated |= measurement.simulated;
        let mut values = vec![
            Value::Text(rows.texts.intern(&measurement.name)),
            Value::Int(id),
            Value::Bool(measurement.simulated),
            Value::Int(measurement.samples.len() as i64),
        ];
        if let Some(summary) = measurement.summary() {
            let times_us = [
                summary.median(),
                summary.mean(),
                summary.deviation(),
                summary.min(),
                summary.max(),
                summary.percentile(95.0),
            ];
            values.extend(times_us.map(|time_us| Value::real(time_us * 1e3)));
            values.push(Value::real(summary.noise()));
            values.extend(measurement.bytes_per_second().map(|rate| Value::real(rate / 1e9)));
        }
        rows.table_mut(&kinds::BENCH).push(values);
    }
}

#[cfg(test)]
mod tests {
    use rocspec_bench::results::Sample;
    use rocspec_check::{Baseline, Figures, Outcome};
    use rocspec_manifest::testing;

    use super::*;

    /// A median of 20 us, a mean of 30, a deviation of 21.6, and 4 MB in that median: 200 GB/s.
    fn fill(scale: f64, simulated: bool) -> Measurement {
        let sample = |time_us| Sample { time_us: time_us * scale, throttled: false };
        let samples = [10.0, 60.0, 20.0].map(sample).into();
        let (name, bytes) = ("fill/4 MB".into(), Some(4_000_000));
        Measurement { name, simulated, samples, bytes, ..Measurement::default() }
    }

    /// A letter for each check on a gfx942 card: it held, failed or was skipped.
    fn outcomes(keys: &str, results: &[Measurement], mut baseline: Baseline<'_>) -> String {
        let plan = testing::plan(&format!("bench = []\n{keys}"));
        let mut collected = crate::collect::Collected::default();
        add_rows(results, &mut collected.rows);
        collected.run_queries(&plan).unwrap();
        let letter = |check: rocspec_check::Check| match check.outcome {
            Outcome::Held => 'h',
            Outcome::Failed(_) => 'f',
            Outcome::Skipped(_) => 's',
        };
        let checks = rocspec_check::check(&plan.expect, &collected.rows, &mut baseline);
        checks.into_iter().map(letter).collect()
    }

    #[test]
    fn limits_are_checked_on_a_card_and_skipped_when_simulated() {
        let keys = r#"
            switch = [{ arch = "gfx1*", let.limit = "1s" }, { arch = "gfx9*", let.limit = "0.02ms" }]
            expect = [
              { bench = "fill/*", each = { samples = 3, median_us = "{limit}", mean_us = "30us" } },
              { bench = "fill/*", each = { min_us = "10us", max_us = "60us", p95_us = "56us +- 1ns" } },
              { bench = "fill/*", each = { deviation_us = "21.6us +- 1%", noise = "72% +- 0.001" } },
              { bench = "fill/*", max = { gb_per_s = 200 } },
              { sql = "SELECT name FROM bench WHERE median_us = 20", count = 1 },
            ]"#;
        let of = |result| outcomes(keys, &[result], Baseline::Compare(&Figures::new()));
        assert_eq!(of(fill(1.0, false)), "hhhhhhhhhh");
        assert_eq!(of(fill(2.0, false)), "hffffffhff");
        assert_eq!(of(fill(1.0, true)), "hsssssssss");
    }

    #[test]
    fn only_measured_times_become_a_baseline() {
        let keys = "expect = [{ bench = '*', each = { median_us = '<= baseline * 1.1' } }]";
        let mut figures = Figures::new();
        assert_eq!(outcomes(keys, &[fill(1.0, true)], Baseline::Save(&mut figures)), "s");
        assert!(figures.is_empty());
        outcomes(keys, &[fill(1.0, false)], Baseline::Save(&mut figures));
        assert_eq!(outcomes(keys, &[fill(1.05, false)], Baseline::Compare(&figures)), "h");
        assert_eq!(outcomes(keys, &[fill(1.15, false)], Baseline::Compare(&figures)), "f");
    }

    #[test]
    fn a_run_with_no_result_fails_whatever_the_count_allows() {
        let keys = "expect = [{ bench = '*', count = 0 }]";
        assert_eq!(outcomes(keys, &[], Baseline::Compare(&Figures::new())), "fh");
    }
}
