//! `rocspec bench`: the built-in suite on the software GPU, and the comparison of stored results.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

/// A stored run of one benchmark, with ten equal samples.
fn stored(device: &str, time_us: f64) -> String {
    let benchmark = json!({
        "name": "copy", "simulated": false, "method": "gated", "cold": false,
        "device": {"name": device, "arch": "gfx942"}, "samples_us": vec![time_us; 10],
    });
    json!({"schema": 1, "benchmarks": [benchmark]}).to_string()
}

#[test]
fn the_whole_suite_runs_on_the_software_gpu_and_is_tagged() {
    let project = Project::new(&[]);
    let listed = stdout(&project.rocspec(&["bench", "--list"]).assert().success());
    for family in ["memcpy/", "memset/", "launch/", "event/", "stream/"] {
        assert_contains(&listed, family);
    }
    let run = project
        .rocspec(&["bench", "--backend=sim", "-I2", "-W0", "--format=json", "--html=page.html"])
        .env("ROCSPEC_BENCH_RESULTS", project.path("published"))
        .assert()
        .success();
    let report: Value = serde_json::from_str(&stdout(&run)).unwrap();
    let benchmarks = report["benchmarks"].as_array().unwrap();
    let names: Vec<_> = benchmarks.iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, listed.lines().collect::<Vec<_>>());
    for benchmark in benchmarks {
        assert_eq!((&benchmark["simulated"], &benchmark["samples"]), (&json!(true), &json!(2)));
        let [a, b] = [0, 1].map(|at| benchmark["samples_us"][at].as_f64().unwrap());
        let expected = [("median_us", a.midpoint(b)), ("min_us", a.min(b)), ("max_us", a.max(b))];
        for (field, value) in expected {
            assert!((benchmark[field].as_f64().unwrap() - value).abs() < 1e-6, "{benchmark}");
        }
    }
    let read = |name| fs::read_to_string(project.path(name)).unwrap();
    assert_eq!(read("published").lines().count(), names.len());
    let page = read("page.html");
    assert_eq!(page.matches("aria-label=\"times of").count(), names.len());
    assert_contains(&page, "<b>memcpy</b> (simulated)");

    project.write("run.json", &stdout(&run));
    let compared = project.rocspec(&["bench", "--compare", "run.json", "run.json"]).assert();
    assert_contains(&stderr(&compared.code(2)), "in run.json are simulated");
}

#[test]
fn the_table_and_the_csv_say_that_times_are_simulated() {
    let project = Project::new(&[]);
    let run = |format| {
        let arguments = ["bench", "event/", "--backend=sim", "--arch=gfx90a", "--format", format];
        stdout(&project.rocspec(&arguments).assert().success())
    };
    for (text, tag) in [(run("table"), ", simulated"), (run("csv"), ",true,")] {
        assert_contains(&text, "gfx90a");
        let rows: Vec<_> = text.lines().filter(|line| line.starts_with("event/")).collect();
        assert!(!rows.is_empty() && rows.iter().all(|row| row.contains(tag)), "{text}");
    }
}

#[test]
fn wrong_input_exits_with_2_and_gives_no_number() {
    let project = Project::new(&[("x.json", &stored("X", 1.0)), ("y.json", &stored("Y", 1.0))]);
    project.write("cut.json", "{\"schema\": 1,\n");
    for (arguments, message) in [
        ("nonesuch", "no benchmark's name contains \"nonesuch\""),
        ("nonesuch --list", "no benchmark's name contains"),
        ("-I 0", "a whole number of at least 1"),
        ("-I many", "a whole number of at least 1"),
        ("-W some", "invalid value 'some'"),
        ("--time-limit inf", "expected seconds above 0"),
        ("--backend sim --save-baseline new.json", "are simulated"),
        ("--backend sim --baseline x.json", "are simulated"),
        ("--compare x.json y.json", "x.json was measured on X (gfx942), not on Y (gfx942)"),
        ("--compare x.json absent.json", "cannot read absent.json"),
        ("--compare x.json cut.json", "at line 2 column 0"),
    ] {
        let run = project.rocspec(&["bench"]).args(arguments.split(' ')).assert().code(2);
        assert_contains(&stderr(&run), message);
        assert_eq!(stdout(&run), "");
    }
    assert!(!project.path("new.json").exists());
}

#[test]
fn only_a_slowdown_fails_a_comparison() {
    let project = Project::new(&[("old.json", &stored("X", 100.0))]);
    for (time_us, verdict, status) in
        [(101.0, "same", 0), (97.0, "faster", 0), (103.0, "slower", 1)]
    {
        project.write("new.json", &stored("X", time_us));
        let run = project.rocspec(&["bench", "--compare", "old.json", "new.json"]).assert();
        assert_contains(&stdout(&run.code(status)), &format!("1 {verdict}"));
    }
}
