//! `rocspec run`, and the choice of backend.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;

use rocspec_toolchain::Toolchain;

use crate::support::{Project, assert_contains, stderr, stdout};

/// Opens HIP only after an extension module could have loaded the system's libstdc++.
const COUNT_GPUS: &str = "
import ctypes, roctx
ctypes.CDLL('libstdc++.so.6')
count = ctypes.c_int()
print(ctypes.CDLL('libamdhip64.so').hipGetDeviceCount(ctypes.byref(count)), count.value)";

#[test]
fn arguments_and_streams_are_the_programs_own() {
    let project = Project::new(&[]);
    let mut printf = project.rocspec(&["run", "--", "printf", "%s|", "--arch", "a b", "", "$HOME"]);
    let finished = printf.arg(OsStr::from_bytes(b"\xff")).assert().success();
    assert_eq!(finished.get_output().stdout, b"--arch|a b||$HOME|\xff|");
    assert_contains(&stderr(&finished), "using backend sim");
    project
        .rocspec(&["run", "--backend", "sim", "cat", "-u"])
        .write_stdin("in")
        .assert()
        .stdout("in")
        .stderr("");
}

#[test]
fn it_ends_as_the_program_did() {
    let project = Project::new(&[]);
    project.rocspec(&["run", "--", "sh", "-c", "exit 37"]).assert().code(37);
    let killed = project.rocspec(&["run", "--", "sh", "-c", "kill -TERM $$"]).output().unwrap();
    assert_eq!(killed.status.signal(), Some(15));
    let lost = project.rocspec(&["run", "--", "./lost"]).assert().code(2);
    assert_contains(&stderr(&lost), "cannot run ./lost");
}

#[test]
fn python_finds_the_software_gpu_whatever_it_inherits() {
    let project = Project::new(&[("own/mine.py", "")]);
    let mut python =
        project.rocspec(&["run", "--", "python3", "-c", &format!("import mine{COUNT_GPUS}")]);
    python.envs(["HIP", "ROCR", "CUDA"].map(|runtime| (format!("{runtime}_VISIBLE_DEVICES"), "1")));
    python.env("HSA_OVERRIDE_GFX_VERSION", "10.3.0").env("TMPDIR", project.path("lost"));
    python.env("PYTHONPATH", project.path("own")).assert().success().stdout("0 1\n");
}

#[test]
fn a_cache_may_have_a_blank_in_its_path() {
    let project = Project::new(&[]);
    std::fs::create_dir(project.path("my cache")).unwrap();
    let installed = Toolchain::pinned().unwrap().cache().root().join("toolchains");
    std::os::unix::fs::symlink(installed, project.path("my cache/toolchains")).unwrap();
    let mut python =
        project.rocspec(&["run", "--backend", "sim", "--", "python3", "-c", COUNT_GPUS]);
    python
        .env("ROCSPEC_CACHE_DIR", project.path("my cache"))
        .assert()
        .success()
        .stdout("0 1\n")
        .stderr("");
}

#[test]
fn a_card_gets_the_users_rocm_and_no_software_gpu() {
    let project = Project::new(&[("rocm/lib/libamdhip64.so.7", "")]);
    project.add_card();
    let mut env = project.rocspec(&["run", "--", "env"]);
    env.env("ROCM_PATH", project.path("rocm"))
        .env("HIP_VISIBLE_DEVICES", "0")
        .env_remove("ROCR_VISIBLE_DEVICES");
    let finished = env.assert().success();
    assert_contains(&stderr(&finished), "using backend amd (gfx942)");
    let variables = stdout(&finished);
    assert_contains(&variables, &format!(":{}", project.path("rocm/lib").display()));
    assert_contains(&variables, "HIP_VISIBLE_DEVICES=0");
    assert!(!variables.contains("librocspec_sim"), "{variables}");
}

#[test]
fn a_backend_that_cannot_run_is_refused_before_the_program_starts() {
    let project = Project::new(&[]);
    let refusal = |flags: &[&str]| {
        let mut echo = project.rocspec(&["run"]);
        stderr(&echo.args(flags).args(["--", "echo", "ran"]).assert().code(2).stdout(""))
    };
    assert_contains(&refusal(&["--backend", "amd"]), "needs an AMD card");
    assert_contains(&refusal(&["--backend", "nvidia"]), "only for benchmarks");
    assert_contains(&refusal(&["--arch", "gfx9999"]), "does not model `gfx9999`");
    project.add_card();
    std::fs::remove_file(project.path("machine/dev/kfd")).unwrap();
    assert_contains(&refusal(&[]), "present but unusable: /dev/kfd is missing");
}
