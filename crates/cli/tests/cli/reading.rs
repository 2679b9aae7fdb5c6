//! `rocspec query` and `rocspec diff`.

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

/// A file of `rocprofv3` with a range of each name and duration.
fn ranges(ranges: &[(&str, u64)]) -> String {
    let header =
        "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp";
    let line = |(id, (name, duration)): (u64, &(&str, u64))| {
        let start = id * 10_000;
        format!("\nMARKER_CORE_RANGE_API,{name},7,7,{id},{start},{}", start + duration)
    };
    header.to_owned() + &(1..).zip(ranges).map(line).collect::<String>()
}

fn project() -> Project {
    let a = ranges(&[("=gone", 5), ("same", 1000), ("slow", 1000), ("twice", 9)]);
    let b = ranges(&[("new", 5), ("same", 1100), ("slow", 1500), ("twice", 9), ("twice", 9)]);
    Project::new(&[
        ("a/out_marker_api_trace.csv", &a),
        ("b/out_marker_api_trace.csv", &b),
        ("sim/out_marker_api_trace.csv", &a.replace("31000", "39000")),
        ("sim/out_trace_info.toml", "schema = 1\nsimulated = true\npid = 7\nended = true"),
    ])
}

#[test]
fn a_query_is_answered_in_three_formats() {
    let project = project();
    let query = |trace, format| {
        let sql = "SELECT name, duration AS ns FROM marker LIMIT 2";
        project.rocspec(&["query", trace, sql, "--format", format]).assert().success()
    };
    assert_eq!(
        stdout(&query("a", "table")),
        "name     ns\n-----  ----\n=gone     5\nsame   1000\n"
    );
    assert_eq!(stdout(&query("a/out", "csv")), "name,ns\n'=gone,5\nsame,1000\n");
    let simulated = query("sim/out_marker_api_trace.csv", "json");
    assert_contains(&stderr(&simulated), "these times are simulated");
    let rows = json!([["=gone", 5], ["same", 1000]]);
    assert_eq!(
        serde_json::from_str::<Value>(&stdout(&simulated)).unwrap(),
        json!({"schema": 1, "simulated": true, "lost": 0, "columns": ["name", "ns"], "rows": rows})
    );
}

#[test]
fn a_wrong_query_or_trace_is_an_error() {
    let project = project();
    let error = |trace, sql| stderr(&project.rocspec(&["query", trace, sql]).assert().code(2));
    assert_contains(&error("a", "SELECT * FROM kernels"), "the tables are marker, kernel");
    assert_contains(&error("a", "DELETE FROM marker"), "one SELECT");
    assert_contains(&error("nowhere", "SELECT 1"), "cannot read nowhere");
}

#[test]
fn a_diff_names_each_change() {
    let project = project();
    let expected = "\
change    kind    count A  count B  mean A  mean B    time  name
--------  ------  -------  -------  ------  ------  ------  -----
vanished  marker        1        0     5ns                  =gone
appeared  marker        0        1             5ns          new
slower    marker        1        1     1us   1.5us  +50.0%  slow
count     marker        1        2     9ns     9ns   +0.0%  twice

names that differ: 4; alike: 1; mean times within 10% count as alike
";
    project.rocspec(&["diff", "a", "b"]).assert().code(1).stdout(expected);
    project.rocspec(&["diff", "a", "a"]).assert().success();

    let strict = ["diff", "b", "a", "--threshold", "5%", "--format", "json"];
    let diff: Value = serde_json::from_str(&stdout(&project.rocspec(&strict).assert())).unwrap();
    assert_eq!(diff["schema"], 1);
    assert_eq!(diff["differences"][2]["name"], "same");
    assert_eq!(diff["differences"][2]["changes"], json!(["faster"]));
}

#[test]
fn counters_are_compared_for_each_kernel_and_a_cards_only_with_a_threshold() {
    let file = |[first, second]: [u32; 2]| {
        format!(
            "Dispatch_Id,Kernel_Name,Grid_Size,Counter_Name,Counter_Value\n\
             1,add,64,SQ_INSTS,{first}\n2,scan,64,SQ_INSTS,{second}"
        )
    };
    let project = Project::new(&[("a.csv", &file([100, 200])), ("b.csv", &file([110, 190]))]);
    let diff = |flags: &[&str]| project.rocspec(&["diff", "a.csv", "b.csv"]).args(flags).assert();
    assert_contains(&stdout(&diff(&[]).success()), "compared only with a threshold");
    diff(&["--counter-threshold", "10%"]).success();
    let expected = "\
change  counter   count A  count B  mean A  mean B   value  kernel
------  --------  -------  -------  ------  ------  ------  ------
higher  SQ_INSTS        1        1     100     110  +10.0%  add
lower   SQ_INSTS        1        1     200     190   -5.0%  scan

counters within 4% count as alike
";
    assert_contains(&stdout(&diff(&["--counter-threshold", "4%"]).code(1)), expected);
}

#[test]
fn simulated_times_are_tagged_and_not_compared() {
    let project = project();
    let alike = project.rocspec(&["diff", "a", "sim"]).assert().success();
    assert_contains(&stdout(&alike), "simulated times are not compared");
    let shown = stdout(&project.rocspec(&["diff", "sim", "b"]).assert().code(1));
    assert_contains(&shown, "mean A (simulated)");
    assert!(!shown.contains('%') && !shown.contains("faster"), "{shown}");
}
