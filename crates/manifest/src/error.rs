//! What is wrong with a manifest, and where.

use std::sync::Arc;

use miette::{Diagnostic, NamedSource, SourceSpan};
use thiserror::Error;

use crate::{Source, Span};

/// More problems than this in one file are counted, not shown.
const MAX_SHOWN: usize = 50;

/// One thing that is wrong at one place.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Problem {
    span: Span,
    message: String,
    help: Option<String>,
}

impl Problem {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), help: None }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// `found` is no known `what`: suggests the nearest of `known`, or else lists them.
    pub(crate) fn unknown<'a>(
        span: Span,
        what: &str,
        found: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        let is_close = |name: &&str| similarity(found, name) >= 0.5;
        let help = match nearest(found, known.iter().copied(), 1).into_iter().find(is_close) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use one of: {}", known.join(", ")),
        };
        Self::new(span, format!("unknown {what} `{found}`")).help(help)
    }
}

/// The `count` candidates that are most like `name`, the best first.
pub fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    count: usize,
) -> Vec<&'a str> {
    let mut scored: Vec<_> =
        candidates.into_iter().map(|other| (similarity(name, other), other)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, other)| other).collect()
}

fn similarity(a: &str, b: &str) -> f64 {
    // The distance is quadratic, and a marker or a line of output can be of any length.
    let head = |text: &str| text.chars().take(120).collect::<String>().to_lowercase();
    strsim::normalized_damerau_levenshtein(&head(a), &head(b))
}

/// Gathers problems, so that reading goes on after the first.
#[derive(Debug, Default)]
pub(crate) struct Problems(Vec<Problem>);

impl Problems {
    pub(crate) fn add(&mut self, problem: Problem) {
        self.0.push(problem);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// The value of `result`, or `None` once its problem is noted.
    pub(crate) fn keep<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        result.map_err(|problem| self.add(problem)).ok()
    }

    /// `value`, if nothing was wrong.
    pub(crate) fn finish<T>(self, source: &Source, value: T) -> Result<T, ManifestError> {
        if self.0.is_empty() { Ok(value) } else { Err(self.into_error(source)) }
    }

    pub(crate) fn into_error(mut self, source: &Source) -> ManifestError {
        // The cases of a matrix repeat the problems of their test.
        self.0.sort();
        self.0.dedup_by_key(|problem| problem.span);
        let path = source.path.display().to_string();
        let text = Arc::new(NamedSource::new(&path, source.text.clone()));
        let count = self.0.len();
        let located = self.0.into_iter().take(MAX_SHOWN).map(|problem| Located {
            place: format!("{path}:{}", source.line(problem.span).0),
            message: problem.message,
            help: problem.help,
            text: Arc::clone(&text),
            span: (problem.span.start..problem.span.end).into(),
        });
        ManifestError { problems: located.collect(), path, count }
    }
}

/// Everything that is wrong with one manifest.
#[derive(Debug, Error, Diagnostic)]
#[error("{path} has {count} error{}", if *.count == 1 { "" } else { "s" })]
pub struct ManifestError {
    path: String,
    count: usize,
    #[related]
    problems: Vec<Located>,
}

#[derive(Debug, Error, Diagnostic)]
#[error("{place}: {message}")]
struct Located {
    place: String,
    message: String,
    #[help]
    help: Option<String>,
    #[source_code]
    text: Arc<NamedSource<String>>,
    #[label]
    span: SourceSpan,
}
