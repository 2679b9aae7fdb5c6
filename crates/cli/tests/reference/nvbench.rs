//! Two runs of one nvbench program, which differ only by chance.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] = &[
    ("nvbench::two_runs_are_the_same", two_runs_are_the_same),
    ("nvbench::three_percent_is_slower", three_percent_is_slower),
];

fn compare_with(data: &Path, new: &Path, status: i32) -> String {
    let project = Project::new(&[]);
    let mut command = project.rocspec(&["bench", "--compare"]);
    command.arg(data.join("captures/bench/nvbench-ref.json")).arg(new);
    stdout(&command.assert().code(status))
}

fn two_runs_are_the_same(data: &Path) {
    let table = compare_with(data, &data.join("captures/bench/nvbench-cmp.json"), 0);
    assert_contains(&table, "54 same, 0 faster, 0 slower, 0 unsure");
}

fn three_percent_is_slower(data: &Path) {
    let text = fs::read(data.join("captures/bench/nvbench-cmp.json")).unwrap();
    let mut file: Value = serde_json::from_slice(&text).unwrap();
    let states = items(&mut file, "benchmarks").flat_map(|benchmark| items(benchmark, "states"));
    let summaries = states.flat_map(|state| items(state, "summaries"));
    for mean in summaries.filter(|summary| summary["tag"] == "nv/cold/time/gpu/mean") {
        let value = &mut mean["data"][0]["value"];
        *value = (value.as_str().unwrap().parse::<f64>().unwrap() * 1.03).to_string().into();
    }
    let project = Project::new(&[("slower.json", &file.to_string())]);
    let table = compare_with(data, &project.path("slower.json"), 1);
    assert_contains(&table, "0 same, 0 faster, 54 slower, 0 unsure");
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object[key].as_array_mut().into_iter().flatten()
}
