//! Works out what a case must record, and turns what it recorded into rows.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use rocspec_check::Check;
use rocspec_manifest::{Plan, Workload};
use rocspec_trace::rows::{Kind, Rows, Value};
use rocspec_trace::{Domain, Source};

use crate::error::{CaseError, Doing};
use crate::thread_trace::Observed;

/// The most output of one stream that is turned into rows.
const MAX_OUTPUT_BYTES: u64 = 1 << 30;

/// What to trace for `plan`: its `trace` flags, or else what its selectors imply.
pub(crate) fn options(plan: &Plan) -> Result<rocspec_profiler::Options, CaseError> {
    let Some(flags) =
        plan.trace.as_ref().filter(|_| !matches!(plan.workload.value, Workload::Recording(_)))
    else {
        let mut domains = Domain::for_kinds(plan.kinds());
        domains.remove(&Domain::Counter);
        return Ok(rocspec_profiler::Options { domains, ..Default::default() });
    };
    let options = rocspec_profiler::Options::parse(&flags.value);
    let options = options.map_err(|error| CaseError::from(error).with_span(flags.span))?;
    let is_recorded = |kind: &&'static Kind| {
        let feeding = Domain::for_kinds([*kind]);
        let is_counted = feeding.contains(&Domain::Counter) && !options.counters.is_empty();
        feeding.is_empty() || is_counted || !feeding.is_disjoint(&options.domains)
    };
    for selection in plan.selections() {
        if let Some(kind) = selection.sources().into_iter().find(|kind| !is_recorded(kind)) {
            let message = format!("the flags of `trace` record no {} rows", kind.name);
            return Err(CaseError::at(selection.span, message));
        }
    }
    Ok(options)
}

/// Rows, with what the profiler has to say about them.
#[derive(Default)]
pub(crate) struct Collected {
    pub rows: Rows,
    pub notes: Vec<String>,
    /// Failed checks of the data itself, such as that a capture is whole.
    pub faults: Vec<Check>,
    /// The architecture that the workload ran on.
    pub arch: Option<String>,
    pub observed: Option<Observed>,
}

impl Collected {
    pub(crate) fn from_trace(trace: &dyn Source) -> Result<Self, CaseError> {
        let notes = trace.metadata().problems().iter().map(ToString::to_string).collect();
        Ok(Self { rows: rocspec_trace::to_rows(trace)?, notes, ..Self::default() })
    }

    pub(crate) fn from_recording(paths: &[PathBuf], plan: &Plan) -> Result<Self, CaseError> {
        let mut collected = Self::from_trace(&*rocspec_trace::open(paths)?)?;
        // rocprofv3 writes no file for a domain without events, so an absent kind is an empty one.
        for kind in plan.kinds() {
            collected.rows.table_mut(kind);
        }
        Ok(collected)
    }

    /// Adds a row for each line of the file at `path`.
    pub(crate) fn add_lines(&mut self, kind: &'static Kind, path: &Path) -> Result<(), CaseError> {
        let reading = || format!("read {}", path.display());
        let mut reader = BufReader::new(File::open(path).doing(reading)?.take(MAX_OUTPUT_BYTES));
        self.rows.table_mut(kind);
        for (id, line) in (1..).zip(reader.by_ref().split(b'\n')) {
            let line = line.doing(reading)?;
            let text = String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line));
            let text = self.rows.texts.intern(&text);
            self.rows.table_mut(kind).push([Value::Text(text), Value::Int(id)]);
        }
        if reader.get_ref().limit() == 0 {
            let message =
                format!("{} is past the limit of {} GiB", kind.name, MAX_OUTPUT_BYTES >> 30);
            return Err(CaseError::new(message));
        }
        Ok(())
    }

    /// Adds the result of each `sql` selector.
    pub(crate) fn run_queries(&mut self, plan: &Plan) -> Result<(), CaseError> {
        plan.selections().into_iter().try_for_each(|selection| {
            let added = selection.query.map_or(Ok(()), |query| query.add_to(&mut self.rows));
            added.map_err(|error| CaseError::from(error).with_span(selection.span))
        })
    }
}
