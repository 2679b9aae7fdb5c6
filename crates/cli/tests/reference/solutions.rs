//! Real tuning logs, as `solution` rows of a manifest.

use std::path::Path;

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] =
    &[("solutions::limits_hold_and_fail_on_real_logs", limits_hold_and_fail_on_real_logs)];

const MANIFEST: &str = r#"
[[test]]
name = "tensile"
perf = ["logs/tensile-gfx942-f16.log", "--gpu", "MI300X"]
expect = [
  { solution = "*", count = 448, each = { validation = "NO_CHECK" } },
  { solution = "*", where = { within_noise = true }, count = 11 },
  { solution = "*_MT256x256x16_*", where = { winner = true }, each = { index = 178, time_us = "451.84us", efficiency = "39.71% +- 0.0001" } },
]

[[test]]
name = "tensilelite"
perf = ["logs/tensilelite-mi350x-bf16.log", "--gpu", "MI350X"]
expect = [
  { solution = "*", where = { validation = "PASSED" }, per = { problem_index = 2 }, count = 110 },
  { solution = "*", where = { validation = "SKIPPED" }, count = 20 },
  { solution = "*", where = { winner = true }, each = { index = 305 }, min = { efficiency = "57.78% +- 0.0001" } },
]

[[test]]
name = "results-csv"
perf = ["logs/tensilelite-mi250x-f16-winners.csv", "--gpu", "MI250X"]
expect = [
  { solution = "*", where = { winner = true }, count = 23 },
  { solution = "*", where = { winner = true, problem_index = 16 }, each = { index = 65, efficiency = "45.49% +- 0.0001" } },
]

[[test]]
name = "hipblaslt"
perf = ["logs/hipblaslt-bench-mi300x-bf16.log"]
expect = [
  { solution = "*", count = 120 },
  { solution = "*", where = { winner = true }, each = { library_index = 24494, efficiency = "35.57% +- 0.0001" } },
]

[[test]]
name = "ambiguous"
perf = ["logs/rocblas-bench-gfx90a-gemm.log"]
expect = [{ solution = "*", each = { efficiency = "> 0" } }]
xfail = [{ reason = "104 or 110 compute units", message = "false of 64 of 64 rows: *--gpu*" }]
"#;

fn limits_hold_and_fail_on_real_logs(data: &Path) {
    let project = Project::new(&[("m.toml", MANIFEST)]);
    std::os::unix::fs::symlink(data.join("captures/perf"), project.path("logs")).unwrap();
    let run = || project.rocspec(&["test", "--manifest", "m.toml", "--strict"]).assert();
    run().success();
    project.write("m.toml", &MANIFEST.replace("% +- 0.0001", "% + 1% +- 0.0001"));
    assert_contains(&stdout(&run().code(1)), "4 failed");
}
