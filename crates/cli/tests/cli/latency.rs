//! `rocspec latency` on made-up captures and on code.

use std::fs;

use assert_cmd::assert::Assert;
use serde_json::{Value, json};

use crate::support::{Project, assert_contains, stderr, stdout};

const BEFORE: &str = include_str!("../../../../bin/latency/stats_before.csv");
const AFTER: &str = include_str!("../../../../bin/latency/stats_after.csv");
const MODEL: &str = include_str!("../../../../bin/latency/model.csv");
const OWN: &str = "before.csv --arch gfx950 --model model.csv";

fn project() -> Project {
    Project::new(&[("before.csv", BEFORE), ("after.csv", AFTER), ("model.csv", MODEL)])
}

fn run(project: &Project, line: &str, status: i32) -> Assert {
    project.rocspec(&["latency"]).args(line.split_whitespace()).assert().code(status)
}

fn document(project: &Project, line: &str, status: i32) -> Value {
    serde_json::from_str(&stdout(&run(project, &format!("{line} --format json"), status))).unwrap()
}

fn column(document: &Value, field: &str) -> Value {
    document["instructions"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

#[test]
fn each_instruction_has_a_line_and_the_totals_leave_out_the_end() {
    let table = stdout(&run(&project(), OWN, 0));
    for part in [
        "\n  ds_read_b32 v2, v1, model 4, profiler 4, delta 0\n",
        "\n* s_waitcnt lgkmcnt(0), model 52, profiler 172, delta 120\n",
        "\n* s_endpgm, model 4, profiler 300, delta 296\n",
        "34.4%     704             2  made_up.hip:6",
        "instructions executed 10 of 10",
        "wrong 1 of 9, sum 120, absolute sum 120, surprises 1",
        "its figures are means",
    ] {
        assert_contains(&table, part);
    }
}

#[test]
fn json_has_the_fields_of_the_contract_and_reads_back_as_a_model() {
    let project = project();
    let found = document(&project, OWN, 0);
    assert_eq!(
        json!([found["schema"], found["statistic"], found["partial"]]),
        json!([1, "mean", false])
    );
    let fields = ["index", "text", "hits", "profiler", "model", "model_min", "model_max", "delta"];
    let wait = fields.map(|field| &found["instructions"][4][field]);
    assert_eq!(json!(wait), json!([5, "s_waitcnt lgkmcnt(0)", 4, 172, 52, 52, 52, 120]));
    for file in ["ours.json", "ours.csv"] {
        run(&project, &format!("{OWN} -o {file}"), 0);
        let again = document(&project, &format!("before.csv --arch gfx950 --model {file}"), 0);
        assert_eq!(column(&again, "delta"), column(&found, "delta"));
    }
}

#[test]
fn each_limit_holds_at_its_figure_and_fails_below_it() {
    let project = project();
    project.write("model.csv", &MODEL.replace("s_nop 0,4", "s_nop 0,24"));
    for (flag, figure) in [("wrong", 2), ("sum", 100), ("abs-sum", 140), ("surprises", 2)] {
        run(&project, &format!("{OWN} --max-{flag} {figure}"), 0);
        let table = stdout(&run(&project, &format!("{OWN} --max-{flag} {}", figure - 1), 1));
        assert_contains(&table, &format!("is {figure}, above {}", figure - 1));
    }
    for (flags, status) in
        [("--max-sum 100", 1), ("--max-sum 100 --any", 0), ("--max-sum 0 --any", 1)]
    {
        run(&project, &format!("{OWN} --max-wrong 0 {flags}"), status);
    }
}

#[test]
fn lists_that_differ_are_shown_side_by_side_and_fail() {
    let project = project();
    project.write("model.csv", &MODEL.replace("v_add_f32", "v_sub_f32"));
    let table = stdout(&run(&project, &format!("{OWN} --max-wrong 9 --any"), 1));
    for part in
        ["\n!  v_sub_f32 v2, v2, v3\n", "6  v_add_f32_e32 v2, v2, v3", "differ in 2 of 11 lines"]
    {
        assert_contains(&table, part);
    }
    assert_contains(&table, "v_rcp_f32_e32 v2, v2, model 8, profiler 8, delta 0");
}

#[test]
fn a_partial_capture_is_marked_in_every_output_and_holds_no_limit() {
    let project = project();
    project.write(
        "cut.csv",
        &BEFORE.lines().take(6).map(|line| format!("{line}\n")).collect::<String>(),
    );
    let line = "cut.csv --arch gfx950";
    assert_eq!(document(&project, line, 0)["partial"], true);
    assert_eq!(document(&project, "before.csv cut.csv", 0)["partial"], true);
    for (format, mark) in [("table", "PARTIAL: "), ("html", "PARTIAL: "), ("csv", ",mean,true\n")] {
        assert_contains(&stdout(&run(&project, &format!("{line} --format {format}"), 0)), mark);
    }
    run(&project, &format!("{line} --max-wrong 99"), 1);
    run(&project, "before.csv cut.csv --max-slowdown 50%", 1);
}

#[test]
fn wrong_input_is_refused_with_its_cause() {
    let project = project();
    project.write("empty.csv", BEFORE.lines().next().unwrap());
    project.write("a.s", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\ns_nop 1\ns_endpgm\n");
    for (line, cause) in [
        ("before.csv", "pass --arch"),
        ("before.csv --arch gfx803", "no latency model of `gfx803`"),
        ("empty.csv --arch gfx950", "the capture is empty"),
        ("before.csv --arch gfx950 --kernel other", "made_up"),
        ("before.csv --arch gfx950 -o ./before.csv", "would be overwritten"),
        ("before.csv --arch gfx950 --model after.csv", "after.csv: no header"),
        ("a.s --arch gfx90a", "is of gfx942"),
        ("a.s --max-wrong 0", "no measured cycles"),
        ("a.s a.s", "no measured cycles"),
    ] {
        assert_contains(&stderr(&run(&project, line, 2)), cause);
    }
}

#[test]
fn two_captures_are_compared_though_their_code_differs() {
    let project = project();
    let found = document(&project, "before.csv after.csv --max-slowdown 0", 0);
    assert_eq!(column(&found, "delta"), json!([null, null, 0, 0, 0, -120, 0, 0, 0, 0, 0]));
    assert_eq!([&found["old_cycles_per_wave"], &found["new_cycles_per_wave"]], [212.0, 92.0]);
    run(&project, "after.csv before.csv", 0);
    let table = stdout(&run(&project, "after.csv before.csv --max-slowdown 10%", 1));
    for part in ["\n+ v_lshlrev_b32_e32", "\n- v_mul_u32_u24_e32", "130.4% more cycles"] {
        assert_contains(&table, part);
    }
}

#[test]
fn code_is_predicted_and_nothing_reads_as_measured() {
    let project = project();
    project.write("a.hip", "#include <rocprofiler-sdk-roctx/roctx.h>\n#include <hip/hip_runtime.h>\n__global__ void twice(float* x) {\n  x[threadIdx.x] *= 2;\n}\n__global__ void twice_more() {}\n");
    project.write("a.s", "v_mov_b32 v0, 1 ; one\ns_endpgm\n");
    let found = document(&project, "a.s --arch gfx942", 0);
    let first =
        ["hits", "profiler", "delta", "model"].map(|field| &found["instructions"][0][field]);
    assert_eq!(json!(first), json!([null, null, null, 4]));
    let table = stdout(&run(&project, "a.hip --arch gfx942 --kernel twice", 0));
    for part in ["nothing measured", "\ntwice(float*):\n", "global_store_dword", "a.hip:4"] {
        assert_contains(&table, part);
    }
    assert!(!table.contains("twice_more"), "{table}");
}

#[test]
fn the_page_has_a_bar_for_each_instruction_and_text_stays_text() {
    let project = project();
    project.write(
        "odd.csv",
        &BEFORE.replace("made_up", "=<script>x").replace("s_nop 0", "s_nop <u>x"),
    );
    for line in ["odd.csv --arch gfx950", "odd.csv odd.csv"] {
        run(&project, &format!("{line} --html a.html"), 0);
        let page = fs::read_to_string(project.path("a.html")).unwrap();
        assert_eq!(page.matches("<b style=\"width:").count(), 10);
        assert_contains(&page, "&lt;script&gt;x");
        assert!(!page.contains("<script>x") && !page.contains("<u>x"), "{page}");
    }
    assert_contains(
        &stdout(&run(&project, "odd.csv --arch gfx950 --format csv", 0)),
        ",'=<script>",
    );
}
