//! `rocspec cmake`, on a copy of examples/image and on a project that uses HIP's packages.

use std::fs;
use std::path::{Path, PathBuf};

use assert_cmd::Command;
use assert_cmd::assert::Assert;

use crate::Test;
use crate::support::{Project, assert_contains, stderr, stdout};

const PROGRAMS: &[&str] = &["cmake", "ctest", "make"];

pub const TESTS: &[Test] = &[
    ("cmake::the_example_passes_and_each_fault_is_caught", PROGRAMS, each_fault_is_caught),
    ("cmake::the_example_is_built_by_its_manifest", PROGRAMS, the_manifest_builds),
    ("cmake::the_packages_of_hip_are_found", PROGRAMS, the_packages_of_hip_are_found),
];

/// Each fault, the start of the one expectation that it fails, and what the failure must say.
const FAULTS: [(&str, &str, &str); 3] = [
    ("EXTRA_COPY", r#"copy "*" where inside"#, r#"3 x "DEVICE_TO_HOST""#),
    ("LOST_FUSION", r#"kernel "*" where inside"#, r#"should be "invert", but is "clip("#),
    ("UNCOALESCED", r#"counter "SIM_CACHE_LINES_READ""#, r#""invert(Image)": value is 32768"#),
];

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn example() -> Project {
    let project = Project::new(&[]);
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(in_repository("examples/image/.")).arg(project.path("")).assert().success();
    project
}

/// Runs `script` in the surroundings of [`Project::rocspec`], with that program on `PATH`.
fn shell(project: &Project, script: &str) -> Assert {
    let rocspec = project.rocspec(&[]);
    let folder = Path::new(rocspec.get_program()).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(project.path(""));
    for (name, value) in rocspec.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.env("PATH", path).env("TMPDIR", project.path("")).assert()
}

fn each_fault_is_caught() {
    let project = example();
    let page = fs::read_to_string(in_repository("docs/cmake.md")).unwrap();
    let commands = page.split("```").find_map(|block| block.strip_prefix("sh\n")).unwrap();
    assert_contains(&stdout(&shell(&project, commands).success()), "0 tests failed out of 2");

    for (fault, expected, found) in FAULTS {
        shell(&project, &format!("cmake build -DFAULT={fault}; cmake --build build")).success();
        let test = "ctest --test-dir build --output-on-failure -R frames";
        let report = stdout(&shell(&project, test).failure());
        assert_eq!(report.matches("expected: ").count(), 1, "{report}");
        assert_contains(&report, &format!("expected: {expected}"));
        assert_contains(&report, found);
        assert_contains(&report, "--build-dir=");
    }
}

fn the_manifest_builds() {
    let finished = shell(&example(), "rocspec test --strict --arch gfx1100").success();
    assert_contains(&stdout(&finished), "2 passed");
}

const PACKAGES: &str = r#"
cmake_minimum_required(VERSION 3.21)
project(packages CXX)
find_package(hip 6 REQUIRED)
find_package(HIP REQUIRED)
find_package(hiprtc REQUIRED)
find_package(hsa-runtime64 REQUIRED)
add_executable(wave wave.cpp)
target_link_libraries(wave hip::device hiprtc::hiprtc)
enable_testing()
add_test(NAME wave COMMAND wave)
"#;

const WAVE: &str = r#"
#include <hip/hip_runtime.h>
#include <stdio.h>
__global__ void measure(int* lanes) { *lanes = warpSize; }
int main() {
  int* lanes;
  if (hipHostMalloc(&lanes, sizeof(int))) return 1;
  measure<<<1, 1>>>(lanes);
  if (hipDeviceSynchronize()) return 1;
  printf("%d lanes\n", *lanes);
}
"#;

fn the_packages_of_hip_are_found() {
    let project = Project::new(&[("CMakeLists.txt", PACKAGES), ("wave.cpp", WAVE)]);
    let script = r#"
        cmake -B build --toolchain "$(rocspec cmake --arch gfx1100 --print-toolchain)"
        cmake --build build
        ctest --test-dir build --verbose"#;
    assert_contains(&stdout(&shell(&project, script).success()), "32 lanes");

    let refused = shell(&project, "rocspec cmake --arch gfx90a -B build").failure();
    assert_contains(&stderr(&refused), "configured for sim gfx1100, not for sim gfx90a");
}
