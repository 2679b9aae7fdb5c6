//! `rocspec trace`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::process::ExitStatusExt;

use assert_cmd::assert::Assert;

use crate::support::{Project, assert_contains, stderr, stdout};

pub type Line = BTreeMap<String, String>;

/// Traces the markers of a Python program into `out/run_*`.
fn trace_python(project: &Project, program: &str) -> Assert {
    let program = format!("import os, roctx, signal, time\n{program}");
    let flags = ["trace", "--marker-trace", "-d", "out", "-o", "run", "-f", "csv"];
    project.rocspec(&flags).args(["--", "python3", "-c", &program]).assert()
}

pub fn lines(project: &Project, file: &str) -> Vec<Line> {
    let reader = csv::Reader::from_path(project.path(file)).unwrap();
    reader.into_deserialize().map(Result::unwrap).collect()
}

pub fn column<'a>(lines: &'a [Line], name: &str) -> Vec<&'a str> {
    lines.iter().map(|line| line[name].as_str()).collect()
}

#[track_caller]
fn assert_markers(project: &Project, expected: &[&str]) {
    assert_eq!(column(&lines(project, "out/run_marker_api_trace.csv"), "Function"), expected);
}

pub fn info(project: &Project) -> String {
    fs::read_to_string(project.path("out/run_trace_info.toml")).unwrap()
}

#[test]
fn markers_are_written_and_tagged_simulated() {
    let project = Project::new(&[]);
    let program = r#"
roctx.rangePush('outer'); roctx.mark('a "b",\nc'); roctx.rangePop()
roctx.profilerPause(); roctx.mark('hidden'); roctx.profilerResume()
print('own output'); exit(37)"#;
    let finished = trace_python(&project, program).code(37).stdout("own output\n");
    assert_markers(&project, &["a \"b\",\nc", "outer"]);
    assert_contains(&stderr(&finished), "this trace is simulated");
    assert!(!stderr(&finished).contains("warning"));
    assert_contains(&info(&project), "simulated = true");
    assert_contains(&info(&project), "incomplete = false");
}

#[test]
fn files_are_named_after_host_and_process_by_default() {
    let project = Project::new(&[]);
    let program = "import os, roctx; roctx.mark('m'); print(f'{os.uname()[1]}/{os.getpid()}')";
    let finished = project.rocspec(&["trace", "--", "python3", "-c", program]).assert().success();
    let prefix = stdout(&finished);
    assert_eq!(lines(&project, &format!("{}_marker_api_trace.csv", prefix.trim())).len(), 1);
}

#[test]
fn a_killed_program_leaves_its_trace_marked_incomplete() {
    let project = Project::new(&[]);
    let finished = trace_python(&project, "roctx.rangePush('left'); os.kill(os.getpid(), 9)");
    assert_eq!(finished.get_output().status.signal(), Some(9));
    assert_markers(&project, &["left"]);
    assert_contains(&stderr(&finished), "incomplete: signal 9 ended the workload");
    assert_contains(&info(&project), "incomplete = true");
    assert_contains(&info(&project), "[open]\nmarker = [1]");
}

#[test]
fn leaving_without_exit_handlers_or_by_exec_loses_nothing() {
    let project = Project::new(&[]);
    let program = "roctx.mark('before')
os.execvp('python3', ['python3', '-c', 'import os, roctx; roctx.mark(\"after\"); os._exit(0)'])";
    trace_python(&project, program).success();
    assert_markers(&project, &["before", "after"]);
    assert_contains(&info(&project), "incomplete = false");
}

#[test]
fn an_interrupt_reaches_the_program_and_the_trace_is_written() {
    let project = Project::new(&[]);
    let program = "signal.signal(signal.SIGINT, lambda *_: (roctx.mark('interrupted'), exit(5)))
os.kill(os.getppid(), signal.SIGINT); time.sleep(60)";
    trace_python(&project, program).code(5);
    assert_markers(&project, &["interrupted"]);
}

#[test]
fn a_descendant_that_lives_on_is_traced_and_not_waited_for() {
    let project = Project::new(&[]);
    // The child outlives `rocspec`, unless that waits for it.
    let program = "
import select
profiler = os.pidfd_open(os.getppid())
roctx.mark('parent')
ready, announce = os.pipe()
child = os.fork()
if child == 0:
    roctx.mark('child'); os.write(announce, b'!')
    print('outlived' if select.select([profiler], [], [], 60)[0] else 'awaited', flush=True)
    os._exit(0)
print(child, flush=True); os.read(ready, 1)";
    let finished = trace_python(&project, program).success();
    let output = stdout(&finished);
    let (child, verdict) = output.split_once('\n').unwrap();
    assert_eq!(verdict, "outlived\n");
    assert_markers(&project, &["parent"]);
    let own = lines(&project, &format!("out/run_{child}_marker_api_trace.csv"));
    assert_eq!(column(&own, "Function"), ["child"]);
    assert_contains(&stderr(&finished), &format!("process {child} still runs"));
}

#[test]
fn a_program_that_records_nothing_is_no_error() {
    let project = Project::new(&[]);
    let words = ["trace", "-s", "--", "printf", "%s|", "-d", "a b", "", "$HOME"];
    let finished = project.rocspec(&words).assert().success().stdout("-d|a b||$HOME|");
    assert_contains(&stderr(&finished), "nothing was recorded");
}

#[test]
fn wrong_input_is_refused_before_the_program_starts() {
    let project = Project::new(&[("file", "")]);
    let refusal = |flags: &[&str], program| {
        let mut command = project.rocspec(&["trace"]);
        stderr(&command.args(flags).args(["--", program, "ran"]).assert().code(2).stdout(""))
    };
    assert_contains(&refusal(&["-f", "otf2"], "echo"), "otf2");
    assert_contains(&refusal(&["--kokkos-trace"], "echo"), "--kokkos-trace");
    assert_contains(&refusal(&["-o", "%hots%"], "echo"), "`%hots%`");
    assert_contains(&refusal(&["-d", "file/out"], "echo"), "cannot write file/out");
    assert_contains(&refusal(&[], "./lost"), "cannot run ./lost");
}

const HIP: &str = r#"
#include <hip/hip_runtime.h>
template <unsigned N> __global__ void fill(int* out) { out[threadIdx.x] = N; }
int main() {
    int* device;
    if (hipHostMalloc(&device, 64 * sizeof(int))) return 1;
    fill<7><<<2, 64>>>(device);
    if (hipDeviceSynchronize() || device[63] != 7) return 2;

    const size_t bytes = 1 << 20;
    void* large;
    return hipMalloc(&large, bytes) || hipMemcpy(large, calloc(bytes, 1), bytes, hipMemcpyHostToDevice);
}"#;

#[test]
fn hip_kernels_and_copies_carry_the_ids_of_their_calls() {
    let project = Project::new(&[("fill.hip", HIP)]);
    // HIP 6.3 finds no kernel in a program whose path holds a blank.
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("fill");
    project.rocspec(&["build", "fill.hip", "-o"]).arg(&program).assert().success();
    let finished =
        project.rocspec(&["trace", "-r", "-o", "run", "--"]).arg(&program).assert().success();
    assert!(!stderr(&finished).contains("warning"), "{}", stderr(&finished));

    let calls = lines(&project, "run_hip_api_trace.csv");
    let caller = |work: &Line| {
        let call = calls.iter().find(|call| call["Correlation_Id"] == work["Correlation_Id"]);
        call.unwrap()["Function"].as_str()
    };
    assert!(column(&calls, "Domain").iter().all(|&domain| domain == "HIP_RUNTIME_API_EXT"));

    let kernels = lines(&project, "run_kernel_trace.csv");
    assert_eq!(column(&kernels, "Kernel_Name"), ["void fill<7u>(int*)"]);
    assert_eq!([&kernels[0]["Grid_Size_X"], &kernels[0]["Workgroup_Size_X"]], ["128", "64"]);
    assert_eq!(caller(&kernels[0]), "hipLaunchKernel");

    let copies = lines(&project, "run_memory_copy_trace.csv");
    assert_eq!(copies[0]["Direction"], "MEMORY_COPY_HOST_TO_DEVICE");
    assert_eq!(caller(&copies[0]), "hipMemcpy");

    let agents = lines(&project, "run_agent_info.csv");
    let gpu = agents.iter().find(|agent| agent["Name"] == "gfx942").unwrap();
    assert_eq!(kernels[0]["Agent_Id"], format!("Agent {}", gpu["Logical_Node_Id"]));
}
