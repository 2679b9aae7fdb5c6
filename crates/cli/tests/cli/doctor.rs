//! `rocspec doctor`.

use crate::support::{Project, assert_contains, stderr, stdout};

#[test]
fn a_whole_set_up_is_listed() {
    let report = stdout(&Project::new(&[]).rocspec(&["doctor", "--install"]).assert().success());
    assert_contains(&report, "ok       backend      sim");
    assert_contains(&report, "ok       compiler     clang version 19.1.7\n");
}

#[test]
fn an_empty_cache_stays_empty_and_the_cure_is_given() {
    let project = Project::new(&[]);
    let looked = project
        .rocspec(&["doctor"])
        .env("ROCSPEC_CACHE_DIR", project.path("cache"))
        .assert()
        .success();
    assert_contains(&stdout(&looked), "rocspec doctor --install");
    assert!(!project.path("cache").exists());
}

#[test]
fn a_machine_that_can_fetch_nothing_is_told_what_to_install() {
    let project = Project::new(&[]);
    let bare = |arguments| {
        let mut command = project.rocspec(arguments);
        command
            .env("ROCSPEC_CACHE_DIR", project.path("cache"))
            .env("PATH", project.path("bin"))
            .assert()
            .code(2)
    };
    assert_contains(&stdout(&bare(&["doctor"])), "Install Python 3.10 or later with pip");
    assert_contains(
        &stderr(&bare(&["run", "--", "true"])),
        "Install Python 3.10 or later with pip",
    );
}

#[test]
fn a_cache_that_cannot_be_made_is_broken() {
    let project = Project::new(&[("file", "")]);
    let broken = |arguments| {
        project.rocspec(arguments).env("ROCSPEC_CACHE_DIR", project.path("file/cache")).assert()
    };
    assert_contains(&stdout(&broken(&["doctor"]).code(2)), "BROKEN   cache");
    assert_contains(&stderr(&broken(&["run", "--", "true"]).code(2)), "Set ROCSPEC_CACHE_DIR");
}

#[test]
fn a_card_without_rocm_is_broken() {
    let project = Project::new(&[]);
    project.add_card();
    let report = stdout(
        &project.rocspec(&["doctor"]).env("ROCM_PATH", project.path("none")).assert().code(2),
    );
    assert_contains(&report, "0: MI300X (gfx942)");
    assert_contains(&report, "BROKEN   ROCm         found no ROCm");
}
