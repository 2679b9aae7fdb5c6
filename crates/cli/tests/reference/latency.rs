//! `rocspec latency` on real thread traces.

use std::path::Path;

use assert_cmd::assert::Assert;
use serde_json::Value;

use crate::Test;
use crate::support::{Project, assert_contains, stderr, stdout};

pub const TESTS: &[Test] = &[
    ("latency::every_form_gives_a_report_that_adds_up", every_form_gives_a_report_that_adds_up),
    ("latency::the_chip_must_be_named_and_fit", the_chip_must_be_named_and_fit),
    ("latency::a_model_of_only_what_ran_is_aligned", a_model_of_only_what_ran_is_aligned),
    ("latency::two_captures_of_a_kernel_agree", two_captures_of_a_kernel_agree),
];

fn run(data: &Path, line: &str, status: i32) -> Assert {
    let project = Project::new(&[]);
    let mut command = project.rocspec(&["latency"]);
    command.args(line.split('|')).current_dir(data.join("captures/latency")).assert().code(status)
}

fn document(data: &Path, line: &str) -> Value {
    serde_json::from_str(&stdout(&run(data, &format!("{line}|--format=json"), 0))).unwrap()
}

fn executed(document: &Value) -> impl Iterator<Item = &Value> {
    document["instructions"].as_array().unwrap().iter().filter(|it| it["hits"] != 0)
}

fn every_form_gives_a_report_that_adds_up(data: &Path) {
    for (capture, statistic, is_partial) in [
        ("gfx950/rmsnorm", "median", false),
        ("gfx950/vec_add", "median", true),
        ("gfx942/mi300_shaderdata", "mean", false),
        ("gfx1100/gemm", "median", false),
        ("gfx12/navi4_barriernop", "mean", false),
    ] {
        let found =
            document(data, &format!("{capture}|--arch={}", capture.split('/').next().unwrap()));
        assert_eq!(
            (&found["statistic"], &found["partial"]),
            (&statistic.into(), &is_partial.into())
        );
        let mut sum = 0;
        for it in executed(&found).filter(|it| it["text"] != "s_endpgm") {
            let [profiler, model, min, max, delta] =
                ["profiler", "model", "model_min", "model_max", "delta"]
                    .map(|field| it[field].as_i64().unwrap());
            assert!(delta == profiler - model && (min..=max).contains(&model), "{it}");
            assert_eq!(it["likely_cause"].is_string(), !(min..=max).contains(&profiler), "{it}");
            sum += delta;
        }
        assert_eq!(found["totals"]["sum"], sum);
    }
}

fn the_chip_must_be_named_and_fit(data: &Path) {
    assert_contains(
        &stderr(&run(data, "gfx950/rmsnorm", 2)),
        "--arch, one of gfx90a, gfx942, gfx950\n",
    );
    assert_contains(&stderr(&run(data, "gfx950/rmsnorm|--arch=gfx1100", 2)), "of a gfx9 chip");
}

/// The measured cycles as the model: any shift would give a delta.
fn a_model_of_only_what_ran_is_aligned(data: &Path) {
    for capture in ["gfx950/hgemm_splitk|--arch=gfx950", "gfx1201/gemm|--arch=gfx1201"] {
        let found = document(data, capture);
        let row = |it: &Value| {
            format!(
                "{},{}\n",
                it["text"].as_str().unwrap().split(' ').next().unwrap(),
                it["profiler"]
            )
        };
        let mut rows: Vec<_> = executed(&found).map(row).collect();
        let project = Project::new(&[]);
        for status in [0, 1] {
            project.write("model.csv", &format!("opcode,cycles\n{}", rows.concat()));
            let model = project.path("model.csv");
            run(data, &format!("{capture}|--max-wrong=0|--model={}", model.display()), status);
            rows.remove(rows.len() / 2);
        }
    }
}

fn two_captures_of_a_kernel_agree(data: &Path) {
    let table = stdout(&run(data, "gfx950/flash_attn_small|gfx950/flash_attn_small_repeat", 0));
    assert_contains(&table, "unchanged 1872, changed 22, added 0, removed 0");
}
