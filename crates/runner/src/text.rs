//! Results as plain text, in the manner of `cargo test`.

use std::fmt;

use rocspec_check::Outcome;

use crate::results::{CaseResult, Conclusion, Place, Results, Status};

/// Why a case failed or came to no verdict, and how to look into it.
pub struct Explanation<'a>(pub &'a CaseResult);

impl fmt::Display for Explanation<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let case = self.0;
        let at =
            |Place { line, text }: &Place| format!("{}:{line}: {text}", case.manifest.display());
        if let (Status::Error, Some(error)) = (case.status, &case.reason) {
            writeln!(out, "{}\n     error: {}", at(&case.place), error.trim_end())?;
        }
        for check in &case.checks {
            let Outcome::Failed(failure) = &check.outcome else { continue };
            writeln!(
                out,
                "{}\n  expected: {}\n     found: {}",
                at(&check.place),
                check.expected,
                failure.found
            )?;
            failure.details.iter().try_for_each(|line| writeln!(out, "            {line}"))?;
        }
        if let Some(evidence) = &case.evidence {
            for (name, lines) in [("stdout", &evidence.stdout), ("stderr", &evidence.stderr)] {
                if !lines.is_empty() {
                    write!(out, "{name}:\n{}", Quoted(lines))?;
                }
            }
            evidence.notes.iter().try_for_each(|note| writeln!(out, "note: {note}"))?;
            match (&evidence.trace, &evidence.folder) {
                (Some(trace), _) => writeln!(out, "trace kept in: {}", trace.display())?,
                (None, Some(folder)) => writeln!(out, "output kept in: {}", folder.display())?,
                (None, None) => {}
            }
        }
        write!(out, "run again: {}", case.rerun)
    }
}

/// A program's output, set apart from ours.
pub(crate) struct Quoted<'a>(pub &'a [String]);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A carriage return would let the rest of the line pass for one of ours, or for a CI's command.
        self.0.iter().try_for_each(|line| writeln!(out, "  | {}", line.replace('\r', "\\r")))
    }
}

/// What a count of passes does not tell: which cases hide a skip, a retry or a known failure.
pub(crate) struct Caveats<'a>(pub &'a Results);

impl fmt::Display for Caveats<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for case in &self.0.cases {
            let (name, reason) = (&case.name, case.reason.as_deref().unwrap_or_default());
            match case.status {
                Status::Partial => writeln!(out, "partial: {name}")?,
                Status::Ignored => writeln!(out, "ignored: {name}: {reason}")?,
                Status::FailedAsExpected => writeln!(out, "failed as expected: {name}: {reason}")?,
                Status::Flaky => {
                    writeln!(out, "flaky: {name}: passed at attempt {}", case.attempts)?
                }
                _ => continue,
            }
            for check in &case.checks {
                let place = format!("{}:{}", case.manifest.display(), check.place.line);
                match &check.outcome {
                    Outcome::Skipped(reason) => {
                        writeln!(out, "  skipped {place}: {}: {reason}", check.expected)?
                    }
                    Outcome::Failed(failure) if case.status == Status::Flaky => {
                        writeln!(
                            out,
                            "  failed {place}: expected {}, found {}",
                            check.expected, failure.found
                        )?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// The end of a run: each failure, the caveats, and the counts.
pub struct Summary<'a>(pub &'a Results);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let results = self.0;
        let with = |wanted: &'static [Status]| {
            results.cases.iter().filter(move |case| wanted.contains(&case.status))
        };
        let failed: Vec<_> = with(&[Status::Failed, Status::Error]).collect();
        if !failed.is_empty() {
            writeln!(out, "\nfailures:")?;
            failed.iter().try_for_each(|case| {
                writeln!(out, "\n---- {} ----\n{}", case.name, Explanation(case))
            })?;
            writeln!(out, "\nfailures:")?;
            failed.iter().try_for_each(|case| writeln!(out, "    {}", case.name))?;
        }
        let caveats = Caveats(results).to_string();
        if !caveats.is_empty() {
            write!(out, "\n{caveats}")?;
        }
        let word = if results.conclusion() == Conclusion::Held { "ok" } else { "FAILED" };
        let passed =
            with(&[Status::Passed, Status::Partial, Status::Flaky, Status::FailedAsExpected])
                .count();
        let ignored = with(&[Status::Ignored]).count();
        write!(
            out,
            "\ntest result: {word}. {passed} passed; {} failed; {ignored} ignored",
            failed.len()
        )?;
        match with(&[Status::Interrupted]).count() {
            0 => {}
            count => write!(out, "; {count} interrupted")?,
        }
        writeln!(out, "; finished in {:.2}s", results.seconds)
    }
}
