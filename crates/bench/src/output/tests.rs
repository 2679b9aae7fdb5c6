//! Each output of one made-up run.

#![allow(clippy::unwrap_used)]

use rocspec_report::Format;

use super::*;
use crate::compare::Baseline;
use crate::compare::tests::measured;
use crate::results::Measurement;

fn copy(name: &str, bytes: u64, median_us: f64) -> Measurement {
    Measurement { bytes: Some(bytes), ..measured(name, "X", median_us) }
}

fn written(format: Format, run: &Finished) -> String {
    let mut out = Vec::new();
    write_run(&mut out, format, run).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn a_slowdown_fails_the_run_and_shows_in_every_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("base.json");
    Baseline::save(&path, &[copy("a", 3000, 1.0)]).unwrap();
    let measurements = vec![copy("a", 3000, 2.0), copy("b", 1, 1.0)];
    let comparison = Some(Baseline::read(&path).unwrap().compare(&measurements).unwrap());
    let run = Finished { measurements, comparison, ..Finished::default() };
    assert!(!run.holds());

    let table = written(Format::Table, &run);
    for part in ["1.5 GB/s", "+100.00%", "only in the new results: b", "0 faster, 1 slower"] {
        assert!(table.contains(part), "{part} in {table}");
    }
    let csv = written(Format::Csv, &run);
    let rows: Vec<_> = csv.lines().collect();
    assert!(
        rows[1].ends_with(",1500000000,,1,2,1,slower,") && rows[2].ends_with(",,,,,,"),
        "{csv}"
    );
    let json: serde_json::Value = serde_json::from_str(&written(Format::Json, &run)).unwrap();
    assert_eq!(json["comparison"]["pairs"][0]["verdict"], "slower");
    assert!(page(&run).contains("<td>slower</td>"));
}

#[test]
fn a_benchmark_without_a_result_fails_the_run() {
    let run = Finished { failures: vec![("a".into(), "wrong data".into())], ..Finished::default() };
    assert!(!run.holds());
    assert_eq!(written(Format::Table, &run), "failed: a: wrong data\n0 measured, 1 failed\n");
}

#[test]
fn sizes_of_one_benchmark_make_a_line_and_names_stay_text() {
    // 1 GB/s and 10 GB/s, on an axis from 1 to 100.
    let measurements = vec![copy("<i>/4MB/x", 10_000, 1.0), copy("<i>/4KB/x", 1000, 1.0)];
    let page = page(&Finished { measurements, ..Finished::default() });
    assert!(page.contains(r#"<polyline points="80.0,205.0 376.0,108.5 "/>"#), "{page}");
    assert_eq!(page.matches("<svg").count(), 3);
    assert!(page.contains("&lt;i&gt;/x") && !page.contains("<i>"));
}
