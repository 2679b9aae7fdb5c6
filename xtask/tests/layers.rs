//! Dependencies point down the table of layers in ARCHITECTURE.md.

#![allow(clippy::unwrap_used)]

use std::process::Command;

use serde_json::Value;

/// From the top. A package may use those of later layers, and those after it in its own.
const LAYERS: &[&[&str]] = &[
    &["xtask", "rocspec", "markers-workload", "mixed-workload", "tasks-workload", "fuzz-readers"],
    &["runner", "check", "manifest"],
    &["profiler", "latency", "perf", "bench-ffi", "bench"],
    &["launch", "toolchain"],
    &["trace", "gpu", "report"],
    &[
        "roctx-python",
        "roctx-sdk",
        "roctx-legacy",
        "profiler-tool",
        "counter-tool",
        "roctx",
        "roctx-macros",
        "sim-driver",
        "sim-exec",
        "blank-paths",
        "hooks",
    ],
    &[
        "record",
        "isa",
        "counts",
        "names",
        "stats",
        "devices",
        "hip-sys",
        "hsa-sys",
        "rocprofiler-sys",
    ],
];

/// `manifest` and `check` start no process.
const FORBIDDEN: &[(&[&str], &[&str])] =
    &[(&["manifest", "check"], &["profiler", "launch", "toolchain"])];

fn place(package: &str) -> (usize, usize) {
    let find = |(layer, names): (usize, &&[&str])| {
        Some((layer, names.iter().position(|name| *name == package)?))
    };
    LAYERS.iter().enumerate().find_map(find).unwrap_or_else(|| panic!("`{package}` has no layer"))
}

fn may_use(user: &str, used: &str) -> bool {
    let is_leaf = place(user).0 == LAYERS.len() - 1;
    let is_forbidden =
        FORBIDDEN.iter().any(|(users, others)| users.contains(&user) && others.contains(&used));
    place(user) < place(used) && !is_leaf && !is_forbidden
}

fn short_name(package: &Value) -> &str {
    let name = package["name"].as_str().unwrap();
    name.strip_prefix("rocspec-").unwrap_or(name)
}

#[test]
fn dependencies_point_down() {
    let output =
        Command::new(env!("CARGO")).args(["metadata", "--format-version=1", "--no-deps"]).output();
    let metadata: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    let mut edges = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let is_ours =
            |dependency: &&Value| dependency["path"].is_string() && dependency["kind"] != "dev";
        let used = package["dependencies"].as_array().unwrap().iter().filter(is_ours);
        edges.extend(used.map(|used| (short_name(package), short_name(used))));
    }
    assert!(edges.contains(&("runner", "check")), "the metadata was not understood");
    edges.retain(|(user, used)| !may_use(user, used));
    assert_eq!(edges, []);
}

#[test]
fn wrong_directions_are_noticed() {
    for (user, used) in [
        ("profiler", "manifest"),
        ("sim-driver", "launch"),
        ("check", "launch"),
        ("isa", "devices"),
    ] {
        assert!(!may_use(user, used), "{user} -> {used}");
    }
}
