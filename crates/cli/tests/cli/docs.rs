//! Runs the examples of the manual, in a folder that has the repository's workloads and manifests.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Project, assert_contains, stdout};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// Each page's name, with its fenced blocks in `language`.
fn blocks(language: &str) -> Vec<(String, Vec<String>)> {
    let docs = fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.is_file()).chain([repository().join("README.md")]);
    let of_page = |path: PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let fenced = text.split("```").skip(1).step_by(2);
        let bodies = fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
        (path.file_stem().unwrap().display().to_string(), bodies.map(str::to_owned).collect())
    };
    pages
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .map(of_page)
        .collect()
}

fn checkout() -> Project {
    let project = Project::new(&[]);
    for folder in ["bin", "manifests"] {
        std::os::unix::fs::symlink(repository().join(folder), project.path(folder)).unwrap();
    }
    project
}

#[test]
fn every_manifest_passes() {
    let project = checkout();
    for (page, blocks) in blocks("toml") {
        for (index, block) in blocks.iter().filter(|block| block.contains("[[test]]")).enumerate() {
            project.write(&format!("examples/{page}-{index}.toml"), block);
        }
    }
    let finished = project.rocspec(&["test", "--manifest", "examples"]).assert().success();
    assert_contains(&stdout(&finished), "README-0::saxpy");
}

/// The commands of a page run in order in one folder, so that one can use what another wrote.
#[test]
fn every_command_succeeds() {
    let programs = Path::new(env!("CARGO_BIN_EXE_rocspec")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let mut count = 0;
    for (_, blocks) in blocks("console") {
        let project = checkout();
        for line in
            blocks.iter().flat_map(|block| block.lines()).filter_map(|line| line.strip_prefix("$ "))
        {
            let mut shell = assert_cmd::Command::new("sh");
            shell.args(["-c", line]).current_dir(project.path("")).env("PATH", &path);
            shell.env("ROCSPEC_BACKEND", "sim").assert().success();
            count += 1;
        }
    }
    assert!(count > 0, "no `console` block was found");
}
