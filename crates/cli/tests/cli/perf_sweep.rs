//! `rocspec perf` on a sweep, on the software GPU.

use std::fs;

use serde_json::Value;

use crate::support::{Project, assert_contains, stderr, stdout};

const SMALL: &str = include_str!("../../../../bin/gemm/small.toml");
const FAULTY: &str = include_str!("../../../../bin/gemm/faulty.toml");

/// A sweep of version 1 with one problem and one solution.
const SAMPLE: &str = r#"version = 1
[[problem]]
m = 21
n = 18
k = 9
[[solution]]
name = "mine"
source = "tiled.hip"
macro_tile = [16, 8]
workgroup = [8, 8]
defines = { DEPTH = 4 }
"#;

fn project(sweep: &str) -> Project {
    Project::new(&[
        ("sweep.toml", sweep),
        ("tiled.hip", include_str!("../../../../bin/gemm/tiled.hip")),
        ("faulty.hip", include_str!("../../../../bin/gemm/faulty.hip")),
    ])
}

/// Gives each result's validation and the notes, after checking that nothing has a speed or wins.
fn sweep(project: &Project, status: i32) -> (Vec<String>, String) {
    let arguments = ["perf", "sweep.toml", "--backend=sim", "--format=json", "--log-file=log"];
    let run = project.rocspec(&arguments).assert().code(status);
    let report: Value = serde_json::from_str(&stdout(&run)).unwrap();
    assert_eq!(report["simulated"], true);
    let mut words = Vec::new();
    for problem in report["problems"].as_array().unwrap() {
        assert_eq!(problem.get("winner"), Some(&Value::Null));
        for result in problem["results"].as_array().unwrap() {
            assert_eq!([result.get("time_us"), result.get("gflops")], [Some(&Value::Null); 2]);
            words.push(result["validation"].as_str().unwrap().to_owned());
        }
    }
    (words, report["notes"].to_string())
}

#[test]
fn the_small_sweep_is_validated_and_drives_the_chain() {
    let project = project(SMALL);
    assert_eq!(sweep(&project, 0).0, ["PASSED"; 6]);
    assert_eq!(fs::read_to_string(project.path("log")).unwrap().matches("PASSED").count(), 6);
}

#[test]
fn transposes_and_doubles_are_right_in_a_file_saved_on_windows() {
    let problem = |rest| format!("[[problem]]\nm = 21\nn = 18\nk = 9\nbatch = 2\n{rest}\n");
    let more = ["transposes = 'TN'\ntype = 'f64'", "transposes = 'NT'\nalpha = 0.1\nbeta = -0.7"];
    let text = format!("\u{feff}{SAMPLE}{}", more.map(problem).concat()).replace('\n', "\r\n");
    assert_eq!(sweep(&project(&text), 0).0, ["PASSED"; 3]);
}

#[test]
fn each_wrong_kernel_is_rejected_and_the_sweep_goes_on() {
    let (mut words, notes) = sweep(&project(FAULTY), 1);
    words.sort();
    assert_eq!(words, [&["FAILED"; 5][..], &["FAILED_TO_RUN"], &["PASSED"; 2]].concat());
    for cause in [
        "no_output: row 0, column 0 of product 0 is NaN",
        "half_the_terms: row 0, column 0",
        "one_element: row 22, column 12 of product 0",
        "past_the_end: it wrote past the end of D",
        "into_input: it wrote in or near its input C",
        "wild_write: ",
    ] {
        assert_contains(&notes, cause);
    }
}

#[test]
fn a_solution_that_does_not_compile_or_launch_is_a_failed_row() {
    let solution = &SAMPLE[SAMPLE.find("[[solution]]").unwrap()..];
    let uneven = solution.replace("mine", "uneven").replace("[16, 8]", "[15, 8]");
    let unnamed = solution.replace("mine", "unnamed") + "kernel = 'other'\n";
    let huge = "[[solution]]\nname = 'huge'\nsource = 'faulty.hip'\nmacro_tile = [64, 64]\n\
                workgroup = [64, 64]\ndefines = { FAULT = 'NONE' }\n";
    let (mut words, notes) = sweep(&project(&[SAMPLE, &uneven, &unnamed, huge].concat()), 1);
    words.sort();
    assert_eq!(words, ["FAILED_TO_COMPILE", "FAILED_TO_COMPILE", "FAILED_TO_RUN", "PASSED"]);
    assert_contains(&notes, "uneven: tiled.hip:6:");
    assert_contains(&notes, "no kernel `other`");
}

#[test]
fn a_kernel_that_never_ends_is_stopped() {
    let text = SAMPLE.replace("version = 1", "version = 1\ntimeout = 3").replace("tiled", "faulty");
    let (words, _) = sweep(&project(&text.replace("DEPTH = 4", "FAULT = 'ENDLESS'")), 1);
    assert_eq!(words, ["TIMED_OUT"]);
}

#[test]
fn a_mistake_in_the_file_is_located() {
    for (right, wrong, message) in [
        ("version = 1", "", ":1:1: a sweep starts with"),
        ("version = 1", "version = 2\nnew = 1", ":1:11: this rocspec reads sweeps of version 1"),
        ("m = 21", "m = 0", ":3:5: `m` must be from 1"),
        ("m = 21", "m = 1000000000", ":3:5: an operand of this problem has over"),
        ("k = 9", "k = 9\nalpha = nan", ":6:9: `alpha` must be"),
        ("k = 9", "k = 9\ntype = 'f16'", ":6:8: unknown variant `f16`"),
        ("workgroup", "work_group", ":10:1: unknown field `work_group`"),
        ("[16, 8]", "[16]", ":9:14: `macro_tile` takes two numbers"),
        ("tiled.hip", "gone.hip", ":8:10: cannot read gone.hip"),
        ("DEPTH", "MT0", ":11:19: `MT0` is defined by the sweep"),
    ] {
        let run = project(&SAMPLE.replace(right, wrong)).rocspec(&["perf", "sweep.toml"]).assert();
        assert_contains(&stderr(&run.code(2)), &format!("sweep.toml{message}"));
    }
}
