//! `--format` and `--output`, which mean the same in every command that has both.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

const TRACE: &str = "\
Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp
MARKER_CORE_RANGE_API,step,7,7,1,1000,3000
";

/// Each command, and a file that it reads. Those of `perf` and `latency` are tested with them.
const COMMANDS: [(&[&str], &str); 4] = [
    (&["summary", "run/a_marker_api_trace.csv"], "run/a_marker_api_trace.csv"),
    (&["query", "run/a", "SELECT name FROM marker"], "run/a_marker_api_trace.csv"),
    (&["diff", "run", "run"], "run/a_marker_api_trace.csv"),
    (&["bench", "--compare", "times.json", "times.json"], "times.json"),
];

fn project() -> Project {
    let benchmark = json!({
        "name": "<copy>", "simulated": false, "method": "gated", "cold": false,
        "device": {"name": "X", "arch": "gfx942"}, "samples_us": vec![1.0; 10],
    });
    let times = json!({"schema": 1, "benchmarks": [benchmark]}).to_string();
    Project::new(&[("run/a_marker_api_trace.csv", TRACE), ("times.json", &times)])
}

#[test]
fn a_file_gets_the_format_that_its_name_ends_in() {
    let project = project();
    for (command, _) in COMMANDS {
        let run = |flags: &[&str]| stdout(&project.rocspec(command).args(flags).assert().success());
        let saved = |name, flags: &[&str]| {
            assert_eq!(run(&[&["-o", name], flags].concat()), "");
            fs::read_to_string(project.path(name)).unwrap()
        };
        let (table, json) = (run(&[]), run(&["--format", "json"]));
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap()["schema"], 1);
        assert_eq!(saved("out.JSON", &[]), json);
        assert_eq!(saved("out.txt", &[]), table);
        for name in ["table", "text"] {
            assert_eq!(saved("out.json", &["--format", name]), table);
        }
    }
    let page = project.rocspec(COMMANDS[3].0).args(["--format", "html"]).assert().success();
    assert_contains(&stdout(&page), "<td>&lt;copy&gt;</td>");
}

#[test]
fn what_would_lose_an_input_or_the_results_is_refused() {
    let project = project();
    for (command, input) in COMMANDS {
        let refusal =
            |file: &str| stderr(&project.rocspec(command).args(["-o", file]).assert().code(2));
        let before = fs::read(project.path(input)).unwrap();
        assert_contains(&refusal(&format!("./{input}")), "would be overwritten");
        assert_eq!(fs::read(project.path(input)).unwrap(), before);
        assert_contains(&refusal("absent/out.json"), "absent/out.json: there is no such folder");
    }
    let twice = project.rocspec(&["bench", "--html", "new", "-o", "run/../new"]).assert().code(2);
    assert_contains(&stderr(&twice), "would be overwritten");
    let lacking = project.rocspec(COMMANDS[2].0).args(["--format", "csv"]).assert().code(2);
    assert_contains(&stderr(&lacking), "[possible values: table, json]");
}
