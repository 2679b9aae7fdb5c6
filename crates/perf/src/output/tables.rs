//! The tables and sentences that people read, in a terminal or on the page.

use rocspec_report::units::{counted, microseconds, percent, signed_percent};
use rocspec_report::{Cell, Table};
use rocspec_stats::Verdict;

use crate::compare::{Comparison, Pair};
use crate::verdict::{Counts, Entry, Ranking, Report, unit};

/// Tensile's names run to several hundred characters.
const LONGEST_NAME: usize = 48;
const KEPT_OF_A_NAME: usize = 32;
const FIGURES: [&str; 8] =
    ["time", "GFLOP/s", "GB/s", "of peak", "at clock", "of roof", "limited by", "note"];

/// A speed, with its thousands set apart.
pub(super) fn speed(amount: f64) -> String {
    if amount < 1000.0 {
        return format!("{amount:.2}");
    }
    let digits: Vec<_> = format!("{amount:.0}").chars().collect();
    digits.rchunks(3).rev().map(String::from_iter).collect::<Vec<_>>().join(",")
}

/// A long name from its tile on: what comes before is the same for all of a problem's solutions.
pub(super) fn brief(name: &str) -> String {
    if name.len() <= LONGEST_NAME {
        return name.to_owned();
    }
    let (dots, rest) = name.find("_MT").map_or(("", name), |at| ("…", &name[at + 1..]));
    match rest.char_indices().nth(KEPT_OF_A_NAME) {
        Some((end, _)) => format!("{dots}{}…", &rest[..end]),
        None => format!("{dots}{rest}"),
    }
}

fn number(entry: &Entry<'_>) -> Cell {
    Cell::figure(entry.index.map(|index| index.to_string()))
}

fn figures(entry: &Entry<'_>, standing: Option<String>) -> [Cell; FIGURES.len()] {
    let is_fine = matches!(entry.validation, "PASSED" | "NO_CHECK");
    let word =
        Some(entry.validation).filter(|it| !it.is_empty() && (!is_fine || entry.time_us.is_none()));
    let notes: Vec<_> = [standing.as_deref(), word, entry.flag].into_iter().flatten().collect();
    let text = |text: String| if text.is_empty() { Cell::Missing } else { Cell::Text(text) };
    [
        Cell::figure(entry.time_us.map(microseconds)),
        Cell::figure(entry.gflops.map(speed)),
        Cell::figure(entry.gb_per_s.map(speed)),
        Cell::figure(entry.efficiency.map(percent)),
        Cell::figure(entry.efficiency_at_clock.map(percent)),
        Cell::figure(
            entry.roofline_efficiency.filter(|it| Some(*it) != entry.efficiency).map(percent),
        ),
        text(entry.limit.unwrap_or_default().to_owned()),
        text(notes.join(", ")),
    ]
}

/// The `count` fastest results of a problem, then as many of those that cannot win.
pub(super) fn results(ranking: Ranking<'_>, count: usize) -> Table {
    let is_all = count == usize::MAX;
    let best = ranking.winning_trial().and_then(|trial| trial.time_us);
    let row = |entry: Entry<'_>, best: Option<f64>| {
        let behind = best.zip(entry.time_us).filter(|_| !entry.winner);
        let behind = behind.map(|(best, time)| format!("+{}", percent(time / best - 1.0)));
        let standing = if entry.winner { "winner" } else { "within noise" };
        let name = if is_all { entry.solution.to_owned() } else { brief(entry.solution) };
        let mut row = vec![number(&entry), Cell::figure(behind)];
        row.extend(figures(&entry, entry.within_noise.then(|| standing.to_owned())));
        row.push(Cell::Text(name));
        row
    };
    let others = ranking.others().filter(|it| is_all || it.validation != "SKIPPED");
    let others = others.take(if ranking.shows_all_failures() { usize::MAX } else { count });
    let ranked = ranking.fastest(count).map(|entry| row(entry, best));
    Table {
        rows: ranked.chain(others.map(|entry| row(entry, None))).collect(),
        ..Table::new(["#", "behind"].into_iter().chain(FIGURES).chain(["solution"]))
    }
    .without_empty_columns()
}

/// What to say if [`results`] leaves out some that cannot win.
pub(super) fn failures_left_out(ranking: Ranking<'_>, count: usize) -> Option<String> {
    let Counts { failed, impossible, .. } = ranking.counts();
    let more = (failed + impossible).saturating_sub(count);
    (more > 0 && !ranking.shows_all_failures())
        .then(|| format!("and {more} more failed or impossible; `--all` lists them"))
}

/// A row for each of the first `count` problems.
pub(super) fn winners(report: &Report, count: usize) -> Table {
    let row = |ranking: Ranking<'_>| {
        let (winner, ties) = (ranking.winner(), ties(ranking));
        let notes: Vec<_> = ties.into_iter().chain(troubles(ranking.counts())).collect();
        let has_choice = ranking.results().len() > 1;
        let name = match &winner {
            Some(winner) if has_choice => Cell::Text(brief(winner.solution)),
            None if ranking.is_unsolved() => "none".into(),
            _ => Cell::Missing,
        };
        let winner = winner.unwrap_or_default();
        let mut row = vec![Cell::Text(ranking.name())];
        let notes = (!notes.is_empty()).then(|| notes.join(", "));
        row.extend(figures(&Entry { flag: None, ..winner }, notes));
        row.extend([if has_choice { number(&winner) } else { Cell::Missing }, name]);
        row
    };
    Table {
        rows: report.problems().take(count).map(row).collect(),
        ..Table::new(["problem"].into_iter().chain(FIGURES).chain(["#", "winner"]))
    }
    .without_empty_columns()
}

/// The first few of those within noise of the winner, by their numbers.
fn ties(ranking: Ranking<'_>) -> Option<String> {
    let count = ranking.within_noise().checked_sub(1).filter(|count| *count > 0)?;
    let label = |it: Entry<'_>| it.index.map_or_else(|| brief(it.solution), |at| format!("#{at}"));
    let rivals = ranking.fastest(usize::MAX).filter(|it| it.within_noise && !it.winner);
    let named: Vec<_> = rivals.take(count.min(3)).map(label).collect();
    let more = if count > 3 { format!(" and {} more", count - 3) } else { String::new() };
    Some(format!("ties {}{more}", named.join(" ")))
}

fn troubles(counts: Counts) -> impl Iterator<Item = String> {
    let kinds = [
        (counts.failed, "failed"),
        (counts.skipped, "skipped"),
        (counts.impossible, "impossible"),
        (counts.disagreeing, "with a reported speed that disagrees"),
    ];
    kinds.into_iter().filter(|kind| kind.0 > 0).map(|(count, kind)| format!("{count} {kind}"))
}

/// What wrote the run, and on what.
pub(super) fn conditions(report: &Report) -> String {
    let origin = &report.run.origin;
    let Some(device) = &report.device else { return origin.clone() };
    let figures = [
        Some(device.arch.clone()),
        device.compute_units.map(|count| format!("{count} CUs")),
        device.clock_mhz.map(|clock| format!("{clock} MHz")),
        device.bandwidth_gbs.map(|rate| format!("{rate:.1} GB/s")),
    ];
    let figures: Vec<_> = figures.into_iter().flatten().collect();
    format!("{origin} on {} ({})", device.name, figures.join(", "))
}

/// How many results a problem has, and what they are measured against.
pub(super) fn summary(ranking: Ranking<'_>) -> String {
    let mut parts = vec![counted(ranking.results().len(), "result")];
    let rivals = ranking.within_noise().saturating_sub(1);
    parts.extend((rivals > 0).then(|| format!("{rivals} within noise of the winner")));
    parts.extend(troubles(ranking.counts()));
    let peak =
        ranking.peak().map(|it| format!("; peak {} GFLOP/s ({})", speed(it.gflops), unit(it)));
    parts.join(", ") + &peak.unwrap_or_default()
}

/// The last line of a report.
pub(super) fn totals(report: &Report) -> String {
    let results: usize = report.problems().map(|ranking| ranking.results().len()).sum();
    let mut parts = vec![counted(report.problems().len(), "problem"), counted(results, "result")];
    parts.extend(troubles(report.counts()));
    let unsolved = report.problems().filter(|ranking| ranking.is_unsolved()).count();
    parts.extend((unsolved > 0).then(|| counted(unsolved, "problem") + " without a winner"));
    parts.join(", ")
}

/// What to say if only the first `shown` problems are listed.
pub(super) fn left_out(report: &Report, shown: usize) -> Option<String> {
    let more = report.problems().len().saturating_sub(shown);
    (more > 0).then(|| {
        format!("and {more} more; `--top N` lists every problem, with its N fastest solutions")
    })
}

pub(super) fn verdicts(comparison: &Comparison<'_>) -> Table {
    let time =
        |side: Ranking<'_>| Cell::figure(side.winner().and_then(|it| it.time_us).map(microseconds));
    let row = |pair: &Pair<'_>| {
        let shared = pair.shared_change.and_then(|change| change.fraction);
        let remark = pair.remark().map(|remark| format!(" ({remark})")).unwrap_or_default();
        vec![
            Cell::Text(pair.new.name()),
            time(pair.old),
            time(pair.new),
            Cell::figure(pair.change.fraction.map(signed_percent)),
            Cell::figure(
                shared.map(|share| format!("{} over {}", signed_percent(share), pair.shared)),
            ),
            Cell::Text(format!("{}{remark}", pair.change.verdict)),
        ]
    };
    Table {
        rows: comparison.pairs.iter().map(row).collect(),
        ..Table::new(["problem", "old", "new", "change", "median of solutions", "verdict"])
    }
    .without_empty_columns()
}

/// What else may explain a difference.
pub(super) fn comparison_notes<'a>(comparison: &Comparison<'a>) -> impl Iterator<Item = String> {
    let Comparison { old, new, .. } = *comparison;
    let devices = old.device.as_ref().zip(new.device.as_ref());
    let devices = (devices.filter(|(old, new)| old.name != new.name))
        .map(|(old, new)| format!("the old run used {}, and the new {}", old.name, new.name));
    let of_side = |(side, report): (&'static str, &'a Report)| {
        report.run.notes.iter().map(move |note| format!("the {side} run: {note}"))
    };
    devices.into_iter().chain([("old", old), ("new", new)].into_iter().flat_map(of_side))
}

/// The lines below [`verdicts`].
pub(super) fn comparison_remarks(comparison: &Comparison<'_>) -> Vec<String> {
    let mut lines: Vec<_> = comparison_notes(comparison).map(|it| format!("note: {it}")).collect();
    for (side, names) in [("old", &comparison.only_old), ("new", &comparison.only_new)] {
        lines.extend(names.iter().map(|name| format!("only in the {side} run: {name}")));
    }
    if comparison.count(Verdict::Unsure) > 0 {
        let noise = percent(comparison.noise);
        lines.push(format!("note: a log's lone mean is taken to vary by {noise}; see --noise"));
    }
    lines.push(Verdict::tally(|verdict| comparison.count(verdict)));
    lines
}
