//! The ways into the checking mode, and how it ends a run. `manifests/checking.toml` has the bugs.

use crate::support::{Project, assert_contains, stderr, stdout};

/// Which work-items overrun the list depends on the order in which work-groups run.
const OVERRUN: &str = "#include <hip/hip_runtime.h>
__global__ void append(int* count, char* list) {
    list[atomicAdd(count, 1)] = 1;
}
int main(int argc, char**) {
    int* count; char* list;
    if (hipMalloc(&count, 4) || hipMemset(count, 0, 4) || hipMalloc(&list, 6400)) return 9;
    append<<<200, 64>>>(count, list);
    return hipDeviceSynchronize() ? 9 : argc - 1;
}";

#[test]
fn a_finding_fails_a_run_and_reads_the_same_each_time() {
    let project = Project::new(&[("a.hip", OVERRUN)]);
    project.rocspec(&["build", "a.hip", "-o", "a", "--", "-g"]).assert().success();
    let run = |line: &str, code| {
        stderr(&project.rocspec(&Vec::from_iter(line.split(' '))).assert().code(code))
    };
    assert_eq!(run("run --backend sim -- ./a", 0), "");
    let report = run("run --backend sim --check -- ./a", 1);
    let place =
        "at a.hip:3: work-item (0, 0, 0) of work-group (100, 0, 0) writes 1 byte at address 0x";
    assert_contains(&report, &format!("access in kernel `append(int*, char*)` {place}"));
    assert_contains(&report, "checking found 1 bug\n");
    assert_eq!(run("run --backend sim --check -- ./a its own status", 3), report);
    assert_contains(&run("trace --check --kernel-trace -- ./a", 1), place);
    assert_contains(&run("run --check -- true", 0), "ran no kernel");
}

#[test]
fn the_flag_checks_a_test_that_has_no_key() {
    // An axis may have the key's name.
    let manifest = "[[test]]\nname = 't'\nhip = '../a.hip'\nmatrix.check = [1]";
    let project = Project::new(&[("a.hip", OVERRUN), ("manifests/m.toml", manifest)]);
    project.rocspec(&["test"]).assert().success();
    let failed = stdout(&project.rocspec(&["test", "--check"]).assert().code(1));
    assert_contains(&failed, "a.hip:3: work-item (0, 0, 0) of work-group (100, 0, 0)");
    assert_contains(&failed, "--check --exact");
}

#[test]
fn what_cannot_be_checked_does_not_pass() {
    let manifest = "[[test]]\nname = 't'\ncommand = ['true']\ncheck = true";
    let project =
        Project::new(&[("manifests/m.toml", manifest), ("rocm/lib/libamdhip64.so.7", "")]);
    let printed = |words: &[&str], code| {
        let ended =
            project.rocspec(words).env("ROCM_PATH", project.path("rocm")).assert().code(code);
        stdout(&ended) + &stderr(&ended)
    };
    assert_contains(&printed(&["test", "--strict", "--backend", "sim"], 1), "ran no kernel");
    project.add_card();
    let reason = "only the software GPU has the checking mode";
    assert_contains(&printed(&["test"], 0), "1 ignored");
    assert_contains(&printed(&["test", "--strict"], 1), reason);
    assert_contains(&printed(&["run", "--check", "--", "true"], 2), reason);
}
