//! One self-contained page: the grid of tests by architecture, and what each case has to say.

mod case;
mod timeline;

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Display, Formatter};
use std::io;

use rocspec_report::Page;
use rocspec_report::markup::Html;

use self::case::{Detail, Section};
use super::words;
use crate::results::{CaseResult, Results, Status};

/// How many of the cases that need attention are unfolded.
const MAX_OPEN: usize = 10;
/// How many cases have timelines, which are most of a page's size.
const MAX_ILLUSTRATED: usize = 200;

pub(super) fn write(results: &Results, out: &mut dyn io::Write) -> io::Result<()> {
    let page = Page {
        title: &words::headline(results),
        style: include_str!("results.css"),
        script: include_str!("results.js"),
        body: Body(results),
    };
    write!(out, "{page}")
}

struct Body<'a>(&'a Results);

impl Display for Body<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Results { run, seconds, cases, .. } = self.0;
        let shard = run.shard.map(|shard| format!(", shard {shard}"));
        write!(out, "<h1>Test results{}</h1>\n<p class=\"tally\">", shard.unwrap_or_default())?;
        for (status, count) in words::tally(cases).into_iter().rev() {
            write!(
                out,
                r#"<b class="badge {}">{count} {}</b> "#,
                tone(status),
                words::word(status)
            )?;
        }
        let version = Html(&run.version);
        writeln!(out, r#"<span class="faint">in {seconds:.1}s, by rocspec {version}</span></p>"#)?;
        writeln!(
            out,
            r#"<input type="search" placeholder="Filter tests" aria-label="Filter tests">"#
        )?;
        grid(cases, out)?;
        sections(cases, out)
    }
}

/// The class that gives a status its colour.
fn tone(status: Status) -> &'static str {
    match status {
        Status::Passed => "good",
        Status::Partial | Status::Flaky => "doubt",
        Status::FailedAsExpected | Status::Ignored => "quiet",
        Status::Failed | Status::Error | Status::Interrupted => "bad",
    }
}

fn grid(cases: &[CaseResult], out: &mut Formatter<'_>) -> fmt::Result {
    let devices: BTreeSet<_> = cases.iter().map(words::device).collect();
    let mut tests: Vec<Vec<(usize, &CaseResult)>> = Vec::new();
    let mut places = HashMap::new();
    for (number, case) in cases.iter().enumerate() {
        let place = *places.entry(&case.test).or_insert(tests.len());
        tests.resize_with(tests.len().max(place + 1), Vec::new);
        tests[place].push((number, case));
    }
    tests.sort_by_cached_key(|row| row.iter().map(|(_, case)| words::urgency(case.status)).min());

    write!(out, r#"<div class="grid"><table><thead><tr><th>test</th>"#)?;
    for (arch, model) in &devices {
        write!(out, r#"<th>{}<br><span class="faint">{}</span></th>"#, Html(arch), Html(model))?;
    }
    writeln!(out, "</tr></thead><tbody>")?;
    for row in tests {
        write!(out, "<tr><th>{}</th>", Html(&row[0].1.test))?;
        for &device in &devices {
            write!(out, "<td>")?;
            for (number, case) in row.iter().filter(|(_, case)| words::device(case) == device) {
                let (tone, word) = (tone(case.status), words::word(case.status));
                match case.status {
                    Status::Passed => write!(out, r#"<span class="{tone}">{word}</span>"#)?,
                    _ => write!(
                        out,
                        r##"<a class="badge {tone}" href="#case-{number}">{word}</a>"##
                    )?,
                }
            }
            write!(out, "</td>")?;
        }
        writeln!(out, "</tr>")?;
    }
    writeln!(out, "</tbody></table></div>")
}

fn sections(cases: &[CaseResult], out: &mut Formatter<'_>) -> fmt::Result {
    let mut listed: Vec<_> = cases.iter().enumerate().collect();
    listed.retain(|(_, case)| case.status != Status::Passed);
    listed.sort_by_key(|(_, case)| (words::urgency(case.status), case.status));
    if !listed.is_empty() {
        writeln!(out, "<h2>Cases that did not simply pass</h2>")?;
    }
    let mut failing = 0;
    for (rank, (number, case)) in listed.into_iter().enumerate() {
        failing += usize::from(words::failures(case).next().is_some());
        let is_urgent = matches!(case.status, Status::Failed | Status::Error | Status::Flaky);
        let detail = if is_urgent && rank < MAX_OPEN {
            Detail::Open
        } else if failing <= MAX_ILLUSTRATED {
            Detail::Folded
        } else {
            Detail::WordsOnly
        };
        Section { number, case, detail }.fmt(out)?;
    }
    Ok(())
}
