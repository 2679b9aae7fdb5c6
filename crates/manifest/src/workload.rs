//! What a test runs, or reads in place of a run.

use std::path::{Path, PathBuf};

use crate::error::{Problem, Problems};
use crate::manifest::Test;
use crate::node::{Entry, Node, Table};
use crate::{Instrument, Spanned, keys};

/// A program, and how to get it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Workload {
    /// Source files to compile.
    Compiled {
        /// What they are written in.
        language: Language,
        /// The files.
        sources: Vec<PathBuf>,
        /// Compiler flags.
        flags: Vec<String>,
    },
    /// A Python script.
    Python(PathBuf),
    /// The program of a Cargo package.
    Cargo(String),
    /// A program and its first arguments.
    Command(Vec<String>),
    /// `rocspec bench`.
    BuiltInBenchmarks,
    /// The instrument's own command, which runs kernels: a sweep.
    Instrument(Instrument),
    /// No program, but the stored data that the instruments' arguments name.
    Readings,
    /// No program, but the files or folders of a stored trace.
    Recording(Vec<PathBuf>),
}

/// What source files are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    /// HIP.
    Hip,
    /// C or C++ with OpenMP offload.
    OpenMp,
    /// C or C++ for the host.
    Cpp,
}

/// Whether the test runs nothing. This decides its cases, and so is asked before `{words}` are replaced.
pub(crate) fn is_stored(test: &Table) -> bool {
    let has = |key: &str| test.get(key).is_some();
    let has_program = has("bench") || keys::names(keys::WORKLOADS).into_iter().any(has);
    let reads = |instrument: Instrument| !instrument.runs_kernels(test);
    has("recording") || (!has_program && Instrument::named_in(test).any(reads))
}

pub(crate) fn read(
    test: &Test,
    table: &Table,
    problems: &mut Problems,
) -> Option<Spanned<Workload>> {
    let known = keys::names(keys::WORKLOADS);
    let flags = table.read("flags", problems, Node::words).unwrap_or_default();
    let mut entries = table.0.iter().filter(|entry| known.contains(&entry.key.as_str()));
    let Some(entry) = entries.next() else {
        if let Some(bench) = table.entry("bench") {
            return Some(Spanned { value: Workload::BuiltInBenchmarks, span: bench.span() });
        }
        if let Some(instrument) = Instrument::named_in(table).next() {
            let span = table.entry(instrument.key())?.span();
            if is_stored(table) == test.needs_gpu() {
                let message = "a `{word}` cannot decide whether this test runs a sweep";
                problems.add(Problem::new(span, message).help("write the ending `.toml` out"));
            }
            let value = if test.needs_gpu() {
                Workload::Instrument(instrument)
            } else {
                Workload::Readings
            };
            return Some(Spanned { value, span });
        }
        if !test.has_unknown_key {
            let help = format!("add one of: {}", known.join(", "));
            problems.add(Problem::new(test.name_span, "this test has no workload").help(help));
        }
        return None;
    };
    for second in entries {
        let message = format!("`{}` is a second workload beside `{}`", second.key, entry.key);
        problems.add(Problem::new(second.key_span, message));
    }
    let value = problems.keep(read_entry(entry, flags, test.source.folder()))?;
    Some(Spanned { value, span: entry.span() })
}

fn read_entry(entry: &Entry, flags: Vec<String>, folder: &Path) -> Result<Workload, Problem> {
    let node = &entry.node;
    let paths = || -> Result<Vec<_>, Problem> {
        node.some_items()?.iter().map(|path| Ok(folder.join(path.text()?))).collect()
    };
    let language = match entry.key.as_str() {
        "recording" => return paths().map(Workload::Recording),
        "hip" => Language::Hip,
        "openmp" => Language::OpenMp,
        "cpp" => Language::Cpp,
        "python" => return Ok(Workload::Python(folder.join(node.text()?))),
        "cargo" => return Ok(Workload::Cargo(node.text()?.to_owned())),
        _ => return command(node).map(Workload::Command),
    };
    Ok(Workload::Compiled { language, sources: paths()?, flags })
}

pub(crate) fn command(node: &Node) -> Result<Vec<String>, Problem> {
    node.some_items()?;
    node.words().map_err(|problem| {
        problem.help("a command is a list of words, such as [\"make\", \"all\"]")
    })
}
