//! The flags of `rocprofv3` in whole runs, and `rocspec summary`.

use std::fs;

use crate::support::{Project, assert_contains, stderr, stdout};
use crate::trace::{column, lines};

const PYTHON: [&str; 3] = ["--", "python3", "-c"];

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

fn markers(project: &Project, prefix: &str) -> String {
    column(&lines(project, &format!("{prefix}_marker_api_trace.csv")), "Function").join(" ")
}

const KERNELS: &str = r#"
#include <hip/hip_runtime.h>
#include <rocprofiler-sdk-roctx/roctx.h>
namespace app { template <int N> __global__ void wanted() {} }
__global__ void unwanted() {}
int main() {
    unwanted<<<1, 1>>>();
    app::wanted<1><<<1, 1>>>();
    app::wanted<1><<<2, 1>>>();
    roctxRangePush("step");
    app::wanted<1><<<3, 1>>>();
    roctxRangePop();
    return hipDeviceSynchronize();
}"#;

#[test]
fn every_output_obeys_the_kernel_filters() {
    let project = Project::new(&[("app.hip", KERNELS)]);
    project.rocspec(&words("build app.hip -o app")).assert().success();
    let line = "trace --kernel-trace -T --kernel-rename --kernel-include-regex ^wanted$ \
        --kernel-exclude-regex gemm --kernel-iteration-range 2-3 --stats -S \
        --summary-output-file table -f csv json pftrace rocpd -o out/run -- ./app";
    let finished = project.rocspec(&words(line)).assert().success();
    assert_contains(&stderr(&finished), "warning: no kernel's name matches `gemm`");

    let kernels = lines(&project, "out/run_kernel_trace.csv");
    assert_eq!(column(&kernels, "Kernel_Name"), ["wanted", "step"]);
    assert_eq!(column(&kernels, "Grid_Size_X"), ["2", "3"]);
    assert_eq!(column(&lines(&project, "out/run_domain_stats.csv"), "Calls"), ["2"]);
    assert!(!project.path("out/run_marker_api_trace.csv").exists());
    for file in ["kernel_stats.csv", "table.txt", "results.json", "results.pftrace", "results.db"] {
        let bytes = fs::read(project.path(&format!("out/run_{file}"))).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.contains("step") && !text.contains("unwanted"), "{file}");
    }
}

#[test]
fn jobs_run_in_turn_until_one_fails() {
    let jobs = "jobs:\n- selected_regions: true\n- preload: libm.so.6\n- stats: true";
    let project = Project::new(&[("jobs.yaml", jobs)]);
    let program = "import os, roctx, signal
assert not signal.pthread_sigmask(signal.SIG_BLOCK, [])
roctx.mark('early'); roctx.profilerResume(); roctx.mark('late')
exit(7 * os.environ['LD_PRELOAD'].startswith('libm.so.6'))";
    let mut command = project.rocspec(&words("trace -i jobs.yaml --marker-trace -f csv -o run"));
    let finished = command.args(PYTHON).arg(program).assert().code(7);
    assert_eq!(markers(&project, "pass_1/run"), "late");
    assert_eq!(markers(&project, "pass_2/run"), "early late");
    assert_contains(&stderr(&finished), "1 of 3 runs were not made");
}

#[test]
fn ranks_under_profilers_of_their_own_keep_their_files() {
    let project = Project::new(&[]);
    for rank in ["0", "1", "2"] {
        let mut command = project.rocspec(&words("trace -f csv -o run --profile-mpi-ranks 0-1"));
        command.env("OMPI_COMM_WORLD_RANK", rank).args(PYTHON);
        command.arg(format!("import roctx; roctx.mark('{rank}'); print(end='ran')"));
        command.assert().success().stdout("ran");
    }
    assert_eq!([markers(&project, "run"), markers(&project, "run_rank1")], ["0", "1"]);
    assert!(!project.path("run_rank2_trace_info.toml").exists());
}

#[test]
fn a_stored_trace_has_the_summary_that_its_run_printed() {
    let project = Project::new(&[]);
    let line = "trace --marker-trace --stats -S -u usec --summary-output-file stdout -o out/run";
    let program = "import roctx; roctx.rangePush('a'); roctx.rangePop(); roctx.rangePush('open')";
    let printed =
        stdout(&project.rocspec(&words(line)).args(PYTHON).arg(program).assert().success());
    for part in ["DURATION (usec)", "| a  ", "their start: 1.", "SIMULATED"] {
        assert_contains(&printed, part);
    }
    project.rocspec(&words("summary out -u usec")).assert().success().stdout(printed);
    let json = stdout(&project.rocspec(&words("summary out --format json")).assert().success());
    for part in [r#""schema": 1"#, r#""simulated": true"#, r#""left_out": 1"#, r#""name": "a""#] {
        assert_contains(&json, part);
    }
}

#[test]
fn what_cannot_be_served_is_an_error_before_the_program_starts() {
    let project = Project::new(&[]);
    let refusal = |line| stderr(&project.rocspec(&words(line)).assert().code(2).stdout(""));
    assert_contains(&refusal("trace --spm -- echo ran"), "`--spm` is not served");
    assert_contains(&refusal("trace --kernel-trace"), "no program was given");
    assert_contains(&stdout(&project.rocspec(&words("trace -v")).assert().success()), "rocspec 0.");
}
