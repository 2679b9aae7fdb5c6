//! What `rocspec trace` records of HIP and OpenMP programs.

mod details;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use assert_cmd::assert::Assert;

use crate::support::{Project, assert_contains, stderr, stdout};
use crate::trace::{Line, column, info, lines};

const TRACE: [&str; 9] = ["trace", "-s", "-d", "out", "-o", "run", "-f", "csv", "--"];
const KERNELS: &str = "out/run_kernel_trace.csv";
const COPIES: &str = "out/run_memory_copy_trace.csv";
const CALLS: &str = "out/run_hip_api_trace.csv";

fn source(name: &str) -> String {
    format!("{}/tests/cli/gpu_tracing/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn build(project: &Project, arguments: &[&str]) {
    project.rocspec(&["build"]).args(arguments).assert().success();
}

fn scenes() -> &'static str {
    static PROGRAM: LazyLock<&str> = LazyLock::new(|| {
        let program = concat!(env!("CARGO_TARGET_TMPDIR"), "/scenes");
        build(&Project::new(&[]), &[&source("scenes.hip"), "-o", program]);
        program
    });
    *PROGRAM
}

/// Traces one scene, which must go as it does untraced.
fn scene(name: &str) -> (Project, Assert) {
    let project = Project::new(&[]);
    let mut command = project.rocspec(&TRACE);
    // A short queue is quickly filled.
    let finished = command.env("ROC_AQL_QUEUE_SIZE", "64").args([scenes(), name]).assert();
    (project, finished.success())
}

/// Some columns of each line, joined by blanks.
fn table(lines: &[Line], columns: &str) -> Vec<String> {
    let cells = |line: &Line| columns.split(' ').map(|name| line[name].clone()).collect::<Vec<_>>();
    lines.iter().map(|line| cells(line).join(" ")).collect()
}

fn number(line: &Line, name: &str) -> u64 {
    line[name].parse().unwrap()
}

fn in_launch_order(project: &Project, file: &str) -> Vec<Line> {
    let mut lines = lines(project, file);
    lines.sort_by_key(|line| number(line, "Correlation_Id"));
    lines
}

/// The call that launched each of `work`.
fn calls_of(project: &Project, work: &[Line]) -> Vec<Line> {
    let by_id = |line: Line| (line["Correlation_Id"].clone(), line);
    let calls: BTreeMap<_, _> = lines(project, CALLS).into_iter().map(by_id).collect();
    work.iter().map(|line| calls[&line["Correlation_Id"]].clone()).collect()
}

#[track_caller]
fn assert_all_finished(project: &Project) {
    let info = info(project);
    assert!(info.contains("notes = []") && !info.contains("[open]"), "{info}");
}

#[test]
fn a_kernel_has_its_shape_stream_and_call() {
    let (project, _) = scene("shapes");
    let kernels = in_launch_order(&project, KERNELS);
    assert_eq!(
        table(&kernels, "Kernel_Name Dispatch_Id Stream_Id LDS_Block_Size"),
        ["roomy(int*, int) 1 2 384", "shown() 2 0 0", "shown() 3 3 0"]
    );
    let shape = "Grid_Size_X Grid_Size_Y Grid_Size_Z Workgroup_Size_X Workgroup_Size_Y Agent_Id";
    assert_eq!(table(&kernels, shape)[0], "16 6 4 8 2 Agent 1");
    assert!(number(&kernels[0], "Scratch_Size") >= 128);
    assert!(number(&kernels[0], "VGPR_Count") >= 4 && number(&kernels[0], "SGPR_Count") >= 16);
    assert_ne!(kernels[0]["Queue_Id"], kernels[1]["Queue_Id"]);

    assert_eq!(column(&calls_of(&project, &kernels), "Function"), ["hipLaunchKernel"; 3]);
    assert_eq!(in_launch_order(&project, CALLS)[0]["Function"], "hipStreamCreate");
    let agents = lines(&project, "out/run_agent_info.csv");
    assert_eq!(table(&agents, "Agent_Type Wave_Front_Size"), ["CPU 0", "GPU 64"]);
    assert_all_finished(&project);
}

#[test]
fn copies_have_their_direction_and_still_time_their_events() {
    let (project, _) = scene("copies");
    let copies = in_launch_order(&project, COPIES);
    assert_eq!(
        table(&copies, "Direction Stream_Id Source_Agent_Id"),
        ["MEMORY_COPY_HOST_TO_DEVICE 1 Agent 0", "MEMORY_COPY_DEVICE_TO_HOST 0 Agent 1"]
    );
    assert_eq!(column(&calls_of(&project, &copies), "Function"), ["hipMemcpyAsync", "hipMemcpy2D"]);
    assert_all_finished(&project);
}

#[test]
fn the_events_of_a_launch_wait_for_its_kernel_and_span_it() {
    let (project, finished) = scene("timed");
    let kernel = &lines(&project, KERNELS)[0];
    let traced = number(kernel, "End_Timestamp") - number(kernel, "Start_Timestamp");
    let own: u64 = stdout(&finished).trim().parse().unwrap();
    // The runtime converts the same ticks twice, and may adjust its clock in between.
    assert!(traced > 0 && own >= traced - traced / 100, "{own} against {traced}");
}

#[test]
fn each_replay_of_a_graph_shows_its_kernels() {
    let (project, _) = scene("graph");
    let kernels = in_launch_order(&project, KERNELS);
    assert_eq!(column(&calls_of(&project, &kernels), "Function"), ["hipGraphLaunch"; 6]);
    assert_eq!(BTreeSet::from_iter(column(&kernels, "Correlation_Id")).len(), 3);
}

#[test]
fn threads_that_share_a_queue_keep_their_own_kernels() {
    let (project, _) = scene("threads");
    let kernels = lines(&project, KERNELS);
    assert_eq!(BTreeSet::from_iter(column(&kernels, "Correlation_Id")).len(), 600);
    assert_eq!(column(&calls_of(&project, &kernels), "Thread_Id"), column(&kernels, "Thread_Id"));
    let distinct = |columns| BTreeSet::from_iter(table(&kernels, columns)).len();
    assert_eq!([distinct("Stream_Id"), distinct("Stream_Id Thread_Id Workgroup_Size_X")], [6, 6]);
}

#[test]
fn a_pause_counts_at_the_launch_even_when_the_queue_is_full() {
    let (project, _) = scene("backlog");
    let kernels = in_launch_order(&project, KERNELS);
    assert_eq!(column(&kernels[1..], "Kernel_Name"), ["shown()"; 71]);
    assert_eq!(column(&calls_of(&project, &kernels), "Function"), ["hipLaunchKernel"; 72]);
    assert_all_finished(&project);
}

#[test]
fn a_kernel_that_runs_at_exit_is_waited_for_once() {
    for name in ["pending", "forked"] {
        let (project, _) = scene(name);
        assert_eq!(column(&lines(&project, KERNELS), "Kernel_Name"), ["hold(int*)"]);
        assert_all_finished(&project);
    }
}

#[test]
fn a_kernel_that_is_cut_off_is_kept_and_marked_open() {
    let (project, _) = scene("abrupt");
    let kernels = in_launch_order(&project, KERNELS);
    assert_eq!(column(&kernels, "Kernel_Name"), ["shown()", "hold(int*)"]);
    assert_contains(&info(&project), &format!("kernel = [{}]", kernels[1]["Correlation_Id"]));
}

#[test]
fn openmp_kernels_and_copies_are_traced_without_hip() {
    let program = "
        int twice(int value) {
        #pragma omp target map(tofrom: value)
            value *= 2;
            return value;
        }
        int main() { return twice(21) != 42; }";
    let project = Project::new(&[("twice.cpp", program)]);
    build(&project, &["twice.cpp", "--openmp", "-o", "twice"]);
    project.rocspec(&TRACE).arg("./twice").assert().success();
    let kernels = lines(&project, KERNELS);
    assert_eq!(kernels.len(), 1);
    assert_contains(&kernels[0]["Kernel_Name"], "twice");
    let copies = in_launch_order(&project, COPIES);
    assert_eq!(
        column(&copies[copies.len() - 2..], "Direction"),
        ["MEMORY_COPY_HOST_TO_DEVICE", "MEMORY_COPY_DEVICE_TO_HOST"]
    );
    assert_all_finished(&project);
}

/// Traces a Python program that opens `library` privately and calls `function`.
fn trace_library(project: &Project, library: &str, function: &str) -> Assert {
    let program = format!("import ctypes; ctypes.CDLL('./{library}').{function}(b'room')");
    project.rocspec(&TRACE).args(["python3", "-c", &program]).assert().success()
}

#[test]
fn unknown_versions_are_traced_as_far_as_is_safe_and_the_rest_is_told() {
    for (bytes, understood) in [(1520, true), (840, false), (1528, false)] {
        let project = Project::new(&[]);
        let size = format!("-DDATA_BYTES={bytes}");
        let library = "libamdhip64.so.9";
        build(
            &project,
            &[&source("strange_hip.c"), "-o", library, "--", "-shared", "-fPIC", &size],
        );
        let told = stderr(&trace_library(&project, library, "hipRuntimeGetVersion"));
        assert_eq!(column(&lines(&project, CALLS), "Function"), ["hipRuntimeGetVersion"]);
        assert_contains(&told, "its root table has version 99");
        assert_eq!(told.contains("calls have no duration"), !understood, "{told}");
    }
}

#[test]
fn a_runtime_that_skips_the_tool_is_reported_unless_it_never_started() {
    for (status, started) in [(0, true), (0x100b, false)] {
        let runtime = format!("int hsa_system_get_info() {{ return {status}; }} void idle() {{}}");
        let project = Project::new(&[("runtime.c", &runtime)]);
        let library = "libhsa-runtime64.so.9";
        build(&project, &["runtime.c", "-o", library, "--", "-shared", "-fPIC"]);
        let told = stderr(&trace_library(&project, library, "idle"));
        assert_eq!(told.contains("started without the tool"), started, "{told}");
    }
}

/// Both bounds hold however slow the machine is, and a wrong clock rate breaks one of them.
#[test]
fn a_known_delay_lasts_at_least_that_long_and_no_longer_than_the_wait_for_it() {
    let project = Project::new(&[]);
    build(
        &project,
        &[concat!(env!("CARGO_MANIFEST_DIR"), "/../../bin/hip/delay.hip"), "-o", "delay"],
    );
    project.rocspec(&TRACE).arg("./delay").assert().success();
    let duration = |file: &str, column: &str, name: &str| {
        let line =
            lines(&project, file).into_iter().find(|line| line[column].starts_with(name)).unwrap();
        number(&line, "End_Timestamp") - number(&line, "Start_Timestamp")
    };
    let wait = duration("out/run_marker_api_trace.csv", "Function", "wait");
    assert!((29_900_000..=wait).contains(&duration(KERNELS, "Kernel_Name", "delay")));
}
