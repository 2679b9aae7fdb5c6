//! Several software GPUs. `manifests/features.toml` passes data between two.

use super::{PATIENCE, run, scenarios};
use crate::support::{Project, assert_contains, stderr, stdout};

const COUNTING: &str = r#"
[defaults]
command = ["./scenarios", "count"]
expect = [{ stdout = "{gpus} devices" }]

[[test]]
name = "{gpus} for any"

[[test]]
name = "{gpus} for three"
gpus = 3

[[test]]
name = "nine"
gpus = 9
"#;

fn with_gpus(
    project: &Project,
    command: &str,
    gpus: &str,
    rest: &str,
) -> assert_cmd::assert::Assert {
    let mut command = project.rocspec(&[command, "--backend", "sim", "--gpus", gpus]);
    command.args(rest.split(' ')).timeout(PATIENCE).assert()
}

#[test]
fn there_is_one_gpu_unless_a_flag_asks_for_more() {
    let project = scenarios();
    run(&project, "./scenarios count").success().stdout("1 devices\n");
    with_gpus(&project, "run", "8", "./scenarios count kernel").stdout("8 devices\nstored 7\n");
    with_gpus(&project, "trace", "2", "--hip-trace -- ./scenarios count").stdout("2 devices\n");
    with_gpus(&project, "run", "0", "true").code(2);
    assert_contains(&stderr(&with_gpus(&project, "run", "9", "true").code(2)), "at most 8");
}

#[test]
fn a_test_gets_as_many_gpus_as_it_needs_or_is_skipped() {
    let project = scenarios();
    project.write("m.toml", COUNTING);
    for (gpus, three) in [("2", 3), ("4", 4)] {
        let report = stdout(&with_gpus(&project, "test", gpus, "--manifest m.toml").success());
        assert_contains(&report, &format!("m::{gpus} for any::"));
        assert_contains(&report, &format!("m::{three} for three::"));
        assert_contains(&report, "it needs 9 GPUs, and the machine has 8");
        assert_contains(&report, "2 passed; 0 failed; 1 ignored");
    }
}

#[test]
fn a_kernel_reaches_another_gpus_memory_only_with_peer_access() {
    let project = scenarios();
    with_gpus(&project, "run", "2", "./scenarios befriend trespass").success().stdout("stored 7\n");
    let refused = with_gpus(&project, "run", "2", "./scenarios trespass").failure();
    assert_contains(&stderr(&refused), "stopped: access to unmapped address");
}
