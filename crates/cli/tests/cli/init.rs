//! `rocspec init`: what it writes passes, and fails once the program changes.

use std::fs;

use crate::support::{Project, assert_contains, stderr, stdout};

/// Launches a kernel for each letter of the file `launches`.
const PROGRAM: &str = r#"
#include <hip/hip_runtime.h>
#include <fstream>

template <class T> __global__ void touch(T) {}
__global__ void other() {}

int main() {
    std::ifstream file("launches");
    for (char letter; file >> letter;) {
        if (letter == 'p') touch<<<2, 64>>>((int*)nullptr);
        if (letter == 'i') touch<<<dim3(1, 3), 32>>>(0);
        if (letter == 'I') touch<<<dim3(1, 4), 32>>>(0);
        if (letter == 'o') other<<<1, 1>>>();
    }
    return hipDeviceSynchronize() != hipSuccess;
}"#;

const WORKLOADS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bin");

/// Writes `first.toml` from standard output, and sees it pass.
fn passing_manifest(project: &Project, arguments: &[&str]) -> String {
    let manifest = stdout(&project.rocspec(&["init"]).args(arguments).assert().success());
    project.write("first.toml", &manifest);
    let finished = project.rocspec(&["test", "--manifest", "first.toml"]).assert().success();
    assert_contains(&stdout(&finished), "1 passed");
    manifest
}

#[test]
fn a_kernel_that_is_added_lost_moved_or_reshaped_fails() {
    let project = Project::new(&[("app.hip", PROGRAM), ("launches", "pii")]);
    project.rocspec(&["build", "app.hip", "-o", "app"]).assert().success();
    project.rocspec(&["init", "-o", "tests/gpu/app.toml", "--", "./app"]).assert().success();
    assert_eq!(
        fs::read_to_string(project.path("tests/gpu/app.toml")).unwrap(),
        r#"# What 3 runs had in common, on the software GPU (gfx942).
[[test]]
name = "app"
command = ["../../app"]
cwd = "../.."
exit = { code = 0 }
expect = [
  { kernel = "*", where = { name = "== touch<int*>" }, count = 1, each = { grid_x = 128, workgroup_x = 64 } },
  { kernel = "touch<int>", count = 2, each = { grid_x = 32, grid_y = 3, workgroup_x = 32 } },
  { kernel = "*", where = { internal = false }, count = 3, sequence = ["touch<int*>", "touch<int>", "touch<int>"] },
]
"#
    );
    for (launches, code) in [("pii", 0), ("piio", 1), ("pi", 1), ("ii", 1), ("ipi", 1), ("piI", 1)]
    {
        project.write("launches", launches);
        let mut command = project.rocspec(&["test", "--manifest", "tests"]);
        command.env("TMPDIR", project.path("")).assert().code(code);
    }

    // Each run launches one more than the last: no count is stable, but the set of names is.
    project.write("launches", "p");
    let manifest = passing_manifest(&project, &["sh", "-c", "echo i >> launches; ./app"]);
    assert_contains(&manifest, r#"{ kernel = "touch<int>", each = "#);
    project.write("launches", "pio");
    let mut command = project.rocspec(&["test", "--manifest", "first.toml"]);
    command.env("TMPDIR", project.path("")).assert().code(1);
}

#[test]
fn copies_and_markers_are_stated_but_no_time_or_internal_kernel() {
    let project = Project::new(&[]);
    let source = format!("{WORKLOADS}/hip/copies.hip");
    project.rocspec(&["build", &source, "-o", "copies"]).assert().success();
    let manifest = passing_manifest(&project, &["./copies"]);
    for part in
        ["{ copy = \"HOST_TO_DEVICE\", count = ", "{ marker = \"pinned async\", count = 1 }"]
    {
        assert_contains(&manifest, part);
    }
    assert_contains(&manifest, "WHERE NOT internal");
    assert!(!manifest.contains("rocclr") && !manifest.contains("duration"), "{manifest}");
}

#[test]
fn odd_names_and_arguments_survive() {
    let project = Project::new(&[]);
    let script = format!("{WORKLOADS}/python/texts.py");
    let texts =
        ["a*", "ab", "why?", "whys", "{arch} {{x}}", "'q' \"r\" \\", "line\nbreak\x7f", "== x"];
    let arguments = [&["--name", "{out} \"1\"", "--", "python3", &script][..], &texts].concat();
    let manifest = passing_manifest(&project, &arguments);
    for part in [
        r#"{ marker = "*", where = { name = "== a*" }, count = 1 }"#,
        r#"{ marker = "*", where = { name = "== why?" }, count = 1 }"#,
        r#"{ marker = "{{arch}} {{{x}}}", count = 1 }"#,
        r#"{ marker = "line\nbreak\u007F", count = 1 }"#,
    ] {
        assert_contains(&manifest, part);
    }
}

#[test]
fn thousands_of_markers_give_a_short_file() {
    let script = "
import os, random, roctx, string
for step in range(3000):
    roctx.mark(f'step {step} of {os.getpid()} at {id(object()):#x}')
    word = ''.join(random.choices(string.ascii_lowercase, k=12))
    roctx.mark('job ' + word)
    roctx.mark(word)
";
    let manifest = passing_manifest(&Project::new(&[]), &["python3", "-c", script]);
    assert_contains(
        &manifest,
        r#"expect = [
  { marker = "step * of * at *", count = 3000 },
  { marker = "job *", count = 3000 },
  { marker = "*", count = 9000 },
"#,
    );
    assert!(manifest.lines().count() < 15, "{manifest}");
}

#[test]
fn what_cannot_be_written_is_explained() {
    let project = Project::new(&[("mine.toml", "kept")]);
    let fails = "import roctx; roctx.mark('m'); exit(3)";
    for (arguments, message) in [
        (&["-o", "mine.toml", "true"][..], "mine.toml exists already"),
        (&["-o", "new.toml", "true"], "no kernel, copy or marker was traced"),
        (&["-o", "new.toml", "python3", "-c", fails], "`python3` ended with exit code 3"),
        (&["./absent"], "cannot run `./absent`"),
        (&["--allow-failure", "mkdir", "once"], "exit code 0 and another with exit code 1"),
    ] {
        let finished = project.rocspec(&["init"]).args(arguments).assert().code(2).stdout("");
        assert_contains(&stderr(&finished), message);
    }
    assert_eq!(fs::read_to_string(project.path("mine.toml")).unwrap(), "kept");
    assert!(!project.path("new.toml").exists());
    let manifest = passing_manifest(&project, &["--allow-failure", "python3", "-c", fails]);
    assert_contains(&manifest, "exit = { code = 3 }");
}
