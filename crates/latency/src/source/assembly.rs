//! Assembly text: a compiler's, `llvm-objdump`'s, or written by hand.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Source, choose, drop_padding, target_in};
use crate::flow;
use crate::listing::{Line, Listing};

/// How every mnemonic begins.
const FAMILIES: [&str; 12] = [
    "s", "v", "ds", "lds", "buffer", "tbuffer", "global", "flat", "scratch", "image", "exp",
    "export",
];
/// These decide which instructions there are, and only an assembler can follow them.
const EXPANDING: [&str; 5] = [".macro", ".rept", ".irp", ".if", ".include"];
/// `hipcc -S` puts the host's text and each GPU's into one file, each after this mark.
const PART: &str = "__CLANG_OFFLOAD_BUNDLE____START__";

#[derive(Default)]
struct Parser<'a> {
    lines: Vec<Line>,
    functions: FxHashSet<&'a str>,
    kernel: Option<Arc<str>>,
    /// A label is known by its kernel too, since `llvm-objdump` numbers them anew in each.
    labels: FxHashMap<(Option<Arc<str>>, String), usize>,
    files: FxHashMap<String, String>,
    source: Option<Arc<str>>,
    /// What ends the comment or the metadata that we are in.
    skips_to: Option<&'static str>,
}

pub(super) fn parse(text: &str, wanted: Option<&str>) -> Result<Source, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let names_target = |line: &&str| line.contains(PART) || line.contains(".amdgcn_target");
    let arch = choose(text.lines().filter(names_target).filter_map(target_in).collect(), wanted)?;
    let mut parser =
        Parser { functions: text.lines().filter_map(declared).collect(), ..Parser::default() };
    let mut is_ours = true;
    for (line, number) in text.lines().zip(1..) {
        if line.contains(PART) {
            is_ours = target_in(line).is_some() && target_in(line) == arch;
        } else if is_ours {
            parser.line(line, number).map_err(|cause| format!("line {number}: {cause}"))?;
        }
    }
    if let Some(end) = parser.skips_to {
        return Err(format!("it ends before `{end}`, so it may be cut off"));
    }
    drop_padding(&mut parser.lines);
    if parser.lines.is_empty() {
        return Err("it holds no instruction".to_owned());
    }
    let listing = Listing { lines: parser.lines };
    let mut targets = flow::targets_by_address(&listing);
    for (at, line) in listing.lines.iter().enumerate().filter(|(_, line)| flow::is_branch(line)) {
        let label = line.text.split_whitespace().nth(1).unwrap_or_default().to_owned();
        targets.extend(parser.labels.get(&(line.kernel.clone(), label)).map(|&to| (at, to)));
    }
    Ok(Source { schedule: flow::schedule(&listing, &targets, None), listing, arch })
}

/// The function that a line declares.
fn declared(line: &str) -> Option<&str> {
    let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    match (words.next()?, words.next()?, words.next()) {
        (".type", name, Some("@function")) | (".amdhsa_kernel" | ".globl" | ".global", name, _) => {
            Some(name)
        }
        _ => None,
    }
}

impl Parser<'_> {
    fn line(&mut self, line: &str, number: u64) -> Result<(), String> {
        let line = line.trim();
        if self.skips_to.is_none() && self.objdump_heading(line) {
            return Ok(());
        }
        let (code, comment) = self.without_comments(line);
        let mut code = code.trim();
        while let Some((label, rest)) = code.split_once(':').filter(|(label, _)| is_name(label)) {
            let opens_file =
                self.lines.is_empty() && self.kernel.is_none() && self.functions.is_empty();
            self.label(
                label,
                self.functions.contains(label) || opens_file && !label.starts_with('.'),
            );
            code = rest.trim();
        }
        let words: Vec<_> = code.split_whitespace().collect();
        let Some(first) = words.first().map(|word| word.to_ascii_lowercase()) else {
            return Ok(());
        };
        if code.split_once('=').is_some_and(|(name, _)| is_name(name.trim())) {
            return Ok(());
        }
        if first.starts_with('.') {
            return self.directive(&first, code);
        }
        if !is_name(&first)
            || !first.split('_').next().is_some_and(|start| FAMILIES.contains(&start))
        {
            let shown: String = code.chars().take(60).collect();
            return Err(format!("{shown:?} is no AMD GPU instruction, label or directive"));
        }
        let text = words.join(" ");
        // A branch's label keeps its case.
        let is_shouted = words[0] != first && !first.contains("branch");
        let text = if is_shouted {
            text.to_ascii_lowercase()
        } else {
            first.clone() + &text[first.len()..]
        };
        let digits = comment
            .split_once(':')
            .map(|(digits, _)| digits.trim())
            .filter(|digits| digits.len() >= 12);
        self.lines.push(Line {
            index: number,
            text,
            code_object: 0,
            address: digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()),
            kernel: self.kernel.clone(),
            source: self.source.clone(),
        });
        Ok(())
    }

    /// Takes the lines that `llvm-objdump` puts between instructions.
    fn objdump_heading(&mut self, line: &str) -> bool {
        let is_digits = |text: &str, radix| text.chars().all(|digit| digit.is_digit(radix));
        if let Some((address, name)) = line.strip_suffix(">:").and_then(|line| line.split_once('<'))
            && is_digits(address.trim(), 16)
        {
            let is_local = name.strip_prefix('L').is_some_and(|number| is_digits(number, 10));
            // Handwritten labels show like functions, but the code above runs into them.
            drop_padding(&mut self.lines);
            let is_apart = self.lines.last().is_none_or(|last| {
                flow::ends_wave(last) || flow::mnemonic(last).starts_with("s_setpc")
            }) || address.trim().ends_with("00");
            self.label(name, !is_local && is_apart);
            return true;
        }
        if let Some(place) = line.strip_prefix("; ")
            && let Some((file, number)) = place.rsplit_once(':')
            && file.starts_with(['/', '.'])
            && !number.is_empty()
            && is_digits(number, 10)
        {
            self.source = Some(place.into());
        }
        line.contains("file format elf") || line.starts_with("Disassembly of section")
    }

    /// The code of a line, and the comment at its end.
    fn without_comments<'l>(&mut self, mut rest: &'l str) -> (String, &'l str) {
        let mut code = String::new();
        loop {
            if let Some(end) = self.skips_to {
                let Some((_, after)) = rest.split_once(end) else { return (code, "") };
                (rest, self.skips_to) = (after, None);
            }
            // A path in quotes can hold what looks like a comment.
            let from = if rest.starts_with(".file") { rest.rfind('"').unwrap_or(0) } else { 0 };
            let marks = [";", "#", "//", "/*"].into_iter();
            let first =
                marks.filter_map(|mark| Some((from + rest[from..].find(mark)?, mark))).min();
            let Some((at, mark)) = first else { return (code + rest, "") };
            code += &rest[..at];
            rest = &rest[at + mark.len()..];
            if mark != "/*" {
                return (code, rest);
            }
            code.push(' ');
            self.skips_to = Some("*/");
        }
    }

    fn label(&mut self, name: &str, is_function: bool) {
        if is_function {
            drop_padding(&mut self.lines);
            (self.kernel, self.source) = (Some(name.into()), None);
        }
        self.labels.insert((self.kernel.clone(), name.to_owned()), self.lines.len());
    }

    fn directive(&mut self, name: &str, line: &str) -> Result<(), String> {
        let mut operands = line.split_whitespace().skip(1);
        match (name, operands.next(), operands.next()) {
            (".amdgpu_metadata", ..) => self.skips_to = Some(".end_amdgpu_metadata"),
            (".file", Some(number), Some(_)) => {
                let folder_and_name = line.split('"').skip(1).step_by(2).take(2);
                let path = folder_and_name.fold(PathBuf::new(), |path, part| path.join(part));
                self.files.insert(number.to_owned(), path.display().to_string());
            }
            (".loc", Some(file), Some(line)) => {
                let file = self.files.get(file).filter(|_| line != "0");
                self.source = file.map(|file| format!("{file}:{line}").into());
            }
            _ if EXPANDING.iter().any(|start| name.starts_with(start)) => {
                return Err(format!(
                    "`{name}` needs an assembler; give the code object, or `llvm-objdump -d` of it"
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

fn is_name(text: &str) -> bool {
    !text.is_empty()
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.$@".contains(letter))
}
