//! The latency model sees no measured time, and is scored against the known baselines.

use std::fs;
use std::path::{Path, PathBuf};

use rocspec_latency::capture;
use rocspec_latency::model::Model;
use rocspec_latency::prediction::Hints;
use rocspec_latency::score::{Family, Scoreboard};
use serde_json::Value;

use crate::Test;

pub const TESTS: &[Test] = &[
    ("latency::no_prediction_depends_on_a_time", times_change_nothing),
    ("latency::baselines_have_their_known_scores", baselines),
];

const CONSTANT: u64 = 7;
const TIMED_COLUMNS: [&str; 6] = ["wave_begin", "time", "stall", "duration", "latency", "idle"];

fn kernels(data: &Path, chip: &str) -> Vec<PathBuf> {
    let entries = data.join("captures/latency").join(chip).read_dir().unwrap();
    let kernels: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!kernels.is_empty(), "{chip}");
    kernels
}

fn baselines(data: &Path) {
    for (family, chips, count, shares) in [
        (Family::Cdna, &["gfx950"][..], 10_617, ["80.4", "89.0", "44.1"]),
        (Family::Rdna, &["gfx1100", "gfx1201"], 232, ["62.9", "79.7", "54.7"]),
    ] {
        let mut board = Scoreboard::default();
        for kernel in chips.iter().flat_map(|chip| kernels(data, chip)) {
            let capture = capture::read(&kernel).unwrap();
            for (line, measured) in capture.listing.lines.iter().zip(&capture.measured) {
                let Some(median) = measured.median else { continue };
                board.add(family, "all", &line.text, median, None);
            }
        }
        let (rules, constant) = (board.total.rules, board.total.constant);
        let found =
            [(constant.exact, count), (rules.exact, count), (rules.unusual_exact, rules.unusual)]
                .map(|(part, whole)| format!("{:.1}", 100.0 * part as f64 / whole as f64));
        assert_eq!((rules.instructions, found), (count, shares.map(String::from)));
    }
}

fn times_change_nothing(data: &Path) {
    for chip in ["gfx950", "gfx942", "gfx1100", "gfx1201", "gfx11", "gfx12"] {
        let model = Model::for_arch(chip).unwrap();
        for kernel in kernels(data, chip) {
            let copy = tempfile::tempdir().unwrap();
            copy_without_times(&kernel, copy.path());
            let [real, blind] = [&kernel, copy.path()].map(|path| capture::read(path).unwrap());
            let name = kernel.display();
            assert!(real.measured != blind.measured, "{name}: the copy has the same times");
            let medians = blind.measured.iter().filter_map(|measured| measured.median);
            assert!(medians.into_iter().all(|median| median == CONSTANT), "{name}: a time is left");
            let [expected, found] = [&real, &blind]
                .map(|it| model.predict(&it.listing, &it.schedule, &Hints::default()));
            assert!(expected.iter().any(Option::is_some), "{name}: nothing is predicted");
            assert!(expected == found, "{name}: the times change a prediction");
        }
    }
}

fn copy_without_times(from: &Path, to: &Path) {
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        match from.extension().and_then(|extension| extension.to_str()) {
            _ if from.is_dir() => {
                fs::create_dir(&to).unwrap();
                copy_without_times(&from, &to);
            }
            Some("json") => {
                let mut json = serde_json::from_slice(&fs::read(&from).unwrap()).unwrap();
                blank_json(&entry.file_name().to_string_lossy(), &mut json);
                fs::write(to, json.to_string()).unwrap();
            }
            Some("csv") => blank_csv(&from, &to),
            // A raw trace is times throughout.
            _ => {}
        }
    }
}

fn blank_json(name: &str, json: &mut Value) {
    match name {
        "code.json" => blank_rows(&mut json["code"], &[7, 8, 9]),
        "filenames.json" => blank_rows(&mut json["wave_filenames"], &[1, 2]),
        "occupancy.json" => {
            let engines = json.as_object_mut().unwrap().iter_mut();
            for (_, events) in engines.filter(|(key, _)| key.parse::<u32>().is_ok()) {
                blank_rows(events, &[0]);
            }
        }
        _ if json.get("wave").is_some() => {
            json["duration"] = CONSTANT.into();
            let wave = &mut json["wave"];
            (wave["begin"], wave["end"]) = (CONSTANT.into(), CONSTANT.into());
            blank_rows(&mut wave["instructions"], &[0, 2, 3]);
            wave["timeline"] = serde_json::json!([[2, CONSTANT]]);
        }
        // The clocks, and the waves' states over time.
        _ => blank_numbers(json),
    }
}

/// Replaces `columns` in every innermost array.
fn blank_rows(json: &mut Value, columns: &[usize]) {
    match json {
        Value::Object(members) => members.values_mut().for_each(|it| blank_rows(it, columns)),
        Value::Array(rows) if rows.iter().all(Value::is_array) => {
            rows.iter_mut().for_each(|row| blank_rows(row, columns));
        }
        Value::Array(row) => columns.iter().for_each(|&column| row[column] = CONSTANT.into()),
        other => panic!("{other} is no table"),
    }
}

fn blank_numbers(json: &mut Value) {
    match json {
        Value::Object(members) => members.values_mut().for_each(blank_numbers),
        Value::Array(items) => items.iter_mut().for_each(blank_numbers),
        Value::Number(_) => *json = CONSTANT.into(),
        _ => {}
    }
}

fn blank_csv(from: &Path, to: &Path) {
    let mut reader = csv::Reader::from_path(from).unwrap();
    let mut writer = csv::Writer::from_path(to).unwrap();
    let (header, constant) = (reader.headers().unwrap().clone(), CONSTANT.to_string());
    writer.write_record(&header).unwrap();
    for row in reader.records().map(Result::unwrap) {
        let cells = header.iter().zip(&row).map(|(column, cell)| {
            if TIMED_COLUMNS.contains(&&*column.to_lowercase()) { &constant } else { cell }
        });
        writer.write_record(cells).unwrap();
    }
    writer.flush().unwrap();
}
