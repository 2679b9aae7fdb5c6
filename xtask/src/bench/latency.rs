//! How well the latency model predicts the thread traces of real cards.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rocspec_latency::capture::{self, Capture};
use rocspec_latency::model::Model;
use rocspec_latency::model::fit::Fitter;
use rocspec_latency::prediction::Hints;
use rocspec_latency::score::{Family, NARROW, Score, Scoreboard, Scores};
use rocspec_report::{Cell, Table};

/// What to show of a score: a label, and a count out of another.
type Share = (&'static str, fn(&Score) -> (u64, u64));

const SHARES: [Share; 5] = [
    ("exact", |score| (score.exact, score.instructions)),
    ("unusual exact", |score| (score.unusual_exact, score.unusual)),
    ("in range", |score| (score.inside, score.instructions)),
    ("one value", |score| (score.single, score.instructions)),
    ("narrow", |score| (score.narrow, score.instructions)),
];

/// Chips that are scored together, and the goal for each of [`SHARES`] that has one.
const POOLS: [(Family, &[&str], &[f64]); 2] = [
    (Family::Cdna, &["gfx950"], &[91.0, 60.0, 96.0, 60.0, 80.0]),
    (Family::Rdna, &["gfx1100", "gfx1201"], &[85.0]),
];

pub fn run() -> Result<()> {
    let Some(data) = std::env::var_os("ROCSPEC_REFERENCE_DATA") else {
        println!("  skipped: ROCSPEC_REFERENCE_DATA does not name a folder of captures");
        return Ok(());
    };
    let root = Path::new(&data).join("captures/latency");
    println!(
        "  Percent of executed instructions, by their lower median. Unusual: not the constant.\n  \
         Narrow: at most {NARROW} cycles wide. Error: the mean distance in cycles."
    );
    for (family, chips, goals) in POOLS {
        let mut board = Scoreboard::default();
        for chip in chips {
            score_chip(&mut board, family, chip, &root.join(chip))?;
        }
        println!("\n  {}, each kernel with parameters fitted without it", chips.join(" and "));
        show(&board, goals);
    }
    Ok(())
}

fn score_chip(board: &mut Scoreboard, family: Family, chip: &str, folder: &Path) -> Result<()> {
    let captures = read_all(folder)?;
    let shipped = Model::for_arch(chip)?;
    let mut fitter = Fitter::new(&shipped, captures.iter().map(|(_, capture)| capture));
    for (name, fitted) in &fitter.fit(|_| true)?.parameters().0 {
        let (fitted, shipped) = (fitted.value, shipped.parameters().get(name)?);
        if fitted != shipped {
            println!("  {chip}: all captures give `{name}` {fitted}, but its file says {shipped}");
        }
    }
    for kernel in captures.iter().map(|(kernel, _)| kernel).collect::<BTreeSet<_>>() {
        let model = fitter.fit(|index| captures[index].0 != *kernel)?;
        for (_, capture) in captures.iter().filter(|(name, _)| name == kernel) {
            let predictions = model.predict(&capture.listing, &capture.schedule, &Hints::default());
            let lines = capture.listing.lines.iter().zip(&capture.measured);
            for ((line, measured), prediction) in lines.zip(predictions) {
                if let Some(median) = measured.median {
                    board.add(family, kernel, &line.text, median, prediction);
                }
            }
        }
    }
    Ok(())
}

/// Each capture with its kernel's name. Other sizes and repeats are the same kernel.
fn read_all(folder: &Path) -> Result<Vec<(String, Capture)>> {
    let entries = folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?;
    let mut captures = Vec::new();
    for path in entries.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kernel = ["_repeat", "_small", "_big"]
            .iter()
            .fold(&*name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name));
        captures.push((kernel.to_owned(), capture::read(&path)?));
    }
    ensure!(!captures.is_empty(), "{} holds no capture", folder.display());
    Ok(captures)
}

fn show(board: &Scoreboard, goals: &[f64]) {
    let Scores { model, rules, constant } = &board.total;
    for ((label, share), goal) in SHARES.iter().zip(goals) {
        let reached = percent(share(model));
        let verdict = if reached >= *goal { "met" } else { "MISSED" };
        println!("  {reached:>7.1} %  goal {goal:<5} {verdict:<6}  {label}");
    }
    let labels = SHARES.map(|(label, _)| label);
    let mut totals = Table::new([&["predictor"][..], &labels, &["error", "% of cycles"]].concat());
    for (name, score) in [("model", model), ("rules", rules), ("constant", constant)] {
        let shares = SHARES.map(|(_, share)| figure(percent(share(score))));
        let errors = [mean_error(score), figure(percent((score.error, score.cycles)))];
        totals.rows.push([&[name.into()][..], &shares, &errors].concat());
    }
    let classes = board.by_class.iter().map(|(class, scores)| (class.name(), scores));
    let kernels = board.by_kernel.iter().map(|(kernel, scores)| (kernel.as_str(), scores));
    let all = [("all", &board.total)];
    for table in [totals, parts("class", classes.chain(all)), parts("kernel", kernels)] {
        println!();
        table.to_string().lines().for_each(|line| println!("  {line}"));
    }
}

fn parts<'a>(heading: &str, parts: impl Iterator<Item = (&'a str, &'a Scores)>) -> Table {
    let labels = SHARES.map(|(label, _)| label);
    let others = ["error", "rules exact", "rules error", "constant exact"];
    let mut table = Table::new([&[heading, "count"][..], &labels, &others].concat());
    let exact = |score: &Score| figure(percent((score.exact, score.instructions)));
    for (name, Scores { model, rules, constant }) in parts {
        let mut row = vec![name.into(), Cell::Figure(model.instructions.to_string())];
        row.extend(SHARES.map(|(_, share)| figure(percent(share(model)))));
        row.extend([mean_error(model), exact(rules), mean_error(rules), exact(constant)]);
        table.rows.push(row);
    }
    table
}

fn percent((part, whole): (u64, u64)) -> f64 {
    100.0 * part as f64 / whole as f64
}

fn mean_error(score: &Score) -> Cell {
    figure(score.error as f64 / score.instructions as f64)
}

fn figure(value: f64) -> Cell {
    Cell::figure(value.is_finite().then(|| format!("{value:.1}")))
}
