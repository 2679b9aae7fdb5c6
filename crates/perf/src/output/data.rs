//! What programs read: JSON and CSV, with every result and every digit. Both are streamed.

use std::borrow::Cow;
use std::io::{self, Write};

use rocspec_report::{csv_cause, inert};
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::compare::{Comparison, Pair};
use crate::device::{Device, Peak};
use crate::problem::Problem;
use crate::verdict::{Entry, Ranking, Report};

const SCHEMA: u32 = 1;

/// A list that is worked out while it is written.
struct Streamed<Items>(Items);

impl<Items: Fn() -> List, List: Iterator<Item: Serialize>> Serialize for Streamed<Items> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

#[derive(Serialize)]
struct ReportJson<'a, Problems> {
    schema: u32,
    origin: &'a str,
    simulated: bool,
    device: Option<&'a Device>,
    notes: &'a [String],
    problems: Problems,
}

#[derive(Serialize)]
struct ProblemJson<'a, Results> {
    problem: String,
    index: usize,
    sizes: Option<[u64; 4]>,
    flops: Option<f64>,
    least_bytes: Option<f64>,
    peak: Option<Peak<'a>>,
    winner: Option<&'a str>,
    winner_index: Option<u64>,
    within_noise: usize,
    results: Results,
}

fn problem_json(ranking: Ranking<'_>) -> impl Serialize {
    let (problem, winner, peak) = (&ranking.trials.problem, ranking.winner(), ranking.peak());
    ProblemJson {
        problem: ranking.name(),
        index: ranking.index(),
        sizes: match problem {
            Problem::Gemm(gemm) => Some([gemm.m, gemm.n, gemm.batch, gemm.k]),
            Problem::Other(_) => None,
        },
        flops: problem.flops(),
        least_bytes: problem.least_bytes(),
        peak,
        winner: winner.as_ref().map(|it| it.solution),
        winner_index: winner.and_then(|it| it.index),
        within_noise: ranking.within_noise(),
        results: Streamed(move || ranking.results()),
    }
}

pub(super) fn report_json(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let object = ReportJson {
        schema: SCHEMA,
        origin: &report.run.origin,
        simulated: report.run.simulated,
        device: report.device.as_ref(),
        notes: &report.notes,
        problems: Streamed(|| report.problems().map(problem_json)),
    };
    serde_json::to_writer(&mut *out, &object)?;
    writeln!(out)
}

pub(super) fn report_csv(out: impl Write, report: &Report) -> io::Result<()> {
    #[derive(Serialize)]
    struct Head<'a> {
        problem_index: usize,
        problem: &'a str,
    }
    let mut writer = csv::Writer::from_writer(out);
    for ranking in report.problems() {
        let name = ranking.name();
        let head = Head { problem_index: ranking.index(), problem: &inert(&name) };
        for entry in ranking.results() {
            let (solution, validation) = (&inert(entry.solution), &inert(entry.validation));
            writer
                .serialize((&head, Entry { solution, validation, ..entry }))
                .map_err(csv_cause)?;
        }
    }
    writer.flush()
}

#[derive(Serialize)]
struct PairRecord<'a> {
    problem: String,
    old_winner: Option<Cow<'a, str>>,
    new_winner: Option<Cow<'a, str>>,
    old_us: Option<f64>,
    new_us: Option<f64>,
    change: Option<f64>,
    shared_solutions: usize,
    shared_change: Option<f64>,
    verdict: String,
    remark: Option<&'static str>,
}

/// `text` is applied to all that comes from the logs.
fn record<'a>(pair: &Pair<'a>, text: fn(&str) -> Cow<'_, str>) -> PairRecord<'a> {
    let (old, new) = (pair.old.winner(), pair.new.winner());
    PairRecord {
        problem: text(&pair.new.name()).into_owned(),
        old_winner: old.as_ref().map(|it| text(it.solution)),
        new_winner: new.as_ref().map(|it| text(it.solution)),
        old_us: old.and_then(|it| it.time_us),
        new_us: new.and_then(|it| it.time_us),
        change: pair.change.fraction,
        shared_solutions: pair.shared,
        shared_change: pair.shared_change.and_then(|it| it.fraction),
        verdict: pair.change.verdict.to_string(),
        remark: pair.remark(),
    }
}

pub(super) fn comparison_json(out: &mut dyn Write, comparison: &Comparison<'_>) -> io::Result<()> {
    let Comparison { pairs, only_old, only_new, noise, .. } = comparison;
    let pairs: Vec<_> = pairs.iter().map(|pair| record(pair, |text| text.into())).collect();
    let verdicts = json!({
        "noise": noise, "pairs": pairs, "only_old": only_old, "only_new": only_new,
    });
    let notes: Vec<_> = super::tables::comparison_notes(comparison).collect();
    writeln!(out, "{}", json!({"schema": SCHEMA, "notes": notes, "comparison": verdicts}))
}

pub(super) fn comparison_csv(out: &mut dyn Write, comparison: &Comparison<'_>) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for pair in &comparison.pairs {
        writer.serialize(record(pair, inert)).map_err(csv_cause)?;
    }
    writer.flush()
}
