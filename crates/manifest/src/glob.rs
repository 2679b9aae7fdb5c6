//! Globs over whole names, in which only `*` and `?` are special.

use std::fmt;

use wildmatch::WildMatch;

/// A pattern for a whole text: `*` is any run of characters, and `?` any one.
#[derive(Debug, Clone, PartialEq)]
pub struct Glob {
    text: String,
    pattern: WildMatch,
}

impl Glob {
    /// Any text is a valid glob.
    pub fn new(text: &str) -> Self {
        Self { text: text.to_owned(), pattern: WildMatch::new(text) }
    }

    /// Whether all of `text` fits.
    pub fn matches(&self, text: &str) -> bool {
        self.pattern.matches(text)
    }

    /// The glob as it was written.
    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.text)
    }
}
