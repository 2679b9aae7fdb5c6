//! What a CI matrix needs of `rocspec test`: tags, tiers, shards, retries, baselines and `check`.

use assert_cmd::Command;

use crate::support::{Project, assert_contains, stderr, stdout};

fn project(manifest: &str) -> Project {
    Project::new(&[("manifests/m.toml", manifest)])
}

fn test(project: &Project, arguments: &str) -> Command {
    let mut command = project.rocspec(&["test"]);
    command.args(arguments.split_whitespace()).env("TMPDIR", project.path(""));
    command
}

/// The tests' own names in a listing.
fn listed(command: &mut Command) -> String {
    let listing = stdout(&command.args(["--list", "--format", "terse"]).assert().success());
    listing.lines().map(|line| line.split("::").nth(1).unwrap()).collect()
}

const FOUR: &str = "
    defaults.command = ['true']
    test = [
      { name = 'a', tags = ['fast'] },
      { name = 'b', tags = ['fast', 'mpi'], tier = 'standard' },
      { name = 'c', tier = 'comprehensive' },
      { name = 'd', tags = 'mpi', tier = 'full' },
    ]";

#[test]
fn tags_and_tiers_choose_tests() {
    let project = project(FOUR);
    for (arguments, expected) in [
        ("", "abcd"),
        ("--tag fast", "ab"),
        ("--tag fast --tag mpi", "abd"),
        ("--skip-tag mpi", "ac"),
        ("--tier standard", "ab"),
        ("--tier comprehensive --tag mpi", "b"),
    ] {
        assert_eq!(listed(&mut test(&project, arguments)), expected, "{arguments}");
    }
    assert_eq!(listed(test(&project, "").env("TEST_TYPE", "quick")), "a");
    test(&project, "--tag absent").assert().code(2);
}

#[test]
fn shards_come_from_a_flag_or_from_therocks_variables() {
    let project = project(FOUR);
    let therock = |arguments, index| {
        let mut command = test(&project, arguments);
        command.env("SHARD_INDEX", index).env("TOTAL_SHARDS", "3");
        command
    };
    assert_eq!(listed(&mut test(&project, "--shard 1/3")), "ad");
    assert_eq!(listed(&mut therock("", "3")), "c");
    assert_contains(&stderr(&therock("", "0").assert().code(2)), "SHARD_INDEX=0");
    // A case that another runner listed in this shard must not be sharded away again.
    assert_contains(&stdout(&therock("--exact m::c::gfx942", "3").assert().success()), "1 passed");
    assert_contains(&stdout(&test(&project, "--shard 5/5").assert().success()), "running 0 tests");
}

#[test]
fn a_case_that_passes_when_tried_again_is_flaky() {
    let manifest = "[[test]]\nname = 't'\nretries = 2\n\
                    command = ['sh', '-c', 'echo >> tries; test $(wc -l < tries) = 3']";
    let report = stdout(&test(&project(manifest), "").assert().success());
    assert_contains(&report, "flaky: m::t::gfx942: passed at attempt 3");
    assert_contains(&report, "expected exit code 0, found exit code 1");
    test(&project(manifest), "--retries 1").assert().code(1);
}

#[test]
fn a_baseline_is_needed_saved_for_each_case_and_then_enforced() {
    let project = project(
        "[[test]]\nname = 't'\ncommand = ['sh', '-c', 'seq $(($MORE + {n})); exit $CODE']\n\
         matrix.n = [1, 2, 3, 4]\nexpect = [{ stdout = '*', count = '<= baseline * 1.3' }]",
    );
    let run = |arguments, more, code| {
        test(&project, arguments).env("MORE", more).env("CODE", code).assert()
    };
    assert_contains(&stdout(&run("", "0", "0").code(1)), "no baseline is stored");
    run("--save-baseline", "0", "1").code(1);
    assert!(!project.path("manifests/m.baseline.json").exists(), "a run that failed was saved");

    run("--save-baseline", "0", "0").success();
    run("--manifest manifests/m.toml", "0", "0").success();
    assert_contains(&stdout(&run("", "1", "0").code(1)), "1 passed; 3 failed");

    project.write("manifests/m.baseline.json", "{\n\"schema\": 1,\n<<<<<<< HEAD");
    assert_contains(
        &stdout(&run("--save-baseline", "0", "0").code(2)),
        "m.baseline.json: key must be a string at line 3",
    );
}

#[test]
fn strict_fails_a_skipped_check() {
    let project =
        project("[[test]]\nname = 't'\ncommand = ['true']\nexpect = [{ counter = 'GRBM_COUNT' }]");
    assert_contains(
        &stdout(&test(&project, "").assert().success()),
        "ignored, `GRBM_COUNT` needs a card",
    );
    assert_contains(&stdout(&test(&project, "--strict").assert().code(1)), "`--strict` forbids");
}

#[test]
fn a_launcher_starts_the_tests_that_name_none() {
    let project = project(
        "defaults.command = ['printenv', 'BY']
         test = [
           { name = 'given', expect = [{ stdout = 'the flag' }] },
           { name = 'own', launcher = ['env', 'BY=the test'], expect = [{ stdout = 'the test' }] },
         ]",
    );
    test(&project, "").args(["--launcher", "env 'BY=the flag'"]).assert().success();
    test(&project, "").assert().code(1);
}

#[test]
fn check_reports_the_errors_of_all_files_and_runs_nothing() {
    let project = project("[[test]]\nname = 't'\ncommand = ['touch', 'ran']");
    project.rocspec(&["check"]).assert().success().stdout("1 case, no error\n");
    assert!(!project.path("manifests/ran").exists());

    project.write("manifests/a.toml", "[[test]]\nname = 'a'\nhip = 'absent.hip'\n[[test]]\nname = 'b'\ncommand = ['true']\ntier = 'quik'");
    project.write("manifests/b.toml", "[[test]]\nname = 't'\ncommand = ['true']\ntrace = ['--kernel-trace']\nexpect = [{ marker = 'm' }]");
    let errors = stderr(&project.rocspec(&["check", "manifests"]).assert().code(2));
    for error in [
        "a.toml:3: cannot read manifests/absent.hip",
        "a.toml:7: unknown tier `quik`",
        "b.toml:5: the flags of `trace` record no marker rows",
    ] {
        assert_contains(&errors, error);
    }
}

#[test]
fn a_manifest_saved_on_windows_in_a_folder_with_blanks_and_accents_works() {
    let manifest = "\u{feff}[[test]]\r\nname = 'é'\r\nhip = 'mon noyau é.hip'\r\n\
                    expect = [{ kernel = 'nothing', count = 1 }]\r\n";
    let source = "#include <hip/hip_runtime.h>\n__global__ void nothing() {}\n\
                  int main() { nothing<<<1, 1>>>(); return hipDeviceSynchronize(); }";
    let project =
        Project::new(&[("mes tests/é à.toml", manifest), ("mes tests/mon noyau é.hip", source)]);
    assert_contains(
        &stdout(&test(&project, "").args(["--manifest", "mes tests"]).assert().success()),
        "1 passed",
    );
}
