//! `rocspec perf` on made-up logs.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

/// A Tensile log of one problem of 2 x `size`^3 operations. Each row is a name, a validation and a time.
fn log(size: u32, rows: &[(&str, &str, f64)]) -> String {
    let mut text = String::from(
        "run,problem-progress,solution-progress,operation,problem-sizes,solution,validation,time-us,gflops\n",
    );
    for (at, (name, validation, time)) in rows.iter().enumerate() {
        let (last, gflops) = (rows.len() - 1, 2.0 * f64::from(size).powi(3) / time / 1e3);
        let name = if name.starts_with("MT") {
            format!("Cijk_Ailk_Bljk_HHS_BH_{name}")
        } else {
            name.to_string()
        };
        text += &format!(
            "0,0/0,{at}/{last},Contraction_l_Ailk_Bljk_Cijk_Dijk,\"({size},{size},1,{size})\",{name},{validation},{time},{gflops}\n"
        );
    }
    text
}

fn run(files: &[(&str, &str)], line: &str, status: i32) -> assert_cmd::assert::Assert {
    let words: Vec<_> = line.split(' ').collect();
    Project::new(files).rocspec(&["perf"]).args(words).assert().code(status)
}

fn problem(log: &str, flags: &str, status: i32) -> Value {
    let text = stdout(&run(&[("a.log", log)], &format!("a.log --format json{flags}"), status));
    serde_json::from_str::<Value>(&text).unwrap()["problems"][0].take()
}

fn column(problem: &Value, field: &str) -> Value {
    problem["results"].as_array().unwrap().iter().map(|result| result[field].clone()).collect()
}

#[test]
fn failed_and_impossible_results_never_win() {
    let text = log(
        4096,
        &[
            ("MT256x256x16_A", "FAILED", 150.0),
            ("MT256x256x16_B", "PASSED", 0.0),
            ("MT256x256x16_C", "PASSED", f64::NAN),
            ("MT256x256x16_D", "PASSED", 50.0),
            ("MT256x256x16_E", "NO_CHECK", 201.0),
            ("MT256x256x16_F", "PASSED", 200.0),
            ("MT256x256x16_G", "PASSED", 210.0),
        ],
    );
    let found = problem(&text, " --gpu MI300X", 0);
    assert_eq!(found["winner"], "Cijk_Ailk_Bljk_HHS_BH_MT256x256x16_F");
    let (time, peak) = ("impossible time", "over the peak");
    assert_eq!(column(&found, "flag"), json!([null, time, time, peak, null, null, null]));
    assert_eq!(
        column(&found, "within_noise"),
        json!([false, false, false, false, true, true, false])
    );
    assert_eq!(found["results"][3]["efficiency"], Value::Null);
    let efficiency = found["results"][5]["efficiency"].as_f64().unwrap();
    assert!((efficiency - 0.5256).abs() < 1e-4, "{efficiency}");
    assert_eq!(problem(&text, " --gpu MI300X --tie 6%", 0)["within_noise"], 3);

    let table = stdout(&run(&[("a.log", &text)], "a.log --gpu MI300X", 0));
    for part in ["52.56%", "FAILED", peak, "1 problem, 7 results, 1 failed, 3 impossible"] {
        assert_contains(&table, part);
    }
}

#[test]
fn many_problems_get_a_row_each() {
    let rows = [("MT64x64x16", "PASSED", 201.0), ("MT32x32x16", "PASSED", 200.0)];
    let text: String = (1000..1202).map(|size| log(size, &rows)).collect();
    let files = [("a.log", text.as_str())];
    let table = stdout(&run(&files, "a.log", 0));
    assert_eq!(table.matches("ties #0").count(), 200);
    assert_contains(&table, "and 2 more");
    assert_eq!(stdout(&run(&files, "a.log --top 1", 0)).matches("winner: ").count(), 202);
}

#[test]
fn a_problem_with_no_winner_does_not_hold() {
    let found = problem(&log(4096, &[("MT64x64x16", "FAILED", 300.0)]), "", 1);
    assert_eq!(found["winner"], Value::Null);
}

#[test]
fn a_speed_is_recomputed_and_a_wrong_one_flagged() {
    let text = log(1000, &[("MT64x64x16", "PASSED", 100.0)]).replace(",20000\n", ",21000\n");
    let result = &problem(&text, "", 0)["results"][0];
    assert_eq!([&result["gflops"], &result["reported_gflops"]], [20_000.0, 21_000.0]);
    assert_eq!(result["flag"], "reported speed disagrees");
}

#[test]
fn an_unknown_device_gives_no_efficiency() {
    let text = log(1000, &[("MT64x64x16", "PASSED", 100.0)]);
    assert_eq!(column(&problem(&text, "", 0), "efficiency"), json!([null]));
    let files = [("a.log", text.as_str())];
    assert_contains(&stdout(&run(&files, "a.log", 0)), "pass `--gpu NAME`");
    assert_contains(&stderr(&run(&files, "a.log --format csv", 0)), "pass `--gpu NAME`");
    assert_contains(&stderr(&run(&files, "a.log --gpu MI3OOX", 2)), "MI300X");
}

#[test]
fn each_result_says_what_limits_it() {
    let limit = |size, tile| {
        let text = log(size, &[(tile, "PASSED", 5000.0)]);
        problem(&text, " --gpu MI300X", 0)["results"][0]["limit"].take()
    };
    assert_eq!(limit(8192, "MT128x128x16_WG32_8_1"), "compute");
    assert_eq!(limit(2048, "MT256x256x16_WG32_8_1"), "idle CUs");
    assert_eq!(limit(1088, "MT1024x4x16_WG32_8_1"), "tile padding");
    assert_eq!(limit(1088, "MT64x64x16_WG8_8_1"), "few waves");
    assert_eq!(limit(256, "MT16x16x16_WG32_8_1"), "memory");
}

#[test]
fn a_low_clock_is_named_as_the_limit() {
    for (clock, limit) in [(1200, "clock"), (2050, "compute")] {
        let text = log(8192, &[("MT128x128x16_WG32_8_1", "PASSED", 5000.0)]);
        let (header, row) = text.trim().split_once('\n').unwrap();
        let text = format!("{header},clock-sys\n{row},{clock}\n");
        assert_eq!(column(&problem(&text, " --gpu MI300X", 0), "limit"), json!([limit]));
    }
}

#[test]
fn only_what_fits_a_cache_may_come_faster_than_memory() {
    // Each has the operations of 1024^3. D is 32 MiB in the first, and 2 GiB in the second.
    let judge = |sizes, time| {
        let rows = [("MT16x16x16_WG32_8_1", "PASSED", time), ("slow", "PASSED", 9000.0)];
        let text = log(1024, &rows).replace("1024,1024,1,1024", sizes);
        let result = &problem(&text, " --gpu MI300X", 0)["results"][0];
        json!([result["limit"], result["flag"], result["winner"]])
    };
    assert_eq!(judge("4096,4096,1,64", 4.0), json!(["cache", null, true]));
    assert_eq!(judge("32768,32768,1,1", 100.0), json!([null, "over the peak", false]));
    assert_eq!(judge("32768,32768,1,1", 2000.0), json!(["memory", null, true]));
}

#[test]
fn a_short_table_counts_the_failures_that_it_leaves_out() {
    let mut rows = vec![("MT64x64x16", "FAILED", 300.0); 7];
    rows.push(("MT32x32x16", "PASSED", 400.0));
    let text = log(4096, &rows);
    assert_contains(&stdout(&run(&[("a.log", &text)], "a.log", 0)), "and 2 more failed");
    assert!(!stdout(&run(&[("a.log", &text)], "a.log --all", 0)).contains("more failed"));
}

#[test]
fn a_sweep_shows_all_its_failures() {
    use rocspec_perf::output::{Detail, Finding};
    use rocspec_report::Format;
    let mut rows = vec![("MT64x64x16", "FAILED", 300.0); 7];
    rows.push(("MT32x32x16", "PASSED", 400.0));
    for problems in [1, 6] {
        let text: String = (0..problems).map(|at| log(1000 + at, &rows)).collect();
        let mut run =
            rocspec_perf::read::file(&Project::new(&[("a.log", &text)]).path("a.log")).unwrap();
        run.origin = "sweep".into();
        let request = <rocspec_perf::Request as clap::Parser>::parse_from(["a.toml"]);
        let mut table = Vec::new();
        Finding::Verdict(&request.judge(run).unwrap())
            .write(&mut table, Format::Table, Detail::default())
            .unwrap();
        assert_eq!(
            String::from_utf8(table).unwrap().matches("FAILED").count(),
            7 * problems as usize
        );
    }
}

#[test]
fn solutions_of_one_name_are_told_apart() {
    let rows = [("twin", "PASSED", 300.0), ("twin", "PASSED", 200.0), ("twin #1", "PASSED", 400.0)];
    let found = problem(&log(4096, &rows), "", 0);
    assert_eq!(column(&found, "solution"), json!(["twin #0", "twin #1.2", "twin #1"]));
    assert_eq!(found["winner"], "twin #1.2");
}

#[test]
fn names_stay_text() {
    let names = ["=1+1_<script>x</script>", "MT64x64x16_<b>&"];
    let text = log(4096, &[(names[1], "PASSED", 300.0), (names[0], "PASSED", 200.0)]);
    let project = Project::new(&[("a.log", &text)]);
    for inputs in [&["a.log"][..], &["a.log", "a.log"]] {
        let mut command =
            project.rocspec(&["perf", "--gpu", "MI300X", "-o", "a.csv", "--html", "a.html"]);
        command.args(inputs).assert().success().stdout("");
        let [csv, page] =
            ["a.csv", "a.html"].map(|it| fs::read_to_string(project.path(it)).unwrap());
        assert_contains(&csv, ",'=1+1_<script>");
        assert_contains(&page, "&lt;script&gt;x");
        assert_contains(&page, r#"<path class="roof "#);
        assert!(!page.contains("<script>x") && !page.contains("<b>&"), "{page}");
    }
}

#[test]
fn two_logs_are_compared_by_their_winners() {
    let old = log(4096, &[("MT64x64x16", "PASSED", 200.0)]);
    for (validation, time, flags, status, verdict) in [
        ("PASSED", 201.0, "", 0, "1 same"),
        ("PASSED", 206.0, "", 0, "1 unsure"),
        ("PASSED", 206.0, " --noise 2%", 1, "1 slower"),
        ("PASSED", 212.0, "", 1, "1 slower"),
        ("PASSED", 180.0, "", 0, "1 faster"),
        ("FAILED", 180.0, "", 1, "the new run has no winner"),
    ] {
        let new = log(4096, &[("MT64x64x16", validation, time)]);
        let finished = run(&[("old", &old), ("new", &new)], &format!("old new{flags}"), status);
        assert_contains(&stdout(&finished), verdict);
    }
    let other = log(512, &[("MT64x64x16", "PASSED", 200.0)]);
    let refusal = run(&[("old", &old), ("new", &other)], "old new", 2);
    assert_contains(&stderr(&refusal), "no problem in common");
}

#[test]
fn many_solutions_confirm_a_small_slowdown() {
    let names: Vec<_> = (0..8).map(|at| format!("MT64x64x16_N{at}")).collect();
    let scaled = |first: f64, rest: f64| {
        let time = |at| if at == 0 { 200.0 * first } else { (300.0 + at as f64) * rest };
        let rows: Vec<_> =
            names.iter().enumerate().map(|(at, it)| (&**it, "PASSED", time(at))).collect();
        log(4096, &rows)
    };
    for (rest, status, verdict) in [(1.03, 1, "slower"), (1.0, 0, "unsure")] {
        let (old, new) = (scaled(1.0, 1.0), scaled(1.03, rest));
        let text = stdout(&run(&[("old", &old), ("new", &new)], "old new --format json", status));
        let found: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(found["comparison"]["pairs"][0]["verdict"], verdict);
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let text = log(4096, &[("MT64x64x16", "PASSED", 200.0)]);
    let project = Project::new(&[("a.csv", &text)]);
    let refusal = project.rocspec(&["perf", "a.csv", "-o", "./a.csv"]).assert().code(2);
    assert_contains(&stderr(&refusal), "would be overwritten");
    assert_eq!(fs::read_to_string(project.path("a.csv")).unwrap(), text);
}

#[test]
fn the_files_of_the_chain_have_the_same_winner() {
    let rows = [
        ("MT64x64x16", "FAILED", 150.0),
        ("MT128x64x16", "PASSED", 50.0),
        ("MT128x128x16", "PASSED", 200.0),
    ];
    let project = Project::new(&[("a.log", &log(4096, &rows))]);
    let line = "perf a.log --gpu MI300X --log-file b.log --results-file b.csv --library-update-file b.yaml";
    project.rocspec(&line.split(' ').collect::<Vec<_>>()).assert().success();
    for file in ["b.log", "b.csv"] {
        let table = stdout(&project.rocspec(&["perf", file, "--gpu", "MI300X"]).assert().success());
        assert_contains(&table, "winner: Cijk_Ailk_Bljk_HHS_BH_MT128x128x16");
    }
    assert_contains(&fs::read_to_string(project.path("b.yaml")).unwrap(), "[2, 68719");
}
