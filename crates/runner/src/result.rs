//! What came of a case, and the rules that turn its checks into a verdict.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rocspec_check::{Check, Failure, Outcome};
use rocspec_manifest::{Case, ExpectedFailure};

use crate::error::CaseError;

#[derive(Debug, Clone)]
pub(crate) enum Verdict {
    Passed,
    /// Some checks were skipped, and the rest hold.
    Partial,
    /// It fails, as its `xfail` entry says for this reason.
    FailedAsExpected(String),
    Failed,
    /// Not run, or not checked, for this reason.
    Ignored(String),
    Error(CaseError),
    Interrupted,
}

#[derive(Debug)]
pub(crate) struct CaseResult {
    pub case: Case,
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    /// Only a case that failed keeps any.
    pub evidence: Option<Evidence>,
}

#[derive(Debug)]
pub(crate) struct Evidence {
    pub stdout: Tail,
    pub stderr: Tail,
    /// What the profiler has to say about the trace.
    pub notes: Vec<String>,
    pub folder: PathBuf,
    pub trace: Option<PathBuf>,
}

impl CaseResult {
    pub(crate) fn unchecked(case: &Case, verdict: Verdict) -> Self {
        Self { case: case.clone(), verdict, checks: Vec::new(), evidence: None }
    }

    pub(crate) fn judge(case: &Case, checks: Vec<Check>, xfail: Option<&ExpectedFailure>) -> Self {
        let mut result = Self { checks, ..Self::unchecked(case, Verdict::Passed) };
        let skipped = result.skips().count();
        let first_reason = result.skips().next().map(|(_, reason)| reason.to_owned());
        result.verdict = match (result.failures().count() > 0, xfail, first_reason) {
            (true, Some(xfail), _) if result.fails_as(xfail) => {
                Verdict::FailedAsExpected(xfail.reason.clone())
            }
            (true, ..) => Verdict::Failed,
            (false, _, Some(reason)) if xfail.is_some() || skipped == result.checks.len() => {
                Verdict::Ignored(reason)
            }
            (false, _, Some(_)) => Verdict::Partial,
            (false, None, None) => Verdict::Passed,
            (false, Some(xfail), None) => {
                result.checks.push(Check {
                    span: Some(xfail.span),
                    expected: format!("a failure ({})", xfail.reason),
                    outcome: Outcome::Failed(Failure::new(
                        "that the case passed; remove this `xfail` entry",
                    )),
                });
                Verdict::Failed
            }
        };
        result
    }

    fn fails_as(&self, xfail: &ExpectedFailure) -> bool {
        self.failures().all(|(check, failure)| {
            let text = format!("expected {}, found {}", check.expected, failure.found);
            xfail
                .message
                .as_ref()
                .is_none_or(|glob| glob.matches(&text) || glob.matches(&failure.found))
        })
    }

    pub(crate) fn failures(&self) -> impl Iterator<Item = (&Check, &Failure)> {
        self.checks.iter().filter_map(|check| match &check.outcome {
            Outcome::Failed(failure) => Some((check, failure)),
            _ => None,
        })
    }

    pub(crate) fn skips(&self) -> impl Iterator<Item = (&Check, &str)> {
        self.checks.iter().filter_map(|check| match &check.outcome {
            Outcome::Skipped(reason) => Some((check, reason.as_str())),
            _ => None,
        })
    }
}

/// The last lines of a program's output, so that a report stays short however much it printed.
#[derive(Debug, Default)]
pub(crate) struct Tail(pub Vec<String>);

impl Tail {
    const BYTES: u64 = 64 << 10;
    const LINES: usize = 20;
    const CHARACTERS: usize = 300;

    pub(crate) fn of(path: &Path) -> Self {
        let read = || -> io::Result<Vec<u8>> {
            let (mut file, mut bytes) = (File::open(path)?, Vec::new());
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(Self::BYTES)))?;
            file.take(Self::BYTES).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        let bytes = read().unwrap_or_else(|error| format!("(unreadable: {error})").into_bytes());
        let text = String::from_utf8_lossy(&bytes);
        let earlier = text.lines().count().saturating_sub(Self::LINES);
        let kept =
            text.lines().skip(earlier).map(|line| line.chars().take(Self::CHARACTERS).collect());
        Self((earlier > 0).then(|| "...".to_owned()).into_iter().chain(kept).collect())
    }
}

impl fmt::Display for Tail {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|line| writeln!(formatter, "  | {line}"))
    }
}
