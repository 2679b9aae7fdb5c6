//! Finds the blocks that nothing runs, and checks all that can be checked of those that the other
//! tests of the manual pass over.

use std::fmt::Display;
use std::fs;
use std::process::{Command, Output};

use serde_json::Value;

use super::page::{Block, Mark, Page};
use super::session::first_missing;
use super::{checkout, repository};

pub fn faults(page: &Page) -> Vec<String> {
    let fault = |block: &Block| Some(page.fault(block.line, &audit(page, block).err()?));
    page.blocks.iter().filter_map(fault).collect()
}

fn audit(page: &Page, block: &Block) -> Result<(), String> {
    match &block.mark {
        _ if block.is_session() => require(block.text.starts_with("$ "), "no command starts it"),
        Mark::None if block.is_manifest() => Ok(()),
        Mark::None | Mark::Exits(_) => require(
            block.language == "text" && !block.text.lines().any(looks_like_a_command),
            "nothing runs this block; docs/development.md says how to mend that",
        ),
        Mark::File(name) => require(is_used(page, block, name), "no later command names its file"),
        Mark::From(file) => match first_missing(block.text.lines(), &read(file)?) {
            Some(line) => Err(format!("{file} lacks `{line}`")),
            None => check_flags(&block.text),
        },
        Mark::RunBy(file, name) => {
            require(read(file)?.contains(name), &format!("{file} has no `{name}`"))?;
            parse(block).unwrap_or(Ok(()))
        }
        Mark::Needs => parse(block).ok_or("only commands, TOML and YAML can be left unrun")?,
    }
}

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.into()) }
}

fn read(file: &str) -> Result<String, String> {
    fs::read_to_string(repository().join(file)).map_err(|_| format!("there is no {file}"))
}

fn looks_like_a_command(line: &str) -> bool {
    let program = line.split_whitespace().find(|word| !word.contains('='));
    let programs = ["$", "rocspec", "cargo", "pip", "python3", "cmake", "ctest", "bash", "git"];
    program.is_some_and(|program| programs.contains(&program))
}

/// Whether a later block that is run names the file, or the folder that holds it.
fn is_used(page: &Page, block: &Block, name: &str) -> bool {
    let top = name.split('/').next().unwrap();
    let mut later = page.blocks.iter().filter(|it| it.line > block.line);
    later.any(|it| (it.is_session() || matches!(it.mark, Mark::File(_))) && it.text.contains(top))
}

/// Checks a block without running it, if its language allows that.
fn parse(block: &Block) -> Option<Result<(), String>> {
    let script = match block.language.as_str() {
        "toml" if block.is_manifest() => return Some(check_manifest(&block.text)),
        "toml" => return Some(toml::from_str::<Value>(&block.text).map(drop).map_err(not("TOML"))),
        "yaml" => {
            let read = serde_saphyr::from_str::<Value>(&block.text).map_err(not("YAML"));
            return Some(read.and_then(|_| check_flags(&block.text)));
        }
        "console" => block.commands().into_iter().map(|(command, _)| command + "\n").collect(),
        "sh" => block.text.clone(),
        _ => return None,
    };
    let syntax = Command::new("bash").args(["-n", "-c", &script]).output().unwrap();
    Some(accepted(&syntax, "the shell refuses it").and_then(|()| check_flags(&script)))
}

fn not<E: Display>(language: &str) -> impl Fn(E) -> String {
    move |error| format!("it is not {language}\n{error}")
}

fn check_manifest(text: &str) -> Result<(), String> {
    let project = checkout();
    project.write("manual/unrun.toml", text);
    let finished = project.rocspec(&["check", "--manifest", "manual"]).output().unwrap();
    accepted(&finished, "`rocspec check` refuses it")
}

/// Has `rocspec` read the arguments of each of its commands, up to a `--help` that ends them.
/// What a script takes from the repository must be there, too.
fn check_flags(script: &str) -> Result<(), String> {
    let project = checkout();
    for words in script.replace("\\\n", " ").lines().filter_map(shlex::split) {
        let is_ours = |word: &&String| word.starts_with("bin/") || word.starts_with("crates/");
        for path in words.iter().filter(is_ours) {
            require(repository().join(path).exists(), &format!("there is no {path}"))?;
        }
        let is_prefix = |word: &&str| word.contains('=') || ["-", "run:"].contains(word);
        let mut words = words.iter().map(String::as_str).skip_while(is_prefix);
        if words.next() == Some("rocspec") {
            let own = words.take_while(|word| !["--", "|", ">", "&&", "||"].contains(word));
            let arguments = Vec::from_iter(own.chain(["--help"]));
            let finished = project.rocspec(&arguments).output().unwrap();
            accepted(&finished, "rocspec refuses its arguments")?;
        }
    }
    Ok(())
}

fn accepted(finished: &Output, cause: &str) -> Result<(), String> {
    let complaint = String::from_utf8_lossy(&finished.stderr);
    require(finished.status.success(), &format!("{cause}\n{complaint}"))
}
