//! The text of a manifest, and places in it.

use std::ops::Range;
use std::path::{Path, PathBuf};

/// A stretch of a manifest, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// Where it begins.
    pub start: usize,
    /// Just past its end.
    pub end: usize,
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start, end: range.end }
    }
}

/// A value with the place that it was read from.
#[derive(Debug, Clone, PartialEq)]
pub struct Spanned<T> {
    /// What was read.
    pub value: T,
    /// Where.
    pub span: Span,
}

/// A manifest's path and text.
#[derive(Debug)]
pub struct Source {
    /// The path as the user gave it.
    pub path: PathBuf,
    /// The text, without a byte order mark.
    pub text: String,
}

impl Source {
    /// The folder that the manifest's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The number, from 1, and the text of the line on which `span` begins.
    pub fn line(&self, span: Span) -> (usize, &str) {
        let before = &self.text[..span.start];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, self.text[start..].lines().next().unwrap_or_default())
    }
}
