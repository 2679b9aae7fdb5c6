//! `rocspec doctor --report`.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, assert_contains, stderr};

fn read(project: &Project) -> String {
    fs::read_to_string(project.path("report.txt")).unwrap()
}

#[test]
fn the_software_gpu_passes_every_step_that_it_can_take_and_says_what_it_is() {
    let project = Project::new(&[]);
    let mut doctor = project.rocspec(&["doctor", "--report", "report.txt", "--backend", "sim"]);
    doctor.env("TOTAL_SHARDS", "9").env("SHARD_INDEX", "9").assert().success();
    let report = read(&project);
    assert!(report.starts_with("rocspec doctor report, format 1\nSIMULATED:"), "{report}");
    assert_contains(&report, "\nROCm          rocm-6.3.3");
    assert_contains(&report, "$ rocspec run -- ./saxpy\n    PASS\npassed");
    assert_eq!(report.matches("1 passed; 0 failed").count(), 5, "{report}");
    assert_eq!(report.matches("1 measured, 0 failed").count(), 3, "{report}");
    // The names of a trace's files start with the host's.
    assert_contains(&report, "wrote <host>/");
    let summary = report.split_once("\n== summary\n").unwrap().1;
    assert_eq!(
        summary.lines().filter(|row| !row.ends_with(" passed")).collect::<Vec<_>>(),
        [
            "kernel-times  skipped: time on the software GPU is simulated",
            "thread-trace  skipped: the software GPU gives no thread trace",
            "latency       skipped: `thread-trace` did not pass",
        ]
    );
}

#[test]
fn a_card_whose_compiler_hangs_is_reported_to_the_end_without_private_names() {
    let compiler = "#!/bin/sh\n[ $1 = --version ] && exec echo clang of $USER on $HOSTNAME in $HOME\nsleep 600\n";
    let project = Project::new(&[
        ("home/rocm/lib/libamdhip64.so.7", ""),
        ("home/rocm/.info/version", "7.0.1-42\n"),
        ("home/rocm/bin/clang++", compiler),
        ("machine/sys/module/amdgpu/version", "6.14.14\n"),
    ]);
    project.add_card();
    fs::set_permissions(project.path("home/rocm/bin/clang++"), Permissions::from_mode(0o755))
        .unwrap();
    let mut doctor = project.rocspec(&["doctor", "--report", "report.txt", "--timeout", "4"]);
    doctor.env("HOME", project.path("home")).env("ROCM_PATH", project.path("home/rocm"));
    doctor.env("ROCSPEC_CACHE_DIR", project.path("home/cache"));
    doctor.env("USER", "zebedee").env("HOSTNAME", "kestrel.example").assert().code(1);

    let report = read(&project);
    for part in [
        "\nbackend       amd\ncard          1 x MI300X (gfx942)\nROCm          7.0.1-42\n",
        "\ndriver        amdgpu 6.14.14\n",
        "\nROCM_PATH     ~/rocm\n",
        "clang of <user> on <host> in ~\n",
        "\ncompile       FAILED: timed out after 4s\nrun           skipped: `compile` did not pass\n",
        "\nbench-kernel  FAILED: ",
    ] {
        assert_contains(&report, part);
    }
    for private in ["zebedee", "kestrel", "my project", "SIMULATED"] {
        assert!(!report.contains(private), "{private} in:\n{report}");
    }
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_any_step() {
    let project = Project::new(&[]);
    let refused = project.rocspec(&["doctor", "--report", "none/report.txt"]).assert().code(2);
    assert_contains(&stderr(&refused), "cannot write none/report.txt");
}
