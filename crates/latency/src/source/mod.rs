//! Kernels that have not run: assembly text and code objects.

mod assembly;
mod code_object;
pub mod debug_lines;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::flow;
use crate::input::{self, malformed};
pub use crate::input::{Error, Result};
use crate::listing::{Line, Listing};
use crate::schedule::Schedule;

/// What precedes the architecture wherever AMD's tools name a target.
const TRIPLE: &str = "amdgcn-amd-amdhsa-";

/// The kernels of one file, ready for a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// Their instructions. In text, a line's `index` is its line number.
    pub listing: Listing,
    /// One wave for each kernel, which runs every line and repeats each loop a few times.
    pub schedule: Schedule,
    /// The architecture that the file names, such as `gfx942`.
    pub arch: Option<String>,
}

/// Reads assembly text, a code object, or a program or bundle that holds code objects.
///
/// `arch` chooses among several targets in one file, and stands in where a code object names none.
pub fn read(path: &Path, arch: Option<&str>) -> Result<Source> {
    let bytes = input::bytes(path)?;
    match code_object::is_binary(&bytes) {
        true => code_object::read(&bytes, arch).map_err(|cause| malformed(path, cause)),
        false => parse(&input::decode(&bytes, path)?, path, arch),
    }
}

/// Reads a compiler's output, `llvm-objdump`'s, or bare instructions. Errors call the text `name`.
pub fn parse(text: &str, name: &Path, arch: Option<&str>) -> Result<Source> {
    assembly::parse(text, arch).map_err(|cause| malformed(name, cause))
}

/// The first architecture that `text` names as a target, without its features.
fn target_in(text: &str) -> Option<String> {
    text.split(TRIPLE).skip(1).find_map(|rest| {
        let name =
            rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-').next()?;
        Some(name[name.find("gfx")?..].to_owned())
    })
}

/// The target to read, of those that a file holds.
fn choose(
    mut held: Vec<String>,
    wanted: Option<&str>,
) -> std::result::Result<Option<String>, String> {
    held.sort();
    held.dedup();
    if held.len() < 2 {
        return Ok(held.pop());
    }
    let is_wanted = |name: &&String| wanted.is_some_and(|wanted| name.eq_ignore_ascii_case(wanted));
    let several = || format!("it holds code for {}; choose one with --arch", held.join(", "));
    held.iter().find(is_wanted).cloned().map(Some).ok_or_else(several)
}

/// Removes what only fills the space after a kernel.
fn drop_padding(lines: &mut Vec<Line>) {
    let is_padding = |line: &Line| ["s_nop 0", "s_code_end"].contains(&&*line.text);
    let is_last = |line: &Line| {
        flow::ends_wave(line) || ["s_setpc_b64", "s_branch"].contains(&flow::mnemonic(line))
    };
    if let Some(last) = lines.iter().rposition(|line| !is_padding(line))
        && is_last(&lines[last])
    {
        lines.truncate(last + 1);
    }
}
