//! Thread traces from real cards, as `rocspec_latency::capture` reads them.

use std::fs;
use std::path::{Path, PathBuf};

use rocspec_latency::capture::{self, Format};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::Test;

pub const TESTS: &[Test] = &[
    ("latency_captures::waves_add_up_to_code_json_or_are_partial", sums),
    ("latency_captures::times_leave_no_mark_on_the_schedule", constant_times),
    ("latency_captures::a_wave_file_cut_short_is_noticed", cut_wave),
    ("latency_captures::csv_files_are_whole_and_every_hit_is_scheduled", csv_files),
];

fn captures(data: &Path, chip: &str) -> Vec<PathBuf> {
    let found = capture::find(&data.join("captures/latency").join(chip)).unwrap();
    assert!(!found.is_empty(), "{chip}");
    found
}

fn load(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn items(value: &mut Value) -> impl Iterator<Item = &mut Value> {
    value.as_array_mut().into_iter().flatten()
}

/// A copy of a folder, each file of which has been through `change`.
fn changed(folder: &Path, change: impl Fn(&str, &mut Value)) -> TempDir {
    let copy = TempDir::new().unwrap();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (name, mut value) = (entry.file_name(), load(&entry.path()));
        change(name.to_str().unwrap(), &mut value);
        fs::write(copy.path().join(name), value.to_string()).unwrap();
    }
    copy
}

fn sums(data: &Path) {
    let (mut complete, mut trimmed) = (0, 0);
    for folder in captures(data, "gfx950") {
        let capture = capture::read(&folder).unwrap();
        assert!(capture.waves > 0, "{folder:?}");
        // Trimming a folder dropped its wave states.
        if !folder.join("wstates2.json").exists() {
            assert!(capture.partial[0].contains("code.json counts"), "{folder:?}");
            trimmed += 1;
            continue;
        }
        let code = load(&folder.join("code.json"));
        for (line, own) in capture.listing.lines.iter().zip(&capture.measured) {
            let row = code["code"][line.index as usize].as_array().unwrap();
            assert_eq!(row[0], line.text);
            assert_eq!(row[6..], [own.hits, own.latency, own.stall, own.idle], "{folder:?}");
        }
        assert_eq!(capture.listing.lines.len() + 1, code["code"].as_array().unwrap().len());
        assert_eq!(capture.partial, [""; 0], "{folder:?}");
        complete += 1;
    }
    assert!(complete > 0 && trimmed > 0);
}

fn constant_times(data: &Path) {
    fn flatten_numbers(value: &mut Value) {
        match value {
            Value::Number(_) => *value = json!(4),
            Value::Array(items) => items.iter_mut().for_each(flatten_numbers),
            Value::Object(fields) => fields.values_mut().for_each(flatten_numbers),
            _ => {}
        }
    }
    let flatten_columns = |rows: &mut Value, columns: &[usize]| {
        items(rows).for_each(|row| columns.iter().for_each(|&column| row[column] = json!(4)));
    };
    for folder in captures(data, "gfx950") {
        let copy = changed(&folder, |name, value| match name {
            "code.json" => flatten_columns(&mut value["code"], &[7, 8, 9]),
            "filenames.json" => flatten_numbers(&mut value["wave_filenames"]),
            "occupancy.json" => {
                let engines = value.as_object_mut().unwrap().values_mut();
                engines.for_each(|events| flatten_columns(events, &[0]));
            }
            _ if name.starts_with("se") => {
                flatten_numbers(&mut value["duration"]);
                let wave = &mut value["wave"];
                flatten_columns(&mut wave["instructions"], &[0, 2, 3]);
                ["begin", "end", "timeline"].iter().for_each(|key| flatten_numbers(&mut wave[key]));
            }
            _ => flatten_numbers(value),
        });
        let [real, flat] = [&folder, copy.path()].map(|path| capture::read(path).unwrap());
        assert!(flat.measured.iter().filter_map(|line| line.median).all(|median| median == 4));
        assert!(real.measured != flat.measured, "{folder:?}");
        assert!(real.schedule == flat.schedule && real.listing == flat.listing, "{folder:?}");
    }
}

fn cut_wave(data: &Path) {
    let copy = changed(&captures(data, "gfx950/hgemm_splitk")[0], |name, value| {
        if name == "se1_sm0_sl0_wv0.json" {
            value["wave"]["instructions"].as_array_mut().unwrap().truncate(100);
        }
    });
    let partial = capture::read(copy.path()).unwrap().partial.join("\n");
    assert!(partial.contains("1 of 8 waves never reach s_endpgm"), "{partial}");
}

fn csv_files(data: &Path) {
    let chips = ["gfx942", "gfx11", "gfx12", "gfx1100", "gfx1201"];
    for path in chips.iter().flat_map(|chip| captures(data, chip)) {
        let capture = capture::read(&path).unwrap();
        assert_eq!(capture.partial, [""; 0], "{path:?}");
        assert_eq!(capture.format == Format::Stats, capture.waves == 0);
        for (line, position) in capture.measured.iter().zip(0..) {
            let is_run = capture.schedule.waves.iter().any(|wave| wave.path.contains(&position));
            assert_eq!(is_run, line.hits > 0, "{path:?}, position {position}");
        }
    }
}
