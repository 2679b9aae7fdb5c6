//! Why a run, or one case of it, could not be made.

use std::io;

use miette::Diagnostic;
use rocspec_manifest::Span;
use rocspec_report::units::counted;
use thiserror::Error;

/// Why no case was run.
#[derive(Debug, Error, Diagnostic)]
pub enum Error {
    /// The manifests are wrong.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Manifests(#[from] rocspec_manifest::LoadError),
    /// The backend cannot be used.
    #[error(transparent)]
    Backend(#[from] rocspec_launch::Error),
    /// The NVIDIA card cannot be used.
    #[error(transparent)]
    Nvidia(#[from] rocspec_gpu::Error),
    /// The NVIDIA card is of another architecture.
    #[error("the NVIDIA card is an {present}, not `{asked}`")]
    NotThisCard {
        /// What `--arch` named.
        asked: String,
        /// The card's.
        present: String,
    },
    /// The filters left no case.
    #[error("no test was selected, of {}", counted(.total, "case"))]
    #[diagnostic(help("`--list` without a filter shows their names"))]
    NothingSelected {
        /// How many cases there are.
        total: usize,
    },
    /// TheRock's variables describe no shard.
    #[error(
        "SHARD_INDEX={index} and TOTAL_SHARDS={total} are no shard: the index counts from 1 to the total"
    )]
    Shard {
        /// The value of `SHARD_INDEX`.
        index: String,
        /// That of `TOTAL_SHARDS`.
        total: String,
    },
    /// The thread of a case panicked.
    #[error("a case ended without a result, which is a fault of rocspec")]
    Unfinished,
    /// The machine refused something that every run needs.
    #[error("cannot {action}")]
    System {
        /// What was tried.
        action: String,
        /// Why it failed.
        #[source]
        cause: io::Error,
    },
}

/// Why one case came to no verdict. Unlike a failure, `xfail` never covers it.
#[derive(Debug, Clone)]
pub(crate) struct CaseError {
    /// The part of the manifest at fault, if it is known.
    pub span: Option<Span>,
    pub message: String,
}

impl CaseError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { span: None, message: message.into() }
    }

    pub(crate) fn at(span: Span, message: impl Into<String>) -> Self {
        Self { span: Some(span), message: message.into() }
    }

    pub(crate) fn with_span(self, span: Span) -> Self {
        Self { span: Some(span), ..self }
    }
}

impl<E: std::error::Error> From<E> for CaseError {
    fn from(error: E) -> Self {
        let chain =
            std::iter::successors(Some(&error as &dyn std::error::Error), |one| one.source());
        Self { span: None, message: chain.map(ToString::to_string).collect::<Vec<_>>().join(": ") }
    }
}

/// Says what was being done when an I/O call failed.
pub(crate) trait Doing<T> {
    fn doing(self, action: impl FnOnce() -> String) -> Result<T, Error>;
}

impl<T> Doing<T> for io::Result<T> {
    fn doing(self, action: impl FnOnce() -> String) -> Result<T, Error> {
        self.map_err(|cause| Error::System { action: action(), cause })
    }
}
