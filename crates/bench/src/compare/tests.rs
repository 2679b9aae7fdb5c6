//! Saving and comparing, through files.

#![allow(clippy::unwrap_used)]

use std::fs;

use serde_json::json;

use super::*;
use crate::results::{Device, Report, Sample};

/// Eleven samples within 0.05% of `median_us`.
pub(crate) fn measured(name: &str, device: &str, median_us: f64) -> Measurement {
    let time_us = |step: i32| median_us * (1.0 + f64::from(step) / 1e4);
    Measurement {
        name: name.into(),
        method: "gated".into(),
        samples: (-5..=5).map(|at| Sample { time_us: time_us(at), throttled: false }).collect(),
        device: Device { name: device.into(), arch: "gfx942".into() },
        ..Measurement::default()
    }
}

fn folder() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("base.json");
    (folder, path)
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, part: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(part), "{message}");
}

#[test]
fn saving_replaces_only_the_same_benchmark_on_the_same_device() {
    let (_folder, path) = folder();
    Baseline::save(&path, &[measured("a", "X", 10.0), measured("b", "X", 20.0)]).unwrap();
    Baseline::save(&path, &[measured("a", "Y", 30.0)]).unwrap();
    Baseline::save(&path, &[measured("a", "X", 40.0)]).unwrap();
    let baseline = Baseline::read(&path).unwrap();
    let judged = [("a", "X"), ("b", "X"), ("a", "Y")].map(|(name, device)| {
        let pair = baseline.judge(&measured(name, device, 30.0)).unwrap();
        (pair.old_us, pair.change.verdict)
    });
    assert_eq!(judged, [(40.0, Verdict::Faster), (20.0, Verdict::Slower), (30.0, Verdict::Same)]);
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let (_folder, path) = folder();
    let real = measured("a", "X", 10.0);
    let simulated = Measurement { simulated: true, ..real.clone() };
    assert_refused(Baseline::save(&path, std::slice::from_ref(&simulated)), "are simulated");
    assert_refused(Baseline::save(&path, &[real.clone(), real.clone()]), "measured twice");
    assert!(!path.exists());

    Baseline::save(&path, std::slice::from_ref(&real)).unwrap();
    let baseline = Baseline::read(&path).unwrap();
    assert_refused(baseline.judge(&simulated), "are simulated");
    assert_refused(compare(&simulated, &real), "are simulated");
    let elsewhere = measured("a", "Y", 10.0);
    assert_refused(baseline.judge(&elsewhere), "measured on X (gfx942), not on Y (gfx942)");
    assert_refused(compare(&real, &elsewhere), "measured on X (gfx942), not on Y (gfx942)");
    assert_refused(baseline.judge(&Measurement { cold: true, ..real }), "\"a\" (cold cache)");

    fs::write(&path, serde_json::to_string(&Report::new(vec![simulated])).unwrap()).unwrap();
    assert_refused(Baseline::read(&path), "base.json are simulated");
}

#[test]
fn a_file_of_another_kind_is_not_overwritten() {
    let (_folder, path) = folder();
    fs::write(&path, "my notes").unwrap();
    assert_refused(Baseline::save(&path, &[measured("a", "X", 1.0)]), "line 1 column 1");
    assert_eq!(fs::read_to_string(&path).unwrap(), "my notes");
}

#[test]
fn another_method_makes_any_change_unsure() {
    let plain = Measurement { method: "events".into(), ..measured("a", "X", 16.0) };
    assert_eq!(compare(&measured("a", "X", 10.0), &plain).unwrap().verdict, Verdict::Unsure);
}

fn nvbench_file(mean: &str, noise: &str) -> Result<Baseline, Error> {
    let summary = |tag, value| json!({"tag": tag, "data": [{"name": "value", "value": value}]});
    let summaries = [
        summary("nv/cold/sample_size", "100"),
        summary("nv/cold/time/gpu/mean", mean),
        summary("nv/cold/time/gpu/stdev/relative", noise),
    ];
    let file = json!({
        "meta": {"version": {"json": {"major": 1}}},
        "devices": [{"id": 0, "name": "X", "sm_version": 700}],
        "benchmarks": [{"name": "copy", "states": [
            {"name": "N=1", "device": 0, "is_skipped": false, "summaries": summaries},
            {"name": "N=2", "device": 0, "is_skipped": true, "summaries": null},
        ]}],
    });
    let (_folder, path) = folder();
    fs::write(&path, format!("\u{feff}{file}\r\n")).unwrap();
    Baseline::read(&path)
}

#[test]
fn nvbench_gives_means_in_seconds() {
    let old = nvbench_file("0.001", "0.01").unwrap();
    let against = |mean, noise| old.compare_file(&nvbench_file(mean, noise).unwrap()).unwrap();
    let [pair] = &against("0.00103", "0.01").pairs[..] else { panic!("one state has a time") };
    assert_eq!((&*pair.name, &*pair.device.arch), ("copy/N=1", "sm_70"));
    assert_eq!((pair.old_us, pair.change.verdict), (1000.0, Verdict::Slower));
    assert_eq!(against("0.00103", "0.5").count(Verdict::Unsure), 1);
    assert_eq!(against("0.002", "inf").count(Verdict::Unsure), 1);
    assert_refused(nvbench_file("0,5", "0"), "\"copy/N=1\", `nv/cold/time/gpu/mean` is \"0,5\"");
}

#[test]
fn a_slowdown_that_ends_the_batching_is_still_found() {
    let timed = |method: &str, us| Measurement { method: method.into(), ..measured("a", "X", us) };
    let verdict = |old, new| compare(&old, &new).unwrap().verdict;
    assert_eq!(
        verdict(timed("gated graph", 900.0), timed("gated events", 1100.0)),
        Verdict::Slower
    );
    assert_eq!(verdict(timed("gated graph", 10.0), timed("gated events", 12.0)), Verdict::Unsure);
    assert_eq!(
        verdict(timed("gated batch", 900.0), timed("plain events", 1100.0)),
        Verdict::Unsure
    );
}
