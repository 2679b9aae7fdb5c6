//! Holds the manual to the product: its blocks run, and its links lead somewhere.
//! `docs/development.md` gives the rules for a block.

mod audit;
mod links;
mod page;
mod session;

use std::path::{Path, PathBuf};

use self::page::{Mark, Page};
use crate::support::{Project, assert_contains, stdout};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().unwrap()
}

/// An empty folder, but for the repository's workloads and manifests.
fn checkout() -> Project {
    let project = Project::new(&[]);
    for folder in ["bin", "manifests"] {
        std::os::unix::fs::symlink(repository().join(folder), project.path(folder)).unwrap();
    }
    project
}

fn assert_no_page_has(faults: fn(&Page) -> Vec<String>) {
    let faults: Vec<_> = Page::all().iter().flat_map(faults).collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn every_block_is_accounted_for() {
    assert_no_page_has(audit::faults);
}

#[test]
fn every_link_leads_somewhere() {
    assert_no_page_has(links::faults);
}

#[test]
fn every_command_does_what_its_page_shows() {
    assert_no_page_has(session::faults);
}

#[test]
fn every_manifest_passes() {
    let project = checkout();
    for page in Page::all() {
        let name = page.path.file_stem().unwrap().display();
        for block in page.blocks.iter().filter(|it| it.is_manifest() && it.mark == Mark::None) {
            project.write(&format!("manual/{name}-line-{}.toml", block.line), &block.text);
        }
    }
    let finished = project.rocspec(&["test", "--manifest", "manual"]).assert().success();
    assert_contains(&stdout(&finished), "test README-line-");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = Page::read(Path::new("README.md"));
    for page in Page::all().iter().filter(|page| page.path.starts_with("docs")) {
        let is_listed = readme.links.iter().any(|link| Path::new(&link.text) == page.path);
        assert!(is_listed, "README.md has no link to {}", page.path.display());
    }
}

#[test]
fn a_wrong_page_is_found_out() {
    let page = Page::parse(Path::new("docs/wrong.md"), include_str!("docs/wrong.md"));
    let faults = [audit::faults, links::faults, session::faults].map(|faults| faults(&page));
    let first_lines = faults.iter().flatten().filter_map(|fault| fault.lines().next());
    insta::assert_snapshot!("wrong_page", Vec::from_iter(first_lines).join("\n"));
}
