//! `solution` rows: where they come from, and what is skipped or refused.

use crate::support::{Project, assert_contains, stderr, stdout};

const LOG: &str = include_str!("../../../../manifests/recordings/tune.log");

/// What `rocspec` prints about a test with these keys, given that it exits with `code`.
#[track_caller]
fn run(command: &str, keys: &str, code: i32) -> String {
    let manifest = format!("[[test]]\nname = 't'\n{keys}");
    let project = Project::new(&[("manifests/m.toml", &manifest), ("manifests/tune.log", LOG)]);
    let finished = project.rocspec(&Vec::from_iter(command.split(' '))).assert().code(code);
    stdout(&finished) + &stderr(&finished)
}

#[test]
fn only_a_sweep_or_a_workload_has_a_case_per_architecture() {
    let list = |keys| run("test --list --arch gfx90a,gfx942", keys, 0);
    assert_contains(&list("perf = ['--devices', 'cards.toml', 'tune.log']"), "m::t: test");
    assert_contains(&list("perf = ['sweep.toml']"), "m::t::gfx90a: test\nm::t::gfx942: test");
    assert_contains(&list("perf = []\ncommand = ['true']"), "m::t::gfx90a: test");
}

#[test]
fn what_follows_from_simulated_times_is_skipped() {
    for expectation in [
        "solution = '*', each = { efficiency = '> 99%' }",
        "solution = '*', each = { winner = true }",
        "solution = '*', where = { within_noise = true }, count = 0",
        "sql = 'SELECT name FROM solution WHERE winner', count = 0",
    ] {
        let expect = format!("expect = [{{ {expectation} }}]");
        let simulated = run("test", &format!("command = ['cat', 'tune.log']\n{expect}"), 0);
        assert_contains(&simulated, "1 ignored");
        run("test", &format!("perf = ['tune.log', '--gpu', 'MI300X']\n{expect}"), 1);
    }
}

#[test]
fn a_workload_that_gives_no_result_fails() {
    for perf in ["[]", "['{out}/absent.log']"] {
        let report = run("test", &format!("command = ['true']\nperf = {perf}"), 1);
        assert_contains(&report, "no solution rows at all");
    }
}

#[test]
fn wrong_uses_are_errors() {
    for (keys, cause) in [
        ("perf = []", "must name a file"),
        ("perf = ['absent.log']", "cannot read manifests/absent.log"),
        ("perf = ['absent.toml']", "cannot read manifests/absent.toml"),
        ("perf = ['tune.log', '--gup']", "'--gup'"),
        ("perf = ['tune.log']\ncommand = ['true']", "beside a workload"),
        ("perf = ['{out}/../stdout']\ncommand = ['true']", "beside a workload"),
        ("perf = ['tune.log']\nrecording = 'trace'", "a test of its own"),
        ("perf = ['tune.log']\nexpect = [{ kernel = '*' }]", "has no kernel rows"),
        ("perf = ['{file}']\nlet.file = 'a.toml'", "cannot decide whether"),
    ] {
        assert_contains(&run("check manifests", keys, 2), cause);
    }
    assert_contains(&run("test", "perf = ['absent.log']", 2), "absent.log");
    assert_contains(&run("test", "perf = ['absent.toml']", 2), "absent.toml");
    assert_contains(&run("test", "perf = ['tune.log', '--gpu', 'MI3']", 2), "MI300X");
}
