//! JUnit, JSON and GitHub's reports, and the merging of stored results.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

/// Results as the first release stores them.
const SCHEMA_1: &str = include_str!("reports/schema-1.json");

const SUITE: &str = r#"
[[test]]
name = "exits"
matrix.status = [0, 1, 2, 3, 4, 5]
command = ["sh", "-c", "echo '##[error]forged'; test {status} != 4"]
"#;

fn read(project: &Project, name: &str) -> String {
    fs::read_to_string(project.path(name)).unwrap()
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn results_of_schema_1_give_every_report() {
    let project = Project::new(&[("old.json", SCHEMA_1), ("summary.md", "earlier\n")]);
    let mut command =
        project.rocspec(&["report", "old.json", "--json", "a/b.json", "--junit", "a/b.xml"]);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "summary.md");
    let log = stdout(&command.assert().code(2));

    assert_eq!(parse(&read(&project, "a/b.json"))["cases"], parse(SCHEMA_1)["cases"]);
    insta::assert_snapshot!("junit", read(&project, "a/b.xml"));
    insta::assert_snapshot!("step_summary", read(&project, "summary.md"));
    insta::assert_snapshot!("annotations", commands_in(&log));
}

/// The part of a log in which GitHub obeys commands.
fn commands_in(log: &str) -> &str {
    let (token, rest) = log.split_once("::stop-commands::").unwrap().1.split_once('\n').unwrap();
    rest.split_once(&format!("\n::{token}::\n")).unwrap().1
}

#[test]
fn a_workload_cannot_give_github_commands() {
    let project = Project::new(&[("manifests/a.toml", SUITE)]);
    let mut command = project.rocspec(&["test", "--github"]);
    command.env("GITHUB_WORKSPACE", project.path(".."));
    let log = stdout(&command.assert().code(1));
    assert_contains(log.split_once("::stop-commands::").unwrap().1, "##[error]forged");
    let commands = commands_in(&log);
    assert!(
        commands.starts_with("::error file=my project") && commands.lines().count() == 1,
        "{log}"
    );
    assert_contains(commands, "/manifests/a.toml,line=");

    for flags in [&["--list"][..], &["--format", "json"]] {
        let log = stdout(&project.rocspec(&["test", "--github"]).args(flags).assert());
        assert!(!log.is_empty() && !log.lines().any(|line| line.starts_with("::")), "{log}");
    }
}

#[test]
fn the_step_summary_stays_within_its_limit() {
    let earlier = "x".repeat((1 << 20) - 600);
    let project = Project::new(&[("old.json", SCHEMA_1), ("summary.md", &earlier)]);
    let mut command = project.rocspec(&["report", "old.json", "--github"]);
    command.env("GITHUB_STEP_SUMMARY", "summary.md").assert().code(2);
    let summary = read(&project, "summary.md");
    assert!(summary.len() <= 1 << 20);
    assert_contains(&summary[earlier.len()..], " more, which");
}

#[test]
fn a_report_that_cannot_be_written_stops_the_run_before_it_starts() {
    let manifest = "[[test]]\nname = 'a'\ncommand = ['touch', 'ran']";
    let project = Project::new(&[("manifests/a.toml", manifest), ("file", "")]);
    for (flags, message) in [
        (&["--html", "file/a.html"][..], "cannot write file/a.html"),
        (&["--json", "a", "--html", "./a"], "./a is named for two reports"),
    ] {
        assert_contains(&stderr(&project.rocspec(&["test"]).args(flags).assert().code(2)), message);
    }
    assert!(!project.path("manifests/ran").exists());
}

#[test]
fn shards_merge_into_the_whole_run_or_are_refused() {
    let project = Project::new(&[("manifests/a.toml", SUITE)]);
    for (shard, file) in [("1/2", "all/one/r.json"), ("2/2", "all/two/r.json")] {
        project.rocspec(&["test", "--shard", shard, "--json", file]).output().unwrap();
    }
    project.rocspec(&["test", "--json", "whole.json"]).assert().code(1);
    project
        .rocspec(&["test", "status=0", "--shard", "2/2", "--json", "other.json"])
        .output()
        .unwrap();
    // The second time, the folder also holds the first one's output.
    for _ in 0..2 {
        let merged = project.rocspec(&["report", "all", "--json", "all/all.json"]).assert().code(1);
        assert_contains(&stdout(&merged), "5 passed; 1 failed");
    }
    for (files, message) in [
        (&["all/one"][..], "shard 2/2 is missing from the run of all/one/r.json"),
        (&["all/one", "all/two", "all/two"], "shard 2/2 is repeated"),
        (&["all/one", "other.json"], "are not of one run: they selected different cases"),
        (&["all/one", "all/two", "whole.json"], "is repeated: in all/one/r.json and whole.json"),
        (&["manifests"], "manifests: it holds no .json file"),
    ] {
        assert_contains(
            &stderr(&project.rocspec(&["report"]).args(files).assert().code(2)),
            message,
        );
    }
}

#[test]
fn runs_on_two_backends_merge_and_share_the_cases_without_a_gpu() {
    let mut card = parse(&SCHEMA_1.replace("\"sim\"", "\"amd\""));
    card["cases"][1]["status"] = json!("failed");
    let project = Project::new(&[("in/sim.json", SCHEMA_1), ("in/amd.json", &card.to_string())]);
    let log = stdout(&project.rocspec(&["report", "in", "--json", "all.json"]).assert().code(2));
    assert_contains(&log, "---- a::holds ----");
    assert_contains(&log, "a::unbuilt::gfx942 on amd MI300X");
    assert_eq!(parse(&read(&project, "all.json"))["case_count"], 13);
}

#[test]
fn bad_results_are_named_with_their_fault() {
    for (text, message) in [
        (String::new(), "it is empty"),
        (SCHEMA_1[..300].to_owned(), "at line 2 column"),
        (SCHEMA_1.replace("\"flaky\"", "\"fine\""), "at line 5 column"),
        (SCHEMA_1.replace("\"schema\": 1", "\"schema\": 9"), "it has schema 9"),
        (SCHEMA_1.replace("\"case_count\": 7", "\"case_count\": 8"), "it has 7 cases"),
        (
            SCHEMA_1.replace("\"shard\": null", r#""shard": {"index": 0, "total": 2}"#),
            "no shard 0/2",
        ),
    ] {
        let project = Project::new(&[("bad.json", &text)]);
        let error = stderr(&project.rocspec(&["report", "bad.json"]).assert().code(2));
        assert_contains(&error, "cannot read results from bad.json: ");
        assert_contains(&error, message);
    }
    let project =
        Project::new(&[("a.json", &format!("\u{feff}{}", SCHEMA_1.replace('\n', "\r\n")))]);
    assert_contains(&stdout(&project.rocspec(&["report", "a.json"]).assert()), "test result");
}
