//! The software GPU's counters, from the command line and from manifests. `manifests/counters.toml`
//! checks their values.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

const BIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bin/hip");

fn project_with(program: &str) -> Project {
    let project = Project::new(&[]);
    project.rocspec(&["build", &format!("{BIN}/{program}.hip"), "-o", "app"]).assert().success();
    project
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// `NAME=VALUE` of each row that a run wrote into `folder`.
fn values(project: &Project, folder: &str) -> Vec<String> {
    let csv =
        fs::read_to_string(project.path(&format!("{folder}/o_counter_collection.csv"))).unwrap();
    let value = |line: &str| {
        let last: Vec<_> = line.rsplit(',').collect();
        format!("{}={}", last[3].trim_matches('"'), last[2].parse::<f64>().unwrap())
    };
    csv.lines().skip(1).map(value).collect()
}

#[test]
fn passes_and_kernel_filters_give_a_cards_files() {
    let project = project_with("transpose");
    project.write("in.txt", "pmc: SQ_WAVES SIM_BARRIERS\npmc: SIM_LDS_BANK_CONFLICTS\n");
    let line = "trace -i in.txt --kernel-include-regex <0> -d out -o o -- ./app 64 64";
    project.rocspec(&words(line)).assert().success();
    assert_eq!(values(&project, "out/pmc_1"), ["SQ_WAVES=16", "SIM_BARRIERS=4"]);
    assert_eq!(values(&project, "out/pmc_2"), ["SIM_LDS_BANK_CONFLICTS=3840"]);
    assert!(!project.path("out/pmc_1/o_kernel_trace.csv").exists());
}

#[test]
fn every_format_holds_the_values_and_a_diff_gates_on_them() {
    let project = project_with("gather");
    let run = |line: &str, code| stdout(&project.rocspec(&words(line)).assert().code(code));
    run("trace --pmc * -f csv json rocpd pftrace -d a -o o -- ./app 1 1000", 0);
    run("trace --pmc * -d b -o o -- ./app 2 1000", 0);
    let lines = "SELECT value FROM counter WHERE name = 'SIM_CACHE_LINES_READ' AND NOT internal";
    for file in ["a/o_counter_collection.csv", "a/o_results.json", "a/o_results.db"] {
        let answer = project.rocspec(&["query", file, lines, "--format", "csv"]).assert().success();
        assert_eq!(stdout(&answer).lines().nth(1).unwrap().parse(), Ok(32.0), "{file}");
    }
    let perfetto = fs::read(project.path("a/o_results.pftrace")).unwrap();
    assert_contains(&String::from_utf8_lossy(&perfetto), "PMC SIM_CACHE_LINES_READ");
    run("diff a/o_results.json a/o_results.db", 0);

    // 1,000 ints lie in 32 lines, and every second of 2,000 in 63.
    let diff: Value = serde_json::from_str(&run("diff a b --format json", 1)).unwrap();
    let only = json!([{
        "kind": "counter", "name": "SIM_CACHE_LINES_READ", "changes": ["higher"],
        "kernel": "gather(int, int, int const*, int*)",
        "a": { "count": 1, "mean_ns": null, "mean_value": 32.0 },
        "b": { "count": 1, "mean_ns": null, "mean_value": 63.0 },
    }]);
    assert_eq!(diff["differences"], only);
    run("diff a b --counter-threshold 100%", 0);
}

#[test]
fn one_core_counts_what_all_do() {
    let project = project_with("transpose");
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.split("Cpus_allowed_list:").nth(1).unwrap().trim_start();
    let core = allowed.split([',', '-', '\n']).next().unwrap();
    for line in [
        "trace --pmc * -f csv -d all -- ./app",
        &format!("trace --pmc * -f rocpd -d one -- taskset -c {core} ./app"),
        "diff all one",
    ] {
        project.rocspec(&words(line)).assert().success();
    }
}

#[test]
fn a_paused_launch_is_not_counted() {
    let project = project_with("paused");
    project
        .rocspec(&words("trace --pmc SQ_WAVES --kernel-trace -d out -o o -- ./app"))
        .assert()
        .success();
    let kernels = fs::read_to_string(project.path("out/o_kernel_trace.csv")).unwrap();
    assert_eq!(values(&project, "out/counters").len(), kernels.lines().count() - 1);
}

#[test]
fn what_is_not_counted_is_refused_before_the_program_starts() {
    let project = Project::new(&[]);
    let refusal = |line| stderr(&project.rocspec(&words(line)).assert().code(2).stdout(""));
    assert_contains(&refusal("trace --pmc SQ_WAVES --pmc TCC_HIT_sum -- echo ran"), "needs a card");
    assert_contains(&refusal("trace --pmc FETCH_SIZE -- echo ran"), "`SIM_CACHE_LINES_READ`");
    assert_contains(&refusal("trace --pmc SQ_WAVS -- echo ran"), "did you mean `SQ_WAVES`?");
    assert_contains(&refusal("trace --pmc SQ_WAVES -- true"), "no GPU runtime started");
    assert_contains(
        &stdout(&project.rocspec(&["trace", "-L"]).assert().success()),
        "SQ_INSTS_VALU",
    );
}

#[test]
fn a_manifest_skips_a_cards_counter_and_checks_the_rest() {
    let project = project_with("gather");
    let test = |expect: &str, code| {
        project.write(
            "m.toml",
            &format!("[[test]]\nname = 't'\ncommand = ['./app']\nexpect = [{expect}]"),
        );
        let ended = project.rocspec(&["test", "--manifest", "m.toml"]).assert().code(code);
        stdout(&ended) + &stderr(&ended)
    };
    let cycles = "{ counter = 'GRBM_COUNT', each = { value = '> 0' } }";
    let queried = "{ sql = \"SELECT name FROM counter WHERE name = 'SQ_WAVES' AND value = 64\" }";
    let waves =
        |count| format!("{cycles}, {{ counter = 'SQ_WAVES', each = {{ value = {count} }} }}");
    assert_contains(&test(&waves(64), 0), "`GRBM_COUNT` needs a card");
    assert_contains(&test(&waves(65), 1), "1 failed");
    assert_contains(&test(queried, 0), "1 passed");
    assert_contains(&test(&queried.replace("SQ_WAVES", "GRBM_COUNT"), 0), "1 ignored");
    assert_contains(&test("{ counter = 'SQ_WAVE', count = 0 }", 2), "did you mean `SQ_WAVES`?");
}

#[test]
fn a_prediction_uses_the_addresses_that_occur_unless_a_stride_is_stated() {
    let project = project_with("transpose");
    let conflicts = |flags: &str| {
        let line = format!("latency --format csv {flags} -- ./app 32 32");
        stdout(&project.rocspec(&words(&line)).assert().success()).contains("bank conflict")
    };
    assert!(conflicts("--kernel <0>"));
    assert!(!conflicts("--kernel <1>"));
    assert!(!conflicts("--kernel <0> --lds-stride 1"));
}
