//! `rocspec test`: verdicts, messages and exit statuses.

use std::process::Stdio;
use std::time::{Duration, Instant};

use assert_cmd::assert::Assert;

use crate::support::{Project, assert_contains, stderr, stdout};

fn test(manifest: &str, arguments: &[&str]) -> Assert {
    let project = Project::new(&[("manifests/m.toml", manifest)]);
    project.rocspec(&["test"]).args(arguments).env("TMPDIR", project.path("")).assert()
}

fn shell_test(script: &str, rest: &str) -> String {
    format!("[[test]]\nname = 't'\ncommand = ['sh', '-c', '''{script}''']\n{rest}")
}

/// Waits for `condition`, generously, since the machine may be busy.
#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn assert_all_end(pids: &str) {
    assert!(!pids.trim().is_empty());
    for pid in pids.split_whitespace() {
        let status = || std::fs::read_to_string(format!("/proc/{pid}/status"));
        eventually(|| status().map_or(true, |status| status.contains("zombie")));
    }
}

#[test]
fn a_suite_that_is_wrong_on_purpose_fails_and_says_why() {
    let project = Project::new(&[]);
    let finished = (project.rocspec(&["test", "--manifest", "wrong.toml", "--test-threads", "1"]))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wrong"))
        .env("TMPDIR", project.path(""))
        .assert()
        .code(1);
    let filters =
        vec![(r"kept in: .*/rocspec-\w+", "kept in: [RUN]"), (r"finished in .*", "finished")];
    insta::with_settings!({ filters => filters }, { insta::assert_snapshot!(stdout(&finished)) });
}

#[test]
fn a_misspelt_key_is_an_error_that_suggests_the_right_one() {
    let message = stderr(&test(&shell_test("true", "expcet = []"), &[]).code(2));
    assert_contains(&message, "manifests/m.toml:4: unknown key `expcet`");
    assert_contains(&message, "did you mean `expect`?");
}

#[test]
fn what_cannot_be_run_is_an_error_even_under_xfail() {
    for (workload, cause) in [
        ("python = 'absent.py'", "cannot read manifests/absent.py"),
        ("command = ['no-such-program']", "cannot run `no-such-program`"),
        (
            "command = ['true']\nbuild = [['sh', '-c', 'echo broken; exit 3']]",
            "exit code 3\n  | broken",
        ),
        ("command = ['true']\ncwd = 'absent'", "cannot enter manifests/absent"),
    ] {
        let manifest = format!("[[test]]\nname = 't'\nxfail = [{{ reason = 'r' }}]\n{workload}");
        assert_contains(&stdout(&test(&manifest, &[]).code(2)), cause);
    }
}

#[test]
fn selecting_nothing_is_an_error() {
    assert_contains(
        &stderr(&test(&shell_test("true", ""), &["absent"]).code(2)),
        "no test was selected",
    );
    test(&shell_test("true", ""), &["--backend", "amd"]).code(2);
}

#[test]
fn a_stated_exit_is_required() {
    test(&shell_test("exit 3", "exit = { code = 3 }"), &[]).success();
    test(&shell_test("kill -ABRT $$", "exit = { signal = 'SIGABRT' }"), &[]).success();
    assert_contains(
        &stdout(&test(&shell_test("true", "exit = { code = 3 }"), &[]).code(1)),
        "found: exit code 0",
    );
}

#[test]
fn simulated_time_is_reported_as_skipped() {
    let manifest = |rest: &str| {
        format!(
            "[[test]]\nname = 't'\ncommand = ['python3', '-c', 'import roctx; roctx.mark(\"m\")']\n\
             expect = [{{ marker = 'm', each = {{ duration = '< 1s' }}{rest} }}]"
        )
    };
    assert_contains(&stdout(&test(&manifest(""), &[]).success()), "0 passed; 0 failed; 1 ignored");
    let partial = stdout(&test(&manifest(", count = 1"), &[]).success());
    assert_contains(
        &partial,
        "partial: m::t::gfx942\n  skipped manifests/m.toml:4: marker \"m\": each duration < 1s",
    );
}

#[test]
fn a_skipped_case_is_listed_as_ignored_and_not_run() {
    let manifest =
        shell_test("exit {n}", "matrix.n = [0, 1]\nskip = [{ n = 1, reason = 'known' }]");
    let listed = test(&manifest, &["--list", "--format", "terse", "--ignored"]).success();
    assert_eq!(stdout(&listed), "m::t::n=1::gfx942: test\n");
    assert_contains(&stdout(&test(&manifest, &[]).success()), "ignored: m::t::n=1::gfx942: known");
    test(&manifest, &["--ignored"]).code(1);
}

#[test]
fn the_command_in_a_failure_runs_that_case_again() {
    let project =
        Project::new(&[("my tests/é.toml", &shell_test("false", "matrix.x = ['a b', 'c']"))]);
    let run = |words: &[&str]| {
        stdout(&project.rocspec(words).env("TMPDIR", project.path("")).assert().code(1))
    };
    let report = run(&["test", "--manifest", "my tests"]);
    let command = report.lines().find_map(|line| line.strip_prefix("run again: rocspec ")).unwrap();
    let words = shlex::split(command).unwrap();
    assert_contains(
        &run(&words.iter().map(String::as_str).collect::<Vec<_>>()),
        "0 passed; 1 failed",
    );
}

/// Starts a child in the group, a daemon, and one that also forgets its environment.
const FAMILY: &str = "trap '' TERM; sleep 600 & a=$!; setsid env -i sleep 600 & b=$!; \
                      c=$(setsid sleep 600 >/dev/null & echo $!); echo $$ $a $b $c > p; mv p pids; wait";

#[test]
fn a_time_out_ends_every_descendant() {
    let project = Project::new(&[("manifests/m.toml", &shell_test(FAMILY, "timeout = '3s'"))]);
    project.rocspec(&["test"]).env("TMPDIR", project.path("")).assert().code(1);
    assert_all_end(&std::fs::read_to_string(project.path("manifests/pids")).unwrap());
}

#[test]
fn an_interrupt_leaves_nothing_behind_and_still_reports() {
    let project = Project::new(&[("manifests/m.toml", &shell_test(FAMILY, "")), ("tmp/keep", "")]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rocspec"));
    command
        .args(["test", "--backend", "sim"])
        .current_dir(project.path(""))
        .env("TMPDIR", project.path("tmp"));
    let runner = command.stdout(Stdio::piped()).spawn().unwrap();
    eventually(|| project.path("manifests/pids").exists());
    assert_cmd::Command::new("sh")
        .args(["-c", &format!("kill -INT {}", runner.id())])
        .assert()
        .success();
    let finished = Assert::new(runner.wait_with_output().unwrap()).code(130);
    assert_contains(&stdout(&finished), "interrupted");
    assert_all_end(&std::fs::read_to_string(project.path("manifests/pids")).unwrap());
    assert_eq!(std::fs::read_dir(project.path("tmp")).unwrap().count(), 1);
}
