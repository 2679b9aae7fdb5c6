//! AMD's test programs, unchanged, under manifests of ours.

use std::path::Path;

use assert_cmd::assert::Assert;

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] = &[
    ("seeds::benchmark_example", benchmark_example),
    ("seeds::python_markers", python_markers),
    ("seeds::openmp_target", openmp_target),
    ("seeds::openmp_target_fails_on_the_host", openmp_target_fails_on_the_host),
];

fn test(key: &str, seed: &Path, rest: &str) -> Assert {
    let project = Project::new(&[(
        "manifests/seed.toml",
        &format!("[[test]]\nname = 't'\n{key} = {seed:?}\n{rest}"),
    )]);
    project.rocspec(&["test"]).env("TMPDIR", project.path("")).assert()
}

fn benchmark_example(data: &Path) {
    let expect = r#"
        bench = ["-I", 5, "-W", 1]
        expect = [
            { bench = "Performance_Example", count = 1, each = { samples = 5 } },
            { stdout = "\rPerformance_Example/5/1 *\t|\tAverage time: *.?????? ms, *", count = 1 },
            { hip = "hipMemset", count = "3 * (5 + 1)" },
        ]"#;
    let finished = test("hip", &data.join("seeds/example.cc"), expect).success();
    assert_contains(&stdout(&finished), "1 passed");
}

fn python_markers(data: &Path) {
    let expect = r#"expect = [
        { marker = "fib", count = 65673, inside = "run(20)" },
        { marker = ["main loop", "run(20)", "inefficient(20)", "sum"], per = { name = 4 }, count = 3 },
        { marker = "iterations: 3", count = 1 },
        { stdout = "*result of run(20) = 6765, *", count = 3 },
    ]"#;
    assert_contains(
        &stdout(&test("python", &data.join("seeds/marker.py"), expect).success()),
        "1 passed",
    );
}

const OPENMP: &str = r#"
    args = [3]
    expect = [
        { stdout = "Success" },
        { kernel = "*vmul<int>*", count = 3, inside = "main" },
        { kernel = "*vmul<float>*", count = 3, after = "initialization" },
        { kernel = "*vmul<double>*", count = 0 },
        { marker = "main", count = 1, closed = false },
    ]"#;

fn openmp_target(data: &Path) {
    let finished = test("openmp", &data.join("seeds/openmp-target.cpp"), OPENMP).success();
    assert_contains(&stdout(&finished), "1 passed");
}

fn openmp_target_fails_on_the_host(data: &Path) {
    let on_host = format!("env.OMP_TARGET_OFFLOAD = 'disabled'\n{OPENMP}");
    let report = stdout(&test("openmp", &data.join("seeds/openmp-target.cpp"), &on_host).code(1));
    assert_contains(&report, "no kernel rows at all");
    assert_contains(&report, "| Success");
}
