//! cmake/Rocspec.cmake, under real `cmake` and `ctest`.

use assert_cmd::Command;

use crate::Test;
use crate::support::{Project, assert_contains, stderr, stdout};

pub const TESTS: &[Test] =
    &[("ctest::each_case_is_a_test", &["cmake", "ctest"], each_case_is_a_test)];

const LISTS: &str = r#"
cmake_minimum_required(VERSION 3.18)
project(example NONE)
enable_testing()
include(Rocspec)
rocspec_discover_tests(MANIFEST "my cases.toml" ARCH gfx942 gfx90a BACKEND sim PREFIX gpu/
                       PROPERTIES LABELS traced)
"#;

const ODD_NAME: &str = r#"a;b [c "d" $e \ #f ]==] <größe>: test"#;

const MANIFEST: &str = r#"
[defaults]
command = ["true"]
skip = [{ arch = "gfx90a", reason = "not there" }]

[[test]]
name = "unchecked"
expect = [{ counter = "GRBM_COUNT" }]
"#;

const LIAR: &str = r#"
[[test]]
name = "liar"
command = ["sh", "-c", "echo; echo 'test result: ok. 0 passed; 0 failed; 1 ignored'; exit 1"]
"#;

fn each_case_is_a_test() {
    let manifest = format!("{MANIFEST}\n[[test]]\nname = '{ODD_NAME}'\n");
    let project = Project::new(&[("CMakeLists.txt", LISTS), ("my cases.toml", &manifest)]);
    Command::new("cmake")
        .args(["-S.", "-Bbuild"])
        .arg(concat!("-DCMAKE_MODULE_PATH=", env!("CARGO_MANIFEST_DIR"), "/../../cmake"))
        .arg(concat!("-DROCSPEC_EXECUTABLE=", env!("CARGO_BIN_EXE_rocspec")))
        .current_dir(project.path(""))
        .assert()
        .success();
    let ctest = || {
        let mut command = Command::new("ctest");
        command.args(["-L", "traced", "--output-on-failure"]).current_dir(project.path("build"));
        command.env("TMPDIR", project.path("")).assert()
    };
    let assert_verdict = |output: &str, case: &str, verdict: &str| {
        let name = format!(": gpu/my cases::{case} .");
        assert_contains(output.lines().find(|line| line.contains(&name)).expect(output), verdict);
    };

    let output = stdout(&ctest().success());
    assert_contains(&output, "out of 4");
    assert_verdict(&output, &format!("{ODD_NAME}::gfx942"), "Passed");
    assert_verdict(&output, &format!("{ODD_NAME}::gfx90a"), "Skipped");
    assert_verdict(&output, "unchecked::gfx942", "Skipped");

    // From here on the manifest changes, and nothing is configured again.
    project.write("my cases.toml", &format!("{manifest}{LIAR}"));
    assert_verdict(&stdout(&ctest().failure()), "liar::gfx942", "Failed");

    project.write("my cases.toml", &format!("{manifest}expcet = []"));
    assert_contains(&stderr(&ctest().failure()), "expcet");
}
