//! Programs that are killed: what is said of them, and what they leave behind.

use std::fs;
use std::path::Path;

use super::{OFFLOAD, PATIENCE, build, run, scenarios};
use crate::support::{Project, assert_contains, stderr, stdout};

const ENDLESS: &str = r#"
[defaults]
timeout = "5s"

[[test]]
name = "hip"
command = ["./scenarios", "kernel", "endless", "wait"]

[[test]]
name = "openmp-behind-a-shell"
command = ["sh", "-c", "./offload endless; true"]
"#;

/// HIP's compiler is told to keep its folders, as it does when it is killed at work.
const COMPILING: &str = r#"
[[test]]
name = "compiling"
env = { AMD_COMGR_SAVE_TEMPS = "1" }
command = ["sh", "-c", 'ROCSPEC_SIM_CACHE=cold ./scenarios kernel; ls "$TMPDIR" >&2; kill -KILL $$']
"#;

/// The report of a manifest whose `cases` all fail, and must leave nothing but their output.
fn fail_tidily(project: &Project, manifest: &str, cases: usize) -> String {
    project.write("m.toml", manifest);
    fs::create_dir(project.path("tmp")).unwrap();
    let mut test = project.rocspec(&["test", "--manifest", "m.toml", "--test-threads", "2"]);
    let ended = test.env("TMPDIR", project.path("tmp")).timeout(PATIENCE).assert().code(1);

    let entries = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = entries(&project.path("tmp")).flat_map(|run| entries(&run));
    let mut left: Vec<_> = folders.flat_map(|case| entries(&case)).collect();
    left.sort();
    let names: Vec<_> = left.iter().filter_map(|path| path.file_name()).collect();
    assert_eq!(names, ["out", "stderr", "stdout"].repeat(cases));
    stdout(&ended)
}

/// `./offload` says in `output` which file its runtime made in `/dev/shm`.
fn assert_unregistered(output: &str) {
    let file = output.lines().find_map(|line| Some(line.split_once("made /")?.1)).expect(output);
    assert!(!Path::new("/").join(file).exists(), "{file} is left");
}

#[test]
fn an_endless_kernel_is_named_and_its_case_leaves_only_its_output() {
    let project = scenarios();
    build(&project, OFFLOAD, "offload", &["--openmp"]);
    // This fills the cache of HIP's own kernels, so that the time is not spent on compiling them.
    run(&project, "./scenarios kernel").success();
    let report = fail_tidily(&project, ENDLESS, 2);
    let named = "timed out after 5s, with kernel `demo::await(int volatile*)` still running\n";
    assert_contains(&report, named);
    assert_contains(&report, "timed out after 5s, with kernel `__omp_offloading_");
    assert_unregistered(&report);
}

#[test]
fn the_folders_of_hips_compiler_go_with_a_killed_case() {
    assert_contains(&fail_tidily(&scenarios(), COMPILING, 1), "| comgr-");
}

#[test]
fn a_fault_in_an_openmp_kernel_leaves_no_file() {
    let project = Project::new(&[]);
    build(&project, OFFLOAD, "offload", &["--openmp"]);
    let message = stderr(&run(&project, "./offload wild").failure());
    assert_contains(&message, "unmapped address 0x7000");
    assert_unregistered(&message);
}
