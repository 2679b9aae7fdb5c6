//! Results as text for a terminal.

use std::fmt;

use rocspec_manifest::{Case, Span};

use crate::Options;
use crate::result::{CaseResult, Verdict};

/// Why a case failed or came to no verdict, and how to look into it.
pub(crate) struct Explanation<'a> {
    pub result: &'a CaseResult,
    pub options: &'a Options,
}

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CaseResult { case, verdict, evidence, .. } = self.result;
        if let Verdict::Error(error) = verdict {
            write_place(out, case, error.span)?;
            writeln!(out, "     error: {}", error.message.trim_end())?;
        }
        for (check, failure) in self.result.failures() {
            write_place(out, case, check.span)?;
            writeln!(out, "  expected: {}\n     found: {}", check.expected, failure.found)?;
            failure.details.iter().try_for_each(|line| writeln!(out, "            {line}"))?;
        }
        if let Some(evidence) = evidence {
            for (name, tail) in [("stdout", &evidence.stdout), ("stderr", &evidence.stderr)] {
                if !tail.0.is_empty() {
                    write!(out, "{name}:\n{tail}")?;
                }
            }
            evidence.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
            match &evidence.trace {
                Some(trace) => writeln!(out, "trace kept in: {}", trace.display())?,
                None => writeln!(out, "output kept in: {}", evidence.folder.display())?,
            }
        }
        write!(out, "run again: {}", rerun_command(case, self.options))
    }
}

fn write_place(out: &mut fmt::Formatter<'_>, case: &Case, span: Option<Span>) -> fmt::Result {
    let (number, line) = case.source().line(span.unwrap_or(case.span()));
    writeln!(out, "{}:{number}: {}", case.source().path.display(), line.trim())
}

fn rerun_command(case: &Case, options: &Options) -> String {
    let mut words = vec!["rocspec".into(), "test".into()];
    for manifest in &options.manifests {
        words.extend(["--manifest".into(), manifest.to_string_lossy()]);
    }
    let machine = case.machine();
    words.extend(
        ["--backend", &machine.backend, "--arch", &machine.arch, "--exact", case.name()]
            .map(Into::into),
    );
    shlex::try_join(words.iter().map(|word| &**word)).unwrap_or_default()
}

/// What libtest's count of passes does not tell: which of them hide a skip or a known failure.
pub(crate) struct Caveats<'a>(pub &'a [CaseResult]);

impl fmt::Display for Caveats<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for result in self.0 {
            let (name, source) = (result.case.name(), result.case.source());
            match &result.verdict {
                Verdict::Partial => writeln!(out, "partial: {name}")?,
                Verdict::Ignored(reason) => writeln!(out, "ignored: {name}: {reason}")?,
                Verdict::FailedAsExpected(reason) => {
                    writeln!(out, "failed as expected: {name}: {reason}")?
                }
                _ => continue,
            }
            for (check, reason) in result.skips() {
                let line = source.line(check.span.unwrap_or(result.case.span())).0;
                writeln!(
                    out,
                    "  skipped {}:{line}: {}: {reason}",
                    source.path.display(),
                    check.expected
                )?;
            }
        }
        Ok(())
    }
}
