//! Our files against those that `rocprofv3` wrote for the same program.

use std::path::Path;

use assert_cmd::Command;

use crate::Test;
use crate::support::Project;

pub const TESTS: &[Test] = &[("formats::match_those_of_rocprofv3", match_those_of_rocprofv3)];

fn match_those_of_rocprofv3(data: &Path) {
    let project = Project::new(&[]);
    project
        .rocspec(&["trace", "--marker-trace", "-o", "out", "-f", "csv", "json", "rocpd"])
        .args(["--", "python3"])
        .arg(data.join("seeds/marker.py"))
        .args(["-n", "1", "-v", "6"])
        .assert()
        .success();
    Command::new("python3")
        .args(["-c", include_str!("formats.py")])
        .args([project.path(""), data.join("captures/rocprofv3/seed000")])
        .assert()
        .success();
}
