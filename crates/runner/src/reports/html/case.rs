//! What the page says of one case: each failed check beside its timeline, and the evidence.

use std::fmt::{self, Display, Formatter};

use rocspec_check::Failure;
use rocspec_report::markup::Html;

use super::timeline::Chart;
use super::{MAX_ILLUSTRATED, tone, words};
use crate::results::{CaseResult, CheckResult, Evidence, Place, Status};

/// How much of a case is shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    Open,
    Folded,
    /// Folded, and without timelines.
    WordsOnly,
}

pub(super) struct Section<'a> {
    /// Its place in the results, by which the grid links to it.
    pub number: usize,
    pub case: &'a CaseResult,
    pub detail: Detail,
}

impl Display for Section<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { number, case, detail } = *self;
        let open = if detail == Detail::Open { " open" } else { "" };
        let (tone, word) = (tone(case.status), words::word(case.status));
        let (name, test) = (Html(&case.name), Html(&case.test));
        write!(out, r#"<details id="case-{number}" data-test="{test}"{open}>"#)?;
        write!(out, r#"<summary><span class="badge {tone}">{word}</span> <b>{name}</b>"#)?;
        if case.attempts > 1 {
            write!(out, r#" <span class="faint">{} attempts</span>"#, case.attempts)?;
        }
        write!(out, "</summary>")?;
        if let Some(reason) = &case.reason {
            if case.status == Status::Error {
                self.place(&case.place, out)?;
            }
            write!(out, r#"<p class="lines">{}</p>"#, Html(reason))?;
        }
        words::failures(case).try_for_each(|(check, failure)| self.failure(check, failure, out))?;
        for (check, reason) in words::skips(case) {
            let (line, expected, reason) = (check.place.line, Html(&check.expected), Html(reason));
            write!(
                out,
                r#"<p>Skipped: {expected} <span class="faint">(line {line}: {reason})</span></p>"#
            )?;
        }
        case.evidence.iter().try_for_each(|kept| evidence(kept, out))?;
        block("run it again", &case.rerun, out)?;
        writeln!(out, "</details>")
    }
}

impl Section<'_> {
    fn place(&self, place: &Place, out: &mut Formatter<'_>) -> fmt::Result {
        block(
            format_args!("{}:{}", self.case.manifest.display(), place.line),
            place.text.trim(),
            out,
        )
    }

    fn failure(
        &self,
        check: &CheckResult,
        failure: &Failure,
        out: &mut Formatter<'_>,
    ) -> fmt::Result {
        write!(out, r#"<div class="check"><div>"#)?;
        self.place(&check.place, out)?;
        let (expected, found) = (Html(&check.expected), Html(&failure.found));
        write!(
            out,
            r#"<dl><dt>expected</dt><dd>{expected}</dd><dt>found</dt><dd class="bad">{found}</dd>"#
        )?;
        failure.details.iter().try_for_each(|line| write!(out, "<dd>{}</dd>", Html(line)))?;
        write!(out, "</dl></div>")?;
        match &failure.timeline {
            Some(_) if self.detail == Detail::WordsOnly => write!(
                out,
                r#"<p class="faint">Only the first {MAX_ILLUSTRATED} failing cases have timelines.</p>"#
            )?,
            Some(timeline) => Chart::new(timeline).fmt(out)?,
            None => {}
        }
        write!(out, "</div>")
    }
}

fn evidence(evidence: &Evidence, out: &mut Formatter<'_>) -> fmt::Result {
    let Evidence { stdout, stderr, notes, folder, trace } = evidence;
    for (label, lines) in [("end of stdout", stdout), ("end of stderr", stderr), ("notes", notes)] {
        if !lines.is_empty() {
            block(label, lines.join("\n"), out)?;
        }
    }
    for (label, path) in [("all output", folder), ("trace", trace)] {
        path.iter().try_for_each(|path| {
            write!(
                out,
                r#"<p><span class="faint">{label}</span> <code>{}</code></p>"#,
                Html(path.display())
            )
        })?;
    }
    Ok(())
}

fn block(label: impl Display, text: impl Display, out: &mut Formatter<'_>) -> fmt::Result {
    write!(out, r#"<p class="faint">{}</p><pre>{}</pre>"#, Html(label), Html(text))
}
