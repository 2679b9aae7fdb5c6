//! One expectation as a line of TOML, and what every kind of row needs to decide on its lines.

use std::cmp::Reverse;

use rocspec_manifest::escape_words;
use toml_writer::{ToTomlValue, TomlStringBuilder};

/// How many names of one kind get a line each.
const MAX_NAMES: usize = 12;

/// A string on one line that the manifest reads as `text`.
pub(super) fn quoted(text: &str) -> String {
    TomlStringBuilder::new(&escape_words(text)).as_basic().to_toml_value()
}

pub(super) fn list(texts: &[impl AsRef<str>]) -> String {
    format!("[{}]", texts.iter().map(|text| quoted(text.as_ref())).collect::<Vec<_>>().join(", "))
}

/// The value that all of `values` have.
pub(super) fn same<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)
}

/// The names with the most rows, in the order in which they were given.
pub(super) fn most_frequent(counts: Vec<(String, usize)>) -> Vec<String> {
    let mut ranked: Vec<_> = counts.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, (_, count))| Reverse(*count));
    ranked.truncate(MAX_NAMES);
    ranked.sort_by_key(|(place, _)| *place);
    ranked.into_iter().map(|(_, (name, _))| name).collect()
}

/// The entries of an expectation.
pub(super) struct Line(Vec<String>);

impl Line {
    pub(super) fn matching(kind: &str, glob: &str) -> Self {
        Self(vec![format!("{kind} = {}", quoted(glob))])
    }

    /// Selects this name and no other, even if it reads like a glob.
    pub(super) fn named(kind: &str, name: &str) -> Self {
        if !name.contains(['*', '?']) {
            return Self::matching(kind, name);
        }
        Self::matching(kind, "*").table("where", [("name", quoted(&format!("== {name}")))])
    }

    pub(super) fn entry(mut self, key: &str, value: Option<impl ToString>) -> Self {
        self.0.extend(value.map(|value| format!("{key} = {}", value.to_string())));
        self
    }

    /// Adds nothing if there are no `entries`.
    pub(super) fn table<'a>(
        self,
        key: &str,
        entries: impl IntoIterator<Item = (&'a str, impl ToString)>,
    ) -> Self {
        let entries = entries.into_iter();
        let inner =
            entries.fold(Self(Vec::new()), |inner, (key, value)| inner.entry(key, Some(value)));
        self.entry(key, (!inner.0.is_empty()).then(|| inner.braced()))
    }

    /// Adds the count if every run has the same. The line is left out if some run has no row.
    pub(super) fn counted(self, counts: impl Iterator<Item = usize> + Clone) -> Option<Self> {
        counts.clone().all(|count| count > 0).then(|| self.entry("count", same(counts)))
    }

    fn braced(&self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    pub(super) fn finish(self) -> String {
        self.braced() + ","
    }
}
