//! GEMM tuning logs, through the verdict and the chain of reporters.

use std::sync::LazyLock;

use clap::{Parser, ValueEnum};
use rocspec_devices::Catalogue;
use rocspec_perf::chain::{self, Chain, Json, LibraryUpdate, Log, ResultsCsv};
use rocspec_perf::compare::Comparison;
use rocspec_perf::output::{Detail, Finding};
use rocspec_perf::verdict::Report;
use rocspec_perf::{Request, device, read};
use rocspec_report::Format;

use crate::{Outcome, pick};

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(Catalogue::built_in);
static REQUESTS: LazyLock<[Request; 3]> = LazyLock::new(|| {
    [&[][..], &["--gpu=MI300X"], &["--compute-units=1"]].map(Request::parse_from::<_, &&str>)
});

/// What a tuner or a benchmark printed.
pub fn log(input: &[u8]) -> Outcome {
    let run = read::stream(input, "input")?;
    let request = pick(&*REQUESTS, input);
    let mut reporters = Chain::default()
        .with(Log::new(Vec::new()))
        .with(ResultsCsv::new(Vec::new()))
        .with(LibraryUpdate::new(Vec::new()))
        .with(Json::new(Vec::new()));
    chain::replay(&run, &mut reporters)?;

    let device = device::identify(&CATALOGUE, &run.device, &request.device);
    let report = Report::new(run, device, request.model, request.tie);
    let format = pick(Format::value_variants(), input);
    Finding::Verdict(&report).write(&mut Vec::new(), *format, Detail::default())?;
    let comparison = Finding::Comparison(Comparison::of(&report, &report, 0.05)?);
    Ok(comparison.write(&mut Vec::new(), *format, Detail::default())?)
}
