//! Plays the `console` blocks of a page in order and in one folder, so that one command can use
//! what another wrote.

use std::env;
use std::path::Path;
use std::process::Command;

use super::checkout;
use super::page::{Block, Mark, Page};
use crate::support::Project;

pub fn faults(page: &Page) -> Vec<String> {
    let project = checkout();
    let mut faults = Vec::new();
    for block in &page.blocks {
        if let Mark::File(name) = &block.mark {
            project.write(name, &block.text);
        } else if block.is_session() {
            faults.extend(play(block, &project).err().map(|cause| page.fault(block.line, &cause)));
        }
    }
    faults
}

fn play(block: &Block, project: &Project) -> Result<(), String> {
    let commands = block.commands();
    for (index, (command, shown)) in commands.iter().enumerate() {
        let expected = match block.mark {
            Mark::Exits(code) if index + 1 == commands.len() => code,
            _ => 0,
        };
        let finished = shell(project).arg(format!("exec 2>&1\n{command}")).output().unwrap();
        let output = String::from_utf8_lossy(&finished.stdout);
        if finished.status.code() != Some(expected) {
            return Err(format!("`{command}` gave {}, not {expected}\n{output}", finished.status));
        }
        if let Some(line) = first_missing(shown.iter().copied(), &output) {
            return Err(format!("`{command}` did not print `{line}`\n{output}"));
        }
    }
    Ok(())
}

/// A shell with the folder and variables of [`Project::rocspec`], and `rocspec` on its `PATH`.
fn shell(project: &Project) -> Command {
    let rocspec = project.rocspec(&[]);
    let programs = Path::new(rocspec.get_program()).parent().unwrap();
    let mut shell = Command::new("sh");
    for (name, value) in rocspec.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
    // A case that fails on purpose keeps its folder.
    shell.env("TMPDIR", project.path("")).current_dir(project.path("")).arg("-c");
    shell
}

/// The first of `lines` that `text` does not hold after those before it. `...` stands for anything.
pub fn first_missing<'a>(mut lines: impl Iterator<Item = &'a str>, text: &str) -> Option<&'a str> {
    let mut rest = text;
    lines.find(|line| {
        !line
            .split("...")
            .all(|part| rest.split_once(part.trim()).map(|(_, after)| rest = after).is_some())
    })
}
