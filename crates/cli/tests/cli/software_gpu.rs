//! The software GPU under the real HIP and OpenMP runtimes: how it ends a program, and when it must not.

mod devices;
mod killed;

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::sync::LazyLock;
use std::time::Duration;

use assert_cmd::Command;
use assert_cmd::assert::Assert;

use crate::support::{Project, assert_contains, stderr};

const SCENARIOS: (&str, &str) = ("scenarios.hip", include_str!("software_gpu/scenarios.hip"));
const OFFLOAD: (&str, &str) = ("offload.cpp", include_str!("software_gpu/offload.cpp"));
const SIGABRT: i32 = 6;
/// Turns a hang into a failure.
const PATIENCE: Duration = Duration::from_secs(120);

/// Builds a source file into `out`, with `arguments` after the file's name.
fn build(project: &Project, (name, text): (&str, &str), out: &str, arguments: &[&str]) {
    project.write(name, text);
    project.rocspec(&["build", name, "-o", out]).args(arguments).assert().success();
}

/// A project that holds `./scenarios`, built for the software GPU.
fn scenarios() -> Project {
    static PROGRAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let project = Project::new(&[]);
        build(&project, SCENARIOS, "scenarios", &[]);
        fs::read(project.path("scenarios")).unwrap()
    });
    let project = Project::new(&[]);
    // Written by another process: a thread that forks while we held the file open would make it busy.
    let mut install = Command::new("install");
    install
        .arg("/dev/stdin")
        .arg(project.path("scenarios"))
        .write_stdin(&PROGRAM[..])
        .assert()
        .success();
    project
}

/// Runs the words of `line` on the software GPU.
fn run(project: &Project, line: &str) -> Assert {
    project
        .rocspec(&["run", "--backend", "sim", "--"])
        .args(line.split(' '))
        .timeout(PATIENCE)
        .assert()
}

/// The standard error of a scenario that must abort.
fn fault(scenario: &str) -> String {
    let ended = run(&scenarios(), &format!("./scenarios query {scenario} wait"));
    let status = ended.get_output().status;
    let signal = status.signal().or(status.code().map(|code| code - 128));
    assert_eq!(signal, Some(SIGABRT), "{}", stderr(&ended));
    stderr(&ended.stdout("gfx942:sramecc+:xnack- with 304 units\n"))
}

fn built_for(archs: &str) -> String {
    format!(
        "rocspec: software GPU: the program's GPU code was built for {archs}, but this GPU is a gfx942; \
         build it with `--arch gfx942`\n"
    )
}

#[test]
fn a_wild_address_names_kernel_address_and_instruction() {
    let message = fault("wild");
    assert_contains(&message, "kernel `void demo::store<float>(float*, float)` stopped");
    assert_contains(&message, "unmapped address 0x7000: `global_store_dword ");
    assert_contains(&message, " in its code object)");
}

#[test]
fn an_unknown_instruction_is_shown() {
    let message = fault("undecodable");
    assert_contains(&message, "kernel `demo::undecodable()` stopped: unknown instruction: `");
    assert_contains(&message, "ffffffff");
}

#[test]
fn a_failed_assertion_is_printed_before_its_trap() {
    let message = fault("assert");
    assert_contains(
        &message,
        "`answer == 42' failed.\nrocspec: software GPU: kernel `demo::insist(int)` stopped: trap 2",
    );
}

#[test]
fn device_memory_runs_out_with_the_error_of_hip() {
    let expected = "took 100 GiB, then hipErrorOutOfMemory, gave back 100 GiB\n";
    run(&scenarios(), "./scenarios memory").success().stdout(expected).stderr("");
}

#[test]
fn a_kernel_may_wait_for_another_stream() {
    run(&scenarios(), "./scenarios streams").success().stdout("released by 1\n");
}

#[test]
fn exit_finishes_queued_kernels_and_abandons_an_endless_one() {
    let project = scenarios();
    run(&project, "./scenarios greet").success().stdout("hello from the GPU\n").stderr("");
    run(&project, "./scenarios kernel endless").success().stdout("stored 7\n").stderr(
        "rocspec: software GPU: the program has exited, but kernel `demo::await(int volatile*)` is still \
         running; abandoning it\n",
    );
}

#[test]
fn a_forked_child_exits_and_leaves_the_gpu_to_its_parent() {
    let project = scenarios();
    let expected = "stored 7\nchild done\nchild exited with 5\nstored 7\n";
    run(&project, "./scenarios kernel fork kernel").success().stdout(expected).stderr("");
    let early = run(&project, "./scenarios fork-and-launch").success();
    early.stdout("stored 7\nchild done\nchild exited with 5\n");
}

#[test]
fn a_forked_child_that_uses_its_parents_gpu_is_told_why_it_cannot() {
    let ended = run(&scenarios(), "./scenarios kernel fork-and-launch kernel").success();
    assert_contains(&stderr(&ended), "a forked child cannot use the GPU that its parent opened");
    ended.stdout("stored 7\nchild exited with 2\nstored 7\n");
}

#[test]
fn hip_code_for_other_gpus_is_refused_when_it_is_used() {
    let project = scenarios();
    build(&project, SCENARIOS, "foreign", &["--arch", "gfx90a", "--", "--offload-arch=gfx1100"]);
    run(&project, "./foreign memory").success().stderr("");
    run(&project, "./foreign kernel").code(2).stdout("").stderr(built_for("gfx1100, gfx90a"));
}

#[test]
fn a_module_loads_if_one_of_its_targets_fits() {
    let project = scenarios();
    let load = |flag| {
        let source = ("module.hip", "__attribute__((global)) void nothing() {}");
        build(
            &project,
            source,
            "module.co",
            &["--arch", "gfx90a", "--", "--cuda-device-only", flag],
        );
        run(&project, "./scenarios module")
    };
    load("--offload-arch=gfx942").success().stdout("loaded\n");
    load("--gpu-bundle-output").code(2).stderr(built_for("gfx90a"));
    load("--no-gpu-bundle-output").code(2).stderr(built_for("gfx90a"));
}

#[test]
fn openmp_code_for_another_gpu_is_refused_when_it_is_used() {
    let project = Project::new(&[]);
    build(&project, OFFLOAD, "native", &["--openmp"]);
    build(&project, OFFLOAD, "foreign", &["--openmp", "--arch", "gfx90a"]);
    run(&project, "./native offload").success().stdout("ran on the GPU\n");
    run(&project, "./foreign").success().stdout("ran on the host\n");
    run(&project, "./foreign offload").code(2).stdout("").stderr(built_for("gfx90a"));
}

#[test]
fn the_start_up_compilation_is_kept_and_its_cache_may_be_broken() {
    let project = scenarios();
    let with = |variables| run(&project, &format!("env {variables} ./scenarios kernel"));
    // HIP cannot compile without a temporary folder, so a run that has none shows that it did not.
    let without_compiler = "ROCSPEC_SIM_CACHE=cache TMPDIR=missing";
    let cold = with(without_compiler).code(2);
    assert_contains(
        &stderr(&cold),
        "HIP cannot compile its own kernels; is missing a writable folder?",
    );
    with("ROCSPEC_SIM_CACHE=cache").success();
    with(without_compiler).success().stdout("stored 7\n");

    for file in fs::read_dir(project.path("cache")).unwrap() {
        fs::write(file.unwrap().path(), "damaged").unwrap();
    }
    with("ROCSPEC_SIM_CACHE=cache").success().stdout("stored 7\n");
    with(without_compiler).success();
    with("ROCSPEC_SIM_CACHE=scenarios/is/a/file").success().stdout("stored 7\n").stderr("");
}

#[test]
fn the_hosts_vector_instructions_can_be_chosen() {
    let project = scenarios();
    let with = |name| run(&project, &format!("env ROCSPEC_SIM_SIMD={name} ./scenarios kernel"));
    with("baseline").success().stdout("stored 7\n");
    let refusal = stderr(&with("neon").code(2));
    assert_contains(&refusal, "ROCSPEC_SIM_SIMD is \"neon\", but this processor has: baseline");
}

#[test]
fn python_can_open_a_hip_library() {
    let project = Project::new(&[(
        "load.py",
        "import ctypes\n\
         arguments = (ctypes.c_char_p * 2)(b'', b'kernel')\n\
         ctypes.CDLL('./scenarios.so').main(2, arguments)\n",
    )]);
    build(&project, SCENARIOS, "scenarios.so", &["--", "-shared", "-fPIC"]);
    run(&project, "python3 load.py").success().stdout("stored 7\n").stderr("");
}
