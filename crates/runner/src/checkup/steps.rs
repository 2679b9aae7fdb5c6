//! What the report tries, and the files that it brings along for that.

/// The workload and its manifest, by their names in the steps' folder.
pub(super) const FILES: [(&str, &str); 3] = [
    ("hip/saxpy.hip", include_str!("../../../../bin/hip/saxpy.hip")),
    ("common/check.h", include_str!("../../../../bin/common/check.h")),
    (MANIFEST, include_str!("checkup.toml")),
];
const MANIFEST: &str = "checkup.toml";
/// Where a step that is a test leaves its results.
pub(super) const RESULTS: &str = "results.json";

pub(super) struct Step {
    pub name: &'static str,
    /// An earlier step, without which this one is skipped.
    pub needs: Option<&'static str>,
    action: Action,
}

enum Action {
    Command(&'static [&'static str]),
    /// The test of the manifest that has the step's name.
    Test,
    /// The built-in benchmark of this name.
    Benchmark(&'static str),
}

/// Those that could upset a card the most come last.
pub(super) const STEPS: [Step; 15] = [
    command("set-up", None, &["doctor"]),
    command("compile", None, &["build", "hip/saxpy.hip", "-o", "saxpy"]),
    command("run", Some("compile"), &["run", "--", "./saxpy"]),
    command("trace", Some("compile"), &["trace", "--sys-trace", "--summary", "--", "./saxpy"]),
    test("markers"),
    test("kernels"),
    test("copies"),
    test("calls"),
    test("kernel-times"),
    benchmark("bench-copy", "memcpy/sync/H2D/host pinned/4MB"),
    benchmark("bench-launch", "launch/sync/0B"),
    benchmark("bench-kernel", "kernel/triad/1MB"),
    test("counters"),
    test("thread-trace"),
    command("latency", Some("thread-trace"), &["latency", "--kernel", "saxpy", "--", "./saxpy"]),
];

const fn command(
    name: &'static str,
    needs: Option<&'static str>,
    words: &'static [&'static str],
) -> Step {
    Step { name, needs, action: Action::Command(words) }
}

const fn test(name: &'static str) -> Step {
    Step { name, needs: Some("compile"), action: Action::Test }
}

const fn benchmark(name: &'static str, filter: &'static str) -> Step {
    Step { name, needs: None, action: Action::Benchmark(filter) }
}

impl Step {
    /// The arguments of `rocspec`.
    pub(super) fn words(&self) -> Vec<&'static str> {
        match self.action {
            Action::Command(words) => words.to_vec(),
            Action::Test => vec!["test", self.name, "--manifest", MANIFEST, "--json", RESULTS],
            Action::Benchmark(filter) => vec!["bench", filter, "--time-limit", "0.5"],
        }
    }
}
