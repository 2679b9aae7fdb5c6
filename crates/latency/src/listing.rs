//! The instructions of one or more kernels, as text.

use std::sync::Arc;

/// Instructions in the order of their addresses. Comments, labels and kernels' names are no lines.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Listing {
    /// A *position* is an index into these.
    pub lines: Vec<Line>,
}

/// One instruction.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Line {
    /// Its number in the file that it came from.
    pub index: u64,
    /// In LLVM's syntax.
    pub text: String,
    /// The code object that holds it.
    pub code_object: u64,
    /// Its address there. Assembly text has none.
    pub address: Option<u64>,
    /// The kernel that it belongs to.
    pub kernel: Option<Arc<str>>,
    /// `path:line`, with inlined frames joined by ` -> `.
    pub source: Option<Arc<str>>,
}
