//! The test keys that hold a command's arguments, and give rows of what that command reads.

use std::path::PathBuf;

use rocspec_trace::rows::{Kind, kinds};

use crate::Span;
use crate::node::{Node, Table};

/// A command of rocspec that turns a program's output, or stored data, into rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Instrument {
    /// `rocspec perf`.
    Perf,
    /// `rocspec latency`.
    Latency,
}

/// One use of an instrument: a test has its key, or selects its rows.
#[derive(Debug, Clone)]
pub struct Reading {
    /// Which one.
    pub instrument: Instrument,
    /// The command's arguments, which this crate does not parse.
    pub args: Vec<String>,
    /// Where the key stands, or else the selector.
    pub span: Span,
    /// The manifest's folder, to which paths are relative.
    pub folder: PathBuf,
    /// What `{out}` stands for.
    pub out: PathBuf,
}

impl Instrument {
    pub(crate) const ALL: [Self; 2] = [Self::Perf, Self::Latency];

    /// The test key, which is also the name of the command.
    pub fn key(self) -> &'static str {
        match self {
            Self::Perf => "perf",
            Self::Latency => "latency",
        }
    }

    /// The rows that it gives.
    pub fn kind(self) -> &'static Kind {
        match self {
            Self::Perf => &kinds::SOLUTION,
            Self::Latency => &kinds::INSTRUCTION,
        }
    }

    /// Whether the test's arguments make the command run kernels itself, as a sweep does.
    pub(crate) fn runs_kernels(self, test: &Table) -> bool {
        let nodes = test.get(self.key()).map_or(&[][..], Node::items);
        let words: Vec<_> = nodes.iter().filter_map(|node| node.word().ok()).collect();
        match self {
            Self::Perf => words.iter().enumerate().any(|(at, word)| {
                let is_table = word.starts_with("--") || words[..at].last() == Some(&"--devices");
                !is_table && word.to_ascii_lowercase().ends_with(".toml")
            }),
            Self::Latency => false,
        }
    }

    /// Those whose key the test has.
    pub(crate) fn named_in(test: &Table) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(|instrument| test.entry(instrument.key()).is_some())
    }
}
