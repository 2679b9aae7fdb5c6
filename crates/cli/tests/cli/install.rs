//! Installing the toolchain, with a package manager that downloads nothing.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Project, assert_contains, stderr};

/// The first time, it kills the rocspec that started it and works on until `finish` is written to.
const KILLER: &str = r#"#!/bin/sh
cd "$PROJECT"
[ -e started ] && { echo "no network"; exit 1; }
: > started
kill -KILL $PPID
read word < finish
"#;

fn with_micromamba(script: &str) -> Project {
    let project = Project::new(&[("bin/micromamba", script)]);
    fs::set_permissions(project.path("bin/micromamba"), Permissions::from_mode(0o755)).unwrap();
    project
}

#[test]
fn an_installer_that_outlives_a_killed_rocspec_keeps_the_next_one_out() {
    let project = with_micromamba(KILLER);
    assert!(Command::new("mkfifo").arg(project.path("finish")).status().unwrap().success());
    let mut rocspec = Command::new(env!("CARGO_BIN_EXE_rocspec"));
    rocspec.args(["run", "--backend", "sim", "--", "true"]).stderr(Stdio::piped());
    rocspec.env("PATH", project.path("bin")).env("PROJECT", project.path(""));
    rocspec.env("ROCSPEC_CACHE_DIR", project.path("cache"));
    assert_eq!(rocspec.output().unwrap().status.code(), None);

    let mut second = rocspec.spawn().unwrap();
    let mut lines = BufReader::new(second.stderr.take().unwrap()).lines().map(Result::unwrap);
    let first_line = lines.next().unwrap();
    fs::write(project.path("finish"), "now\n").unwrap();
    let rest = lines.collect::<Vec<_>>().join("\n");
    assert_eq!(second.wait().unwrap().code(), Some(2));
    assert_contains(&first_line, "waiting for another rocspec");
    assert_contains(&rest, "1/3 the ROCm runtime");
    assert_contains(&rest, "no network");
}

#[test]
fn micromamba_reads_the_users_settings_and_leaves_their_home_alone() {
    let script = "#!/bin/sh\nset -e\n: > ~/.conda/environments.txt\ncat ~/.condarc\nexit 1\n";
    let project = with_micromamba(script);
    project.write("home/.condarc", "my own mirror");
    let mut install = project.rocspec(&["run", "--", "true"]);
    install.env("PATH", format!("{}:/bin", project.path("bin").display()));
    install.env("HOME", project.path("home")).env("ROCSPEC_CACHE_DIR", project.path("cache"));
    assert_contains(&stderr(&install.assert().code(2)), "my own mirror");
    assert!(!project.path("home/.conda").exists());
}
