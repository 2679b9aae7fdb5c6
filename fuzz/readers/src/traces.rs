//! Stored traces, through to rows, checks, statistics and the formats that we write.

use rocspec_check::{Baseline, Figures};
use rocspec_trace::export::{self, Destination, Format};
use rocspec_trace::log::{LogTrace, Run};
use rocspec_trace::stats::{Statistics, Summary, Unit};
use rocspec_trace::{Domain, Source, diff, to_rows};
use tempfile::TempDir;

use crate::{Outcome, folder, pick};

/// The lanes of the profiler's log.
pub fn log(input: &[u8]) -> Outcome {
    let folder = folder::unpack(input)?;
    let run = Run { domains: Domain::ALL.into(), ..Run::default() };
    use_trace(&LogTrace::of_run(folder.path(), &run)?, input)
}

/// The CSV and JSON files of `rocprofv3`, and ours.
pub fn import(input: &[u8]) -> Outcome {
    let folder = folder::unpack(input)?;
    use_trace(&*rocspec_trace::open(&[folder.path()])?, input)
}

fn use_trace(trace: &dyn Source, input: &[u8]) -> Outcome {
    rocspec_check::check(&[], &to_rows(trace)?, &mut Baseline::Save(&mut Figures::new()));
    let unit = Unit::named("usec").ok_or("no such unit")?;
    let summary = Summary { per_domain: true, groups: Vec::new(), overall: true, unit };
    summary.render(&Statistics::of(trace)?, false);
    diff::compare(trace, trace, Some(5.0))?;

    // Making a database takes as long as a hundred inputs, so few get one.
    let quick = [Format::Csv, Format::Json, Format::Perfetto];
    let format = if input.len().is_multiple_of(64) { Format::Rocpd } else { *pick(&quick, input) };
    let out = TempDir::new()?;
    export::write(trace, &Destination::new(Some(out.path()), None)?, &[format])?;
    Ok(())
}
