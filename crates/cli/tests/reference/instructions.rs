//! Real captures, as `instruction` rows of a manifest.

use std::path::Path;

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] =
    &[("instructions::limits_hold_and_fail_on_real_captures", limits_hold_and_fail)];

const MANIFEST: &str = r#"
[[test]]
name = "folder"
latency = ["captures/gfx950/rmsnorm", "--arch", "gfx950"]
expect = [
  { instruction = "s_endpgm", sum = { hits = 64 } },
  { instruction = "v_rsq_f32*", each = { profiler = 8, delta = 0 } },
]

[[test]]
name = "executions"
latency = ["captures/gfx1201/handwritten", "--arch", "gfx1201"]
expect = [{ instruction = "v_wmma_f*", count = 5, min = { profiler = 16 } }]

[[test]]
name = "trimmed"
latency = ["captures/gfx950/vec_add", "--arch", "gfx950"]
expect = [{ instruction = "*" }]
xfail = [{ reason = "it keeps 156 of 632 waves", message = "a partial one" }]
"#;

fn limits_hold_and_fail(data: &Path) {
    let project = Project::new(&[("m.toml", MANIFEST)]);
    std::os::unix::fs::symlink(data.join("captures/latency"), project.path("captures")).unwrap();
    let run = || project.rocspec(&["test", "--manifest", "m.toml", "--strict"]).assert();
    run().success();
    project.write("m.toml", &MANIFEST.replace("profiler = ", "profiler = 1"));
    assert_contains(&stdout(&run().code(1)), "2 failed");
}
