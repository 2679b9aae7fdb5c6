//! JUnit XML, with Surefire's `flakyFailure`: a suite for each manifest.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};
use rocspec_report::markup::printable;

use super::words;
use crate::results::{CaseResult, Results, Status};
use crate::text::Explanation;

type Xml<'a> = Writer<&'a mut dyn Write>;

/// A `testcase`: a case, or one check that a case skipped.
struct Entry<'a> {
    case: &'a CaseResult,
    name: String,
    line: usize,
    seconds: f64,
    /// The element within it, and that element's message.
    verdict: Option<(&'static str, String)>,
    has_explanation: bool,
}

pub(super) fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut suites = BTreeMap::<&Path, Vec<Entry<'_>>>::new();
    for case in &results.cases {
        suites.entry(&case.manifest).or_default().extend(entries(case));
    }
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = suite("testsuites", "rocspec", results.seconds, suites.values().flatten());
    xml.write_event(Event::Start(all.borrow()))?;
    for (manifest, entries) in &suites {
        let seconds = entries.iter().map(|entry| entry.seconds).sum();
        let start = suite("testsuite", &manifest.to_string_lossy(), seconds, entries.iter());
        xml.write_event(Event::Start(start.borrow()))?;
        entries.iter().try_for_each(|entry| entry.write(&mut xml))?;
        xml.write_event(Event::End(start.to_end()))?;
    }
    xml.write_event(Event::End(all.to_end()))?;
    writeln!(xml.into_inner())
}

fn entries(case: &CaseResult) -> impl Iterator<Item = Entry<'_>> {
    let cause = words::cause(case);
    let verdict = match case.status {
        Status::Passed | Status::Partial => None,
        Status::Flaky => Some(("flakyFailure", cause)),
        Status::FailedAsExpected => Some(("skipped", format!("failed as expected: {cause}"))),
        Status::Ignored => Some(("skipped", cause)),
        Status::Failed => Some(("failure", cause)),
        Status::Error | Status::Interrupted => Some(("error", cause)),
    };
    let own = Entry {
        case,
        name: case.name.clone(),
        line: case.place.line,
        seconds: case.seconds,
        verdict,
        has_explanation: !matches!(case.status, Status::Ignored | Status::Interrupted),
    };
    let skips = words::skips(case).filter(|_| case.status != Status::Ignored);
    std::iter::once(own).chain(skips.map(move |(check, reason)| Entry {
        case,
        name: format!("{}: {}", case.name, check.expected),
        line: check.place.line,
        seconds: 0.0,
        verdict: Some(("skipped", reason.to_owned())),
        has_explanation: false,
    }))
}

impl Entry<'_> {
    fn write(&self, xml: &mut Xml<'_>) -> io::Result<()> {
        let manifest = &self.case.manifest;
        let attributes = [
            ("name", &*self.name),
            ("classname", &manifest.file_stem().unwrap_or_default().to_string_lossy()),
            ("file", &manifest.to_string_lossy()),
            ("line", &self.line.to_string()),
            ("time", &format!("{:.3}", self.seconds)),
        ];
        let start = tag("testcase", &attributes);
        let Some((element, message)) = &self.verdict else {
            return xml.write_event(Event::Empty(start));
        };
        xml.write_event(Event::Start(start.borrow()))?;
        let verdict = tag(element, &[("message", message)]);
        if self.has_explanation {
            let explanation = printable(&Explanation(self.case).to_string());
            xml.write_event(Event::Start(verdict.borrow()))?;
            if self.case.status == Status::Flaky {
                xml.create_element("stackTrace")
                    .write_text_content(BytesText::new(&explanation))?;
            } else {
                xml.write_event(Event::Text(BytesText::new(&explanation)))?;
            }
            xml.write_event(Event::End(verdict.to_end()))?;
        } else {
            xml.write_event(Event::Empty(verdict))?;
        }
        xml.write_event(Event::End(start.to_end()))
    }
}

fn suite<'a>(
    element: &'static str,
    name: &str,
    seconds: f64,
    entries: impl Iterator<Item = &'a Entry<'a>>,
) -> BytesStart<'static> {
    let verdicts: Vec<_> = entries.map(|entry| entry.verdict.as_ref().map(|one| one.0)).collect();
    let count =
        |wanted| verdicts.iter().filter(|&&found| found == Some(wanted)).count().to_string();
    let attributes = [
        ("name", name),
        ("tests", &verdicts.len().to_string()),
        ("failures", &count("failure")),
        ("errors", &count("error")),
        ("skipped", &count("skipped")),
        ("time", &format!("{seconds:.3}")),
    ];
    tag(element, &attributes)
}

fn tag(element: &'static str, attributes: &[(&str, &str)]) -> BytesStart<'static> {
    let mut tag = BytesStart::new(element);
    attributes.iter().for_each(|&(key, value)| tag.push_attribute((key, &*printable(value))));
    tag
}
