//! Replaces each `{word}` in the strings of a manifest.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Problem, Problems};
use crate::node::{Node, NodeValue, Table};
use crate::{MAX_MANIFEST_BYTES, Span};

/// The words that every case has, and that an axis or a `let` therefore cannot be called.
pub(crate) const BUILT_IN: &[&str] = &["arch", "wave", "gpus", "build", "out"];

/// Words and the text that each stands for. A later one hides an earlier one.
#[derive(Debug, Clone, Default)]
pub(crate) struct Words {
    definitions: Vec<(String, String)>,
    /// How many bytes these words, and the copies of them, have put into strings.
    inserted: Arc<AtomicU64>,
}

impl Words {
    pub(crate) fn define(&mut self, word: &str, text: impl Into<String>) {
        self.definitions.push((word.to_owned(), text.into()));
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.definitions.iter().map(|(word, text)| (word.as_str(), text.as_str()))
    }

    pub(crate) fn fill(&self, template: &str, span: Span) -> Result<String, Problem> {
        let mut filled = String::with_capacity(template.len());
        let mut rest = template;
        while let Some(brace) = rest.find('{') {
            filled.push_str(&rest[..brace]);
            rest = &rest[brace..];
            if let Some((word, after)) = enclosed_word(rest, "{{", "}}") {
                filled.extend(["{", word, "}"]);
                rest = after;
            } else if let Some((word, after)) = enclosed_word(rest, "{", "}") {
                let text = self.text_of(word, span)?;
                self.count_insertion(text, span)?;
                filled.push_str(text);
                rest = after;
            } else {
                filled.push('{');
                rest = &rest[1..];
            }
        }
        Ok(filled + rest)
    }

    /// A long word that is named often would take far more memory than the manifest does.
    fn count_insertion(&self, text: &str, span: Span) -> Result<(), Problem> {
        let length = text.len() as u64;
        if self.inserted.fetch_add(length, Ordering::Relaxed) + length <= MAX_MANIFEST_BYTES {
            return Ok(());
        }
        let limit = MAX_MANIFEST_BYTES >> 20;
        Err(Problem::new(span, format!("the words of one case add more than {limit} MiB of text")))
    }

    fn text_of(&self, word: &str, span: Span) -> Result<&str, Problem> {
        let definition = self.definitions.iter().rfind(|(defined, _)| defined == word);
        definition.map(|(_, text)| text.as_str()).ok_or_else(|| {
            let known: Vec<_> = self.iter().map(|(word, _)| word).collect();
            Problem::new(span, format!("unknown word `{{{word}}}`")).help(format!(
                "known here: {}; write `{{{{{word}}}}}` for the plain text `{{{word}}}`",
                known.join(", ")
            ))
        })
    }

    /// Fills every string below `node`.
    pub(crate) fn fill_node(&self, node: &mut Node, problems: &mut Problems) {
        match &mut node.value {
            NodeValue::Text(text) if text.contains('{') => {
                if let Some(filled) = problems.keep(self.fill(text, node.span)) {
                    *text = filled;
                }
            }
            NodeValue::List(items) => {
                items.iter_mut().for_each(|item| self.fill_node(item, problems));
            }
            NodeValue::Table(table) => self.fill_table(table, problems),
            _ => {}
        }
    }

    /// Sets the queries below `node`, which holds expectations, apart from the other strings.
    pub(crate) fn bind_queries(&self, node: &mut Node) {
        match &mut node.value {
            NodeValue::List(items) => items.iter_mut().for_each(|item| self.bind_queries(item)),
            NodeValue::Table(table) => {
                for entry in &mut table.0 {
                    match &entry.node.value {
                        NodeValue::Text(text) if entry.key == "sql" => {
                            entry.node.value = NodeValue::Query(text.clone(), self.clone());
                        }
                        _ => self.bind_queries(&mut entry.node),
                    }
                }
            }
            _ => {}
        }
    }

    pub(crate) fn fill_table(&self, table: &mut Table, problems: &mut Problems) {
        table.0.iter_mut().for_each(|entry| self.fill_node(&mut entry.node, problems));
    }
}

/// The template that gives `text`: each `{word}` of it has its braces doubled.
pub fn escape_words(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(brace) = rest.find('{') {
        let (before, from_brace) = rest.split_at(brace);
        if let Some((word, after)) = enclosed_word(from_brace, "{", "}") {
            escaped.extend([before, "{{", word, "}}"]);
            rest = after;
        } else {
            escaped.extend([before, "{"]);
            rest = &from_brace[1..];
        }
    }
    escaped + rest
}

/// Whether `text` can stand between braces as a word.
pub(crate) fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(is_word_character)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

/// The word that `text` starts with between `open` and `close`, and what follows it.
fn enclosed_word<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str)> {
    let inner = text.strip_prefix(open)?;
    let (word, after) = inner.split_at(inner.find(|next| !is_word_character(next))?);
    is_word(word).then_some((word, after.strip_prefix(close)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(template: &str) -> Option<String> {
        let mut words = Words::default();
        words.define("n", "{3}");
        words.fill(template, (0..0).into()).ok()
    }

    #[test]
    fn words_are_replaced_once_and_other_braces_stay() {
        assert_eq!(fill("a{n}b{n}").unwrap(), "a{3}b{3}");
        assert_eq!(fill("{{n}} {{m}}").unwrap(), "{n} {m}");
        assert_eq!(fill("{} {0} { n } {{}} {n").unwrap(), "{} {0} { n } {{}} {n");
        assert_eq!(
            fill("f({lambda(int)#1}) {\"k\": {n}}").unwrap(),
            "f({lambda(int)#1}) {\"k\": {3}}"
        );
        assert_eq!(fill("{m}"), None);
    }

    #[test]
    fn every_short_text_survives_escaping() {
        let mut texts = vec![String::new()];
        for _ in 0..7 {
            let longer = |text: &String| ['{', '}', 'n', ' '].map(|next| format!("{text}{next}"));
            texts = texts.iter().flat_map(longer).collect();
            for text in &texts {
                assert_eq!(fill(&escape_words(text)).as_ref(), Some(text));
            }
        }
    }
}
