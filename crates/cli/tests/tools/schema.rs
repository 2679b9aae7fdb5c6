//! `rocspec schema`, under a real validator.

use std::fs;

use assert_cmd::Command;

use crate::Test;
use crate::support::{Project, stdout};

pub const TESTS: &[Test] =
    &[("schema::tells_right_from_wrong", &["check-jsonschema"], right_from_wrong)];

/// A word of a valid test, and what it is mistyped as.
const SLIPS: &[(&str, &str)] = &[
    ("[[test]]", "[[tests]]"),
    ("timeout", "timeuot"),
    ("name = 't'", ""),
    ("['true']", "'true'"),
    ("code", "status"),
    (", reason = 'r'", ""),
    ("kernel", "kernal"),
    ("count", "cuont"),
    ("grid_x", "gird_x"),
    ("grid_x", "bytes"),
    ("vgprs", "vgpr"),
    ("p99", "p100"),
    ("duration", "short_name"),
    ("queue", "quue"),
    ("depth", "dpeth"),
    ("thread", "thraed"),
    ("hsa = '*'", "hsa = '*', hip = '*'"),
];

const VALID: &str = "
[[test]]
name = 't'
command = ['true']
timeout = '1s'
exit = { code = 0 }
skip = [{ arch = 'gfx90a', reason = 'r' }]
expect = [
  { kernel = '*', count = 1, each = { grid_x = 1 }, where = { not = { vgprs = 0 } } },
  { kernel = '*', p99 = { duration = '< 1s' }, per = { queue = 1 } },
  { any = [{ hsa = '*', inside = { marker = 'm', where = { depth = 0 }, same = 'thread' } }] },
]";

fn right_from_wrong() {
    let project = Project::new(&[("valid.toml", VALID)]);
    project.rocspec(&["test", "--manifest", "valid.toml", "--list"]).assert().success();
    project.write("schema.json", &stdout(&project.rocspec(&["schema"]).assert().success()));
    let validator = || {
        let mut command = Command::new("check-jsonschema");
        command.args(["--schemafile", "schema.json"]).current_dir(project.path(""));
        command
    };

    let ours = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../manifests")).unwrap();
    let ours: Vec<_> =
        ours.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(ours.len() > 5);
    validator().args(ours).arg("valid.toml").assert().success();

    let files: Vec<_> = (0..SLIPS.len()).map(|index| format!("slip-{index}.toml")).collect();
    for (file, (right, wrong)) in files.iter().zip(SLIPS) {
        project.write(file, &VALID.replacen(right, wrong, 1));
    }
    let errors = stdout(&validator().args(&files).assert().code(1));
    for (file, slip) in files.iter().zip(SLIPS) {
        assert!(errors.contains(&format!("{file}::")), "{slip:?} was accepted");
        project.rocspec(&["test", "--manifest", file, "--list"]).assert().code(2);
    }
}
