//! The tables and sentences that people read, in a terminal or on the page.

use rocspec_report::{Cell, Table};

use super::{Detail, Subject};
use crate::compare::{Change, Comparison};
use crate::report::{Instruction, Report, SideBySide, SourceLine, Totals};

/// How many lines that agree stand around one that differs.
const CONTEXT: usize = 3;

pub(super) fn count(number: Option<u64>) -> Cell {
    Cell::figure(number.map(|number| number.to_string()))
}

pub(super) fn signed(number: Option<i64>) -> Cell {
    number.map_or(Cell::Missing, Cell::Int)
}

pub(super) fn text(text: Option<&str>) -> Cell {
    text.map_or(Cell::Missing, Cell::from)
}

fn share(part: u64, whole: u64) -> Cell {
    Cell::figure((whole > 0).then(|| format!("{:.1}%", part as f64 * 100.0 / whole as f64)))
}

/// The model's range, if it is more than one value.
pub(super) fn range(instruction: &Instruction) -> Option<String> {
    let (min, max) = instruction.model_min.zip(instruction.model_max)?;
    (min < max).then(|| format!("{min}..{max}"))
}

/// Each frame of a source without its folders.
pub(super) fn brief(source: &str) -> String {
    let frames = source.split(" -> ").map(|frame| frame.rsplit('/').next().unwrap_or(frame));
    frames.collect::<Vec<_>>().join(" -> ")
}

/// What was read, and what the figures are.
pub(super) fn conditions(subject: &Subject<'_>) -> Vec<String> {
    let describe = |report: &Report| {
        let waves = report.waves.map(|count| format!(", {count} traced waves")).unwrap_or_default();
        let kind = match report.statistic {
            Some(statistic) => format!("{} cycles", statistic.word()),
            None => "predicted cycles, nothing measured".to_owned(),
        };
        let model = report.own_model.as_ref().map(|name| format!(", against {name}"));
        let mark = if report.partial.is_empty() { "" } else { " (PARTIAL)" };
        let arch = report.arch.as_ref().map(|arch| format!(" on {arch}")).unwrap_or_default();
        format!("{}{mark}{arch}{waves}: {kind}{}", report.origin, model.unwrap_or_default())
    };
    match subject {
        Subject::Report(report) => vec![describe(report)],
        Subject::Comparison(Comparison { old, new, .. }) => {
            vec![format!("old: {}", describe(old)), format!("new: {}", describe(new))]
        }
    }
}

/// The first of `items` that `detail` asks for, under a title that says how many there are.
fn ranked<Item>(
    title: &str,
    columns: &[&str],
    items: Vec<Item>,
    detail: Detail,
    row: impl Fn(Item) -> Vec<Cell>,
) -> (String, Table) {
    let (all, shown) = (items.len(), detail.count());
    let title = if all > shown { format!("{title} ({shown} of {all})") } else { title.to_owned() };
    let rows = items.into_iter().take(shown).map(row).collect();
    (title, Table { rows, ..Table::new(columns.iter().copied()) }.without_empty_columns())
}

/// The tables that have rows, each with its title.
pub(super) fn sections(subject: &Subject<'_>, detail: Detail) -> Vec<(String, Table)> {
    let mut all = match subject {
        Subject::Report(report) => vec![
            costliest(report, detail),
            sources(report, detail),
            surprises(report, detail),
            side_by_side(&report.mismatch, detail),
        ],
        Subject::Comparison(comparison) => vec![largest(comparison, detail)],
    };
    all.retain(|(_, table)| !table.rows.is_empty());
    all
}

fn costliest(report: &Report, detail: Detail) -> (String, Table) {
    let whole = report.cycles();
    let columns =
        ["#", "share", "cycles", "hits", "stall", "idle", "range", "cause", "instruction"];
    ranked("Costliest instructions", &columns, report.costliest(), detail, |it| {
        let mut row = vec![count(Some(it.index)), share(it.cost(), whole)];
        row.extend([Some(it.cost()), it.hits, it.stall, it.idle].map(count));
        let range = Cell::figure(range(it).filter(|_| it.hits.is_none()));
        row.extend([range, text(it.cause), text(Some(&it.text))]);
        row
    })
}

fn sources(report: &Report, detail: Detail) -> (String, Table) {
    let (whole, columns) = (report.cycles(), ["share", "cycles", "instructions", "source"]);
    let row = |SourceLine { source, instructions, cycles }| {
        let source = if detail.all { source.into() } else { Cell::Text(brief(source)) };
        vec![share(cycles, whole), count(Some(cycles)), count(Some(instructions as u64)), source]
    };
    ranked("Costliest source lines", &columns, report.sources(), detail, row)
}

fn surprises(report: &Report, detail: Detail) -> (String, Table) {
    let columns = ["#", "hits", "profiler", "model", "range", "likely cause", "instruction"];
    ranked("Surprises", &columns, report.surprises(), detail, |it| {
        let mut row = [Some(it.index), it.hits, it.profiler, it.model].map(count).to_vec();
        row.extend([Cell::figure(range(it)), text(it.likely_cause), text(Some(&it.text))]);
        row
    })
}

fn side_by_side(rows: &[SideBySide], detail: Detail) -> (String, Table) {
    let is_shown = |at: usize| {
        let mut near =
            rows[at.saturating_sub(CONTEXT)..].iter().take(at.min(CONTEXT) + CONTEXT + 1);
        detail.all || near.any(SideBySide::differs)
    };
    let mut table = Table::new(["", "model", "#", "profiler"]);
    for (at, row) in rows.iter().enumerate() {
        if is_shown(at) {
            let (mark, model) = (row.differs().then_some("!"), row.model.as_deref());
            table.rows.push(vec![
                text(mark),
                text(model),
                count(row.index),
                text(row.profiler.as_deref()),
            ]);
        } else if at == 0 || is_shown(at - 1) {
            table.rows.push(vec![Cell::Missing, "...".into(), Cell::Missing, "...".into()]);
        }
    }
    ("Where the two lists differ".to_owned(), table)
}

/// `+` for an instruction that is new, `-` for one that is gone, and `*` for one with a delta.
pub(super) fn mark(change: &Change<'_>) -> &'static str {
    match change {
        Change { old: None, .. } => "+",
        Change { new: None, .. } => "-",
        Change { delta: Some(0), .. } => " ",
        _ => "*",
    }
}

fn largest(comparison: &Comparison<'_>, detail: Detail) -> (String, Table) {
    let columns = ["cycles a wave", "old", "new", "", "#", "instruction"];
    ranked("Largest changes", &columns, comparison.largest(), detail, |it| {
        let Instruction { index, text, .. } = it.instruction();
        let [old, new] = [it.old, it.new].map(|side| count(comparison.latency(side)));
        let change = Cell::Figure(format!("{:+.1}", it.cycles_per_wave));
        vec![change, old, new, mark(it).into(), count(Some(*index)), text.as_str().into()]
    })
}

/// The figures that sum a finding up, each with its name. They come in lines.
pub(super) fn totals(subject: &Subject<'_>) -> Vec<Vec<(&'static str, String)>> {
    match subject {
        Subject::Report(report) => {
            let seen = report.coverage();
            let of = |part, whole| format!("{part} of {whole}");
            let coverage = vec![
                ("instructions executed", of(seen.executed as u64, seen.instructions as u64)),
                ("modelled", seen.modelled.to_string()),
            ];
            let Totals { compared, wrong, sum, abs_sum, surprises } = report.totals();
            let totals = match report.statistic {
                None => {
                    vec![("cycles if each runs once", report.cycles().to_string())]
                }
                Some(_) => vec![
                    ("wrong", of(wrong, compared)),
                    ("sum", sum.to_string()),
                    ("absolute sum", abs_sum.to_string()),
                    ("surprises", surprises.to_string()),
                ],
            };
            vec![coverage, totals]
        }
        Subject::Comparison(comparison) => {
            let marked =
                |sign| comparison.changes.iter().filter(|it| mark(it) == sign).count().to_string();
            let kinds = [("unchanged", " "), ("changed", "*"), ("added", "+"), ("removed", "-")];
            let [old, new] = comparison.cycles_per_wave;
            let mut cycles =
                vec![("old cycles a wave", format!("{old:.0}")), ("new", format!("{new:.0}"))];
            cycles
                .extend(comparison.slowdown().map(|it| ("change", format!("{:+.1}%", it * 100.0))));
            vec![kinds.map(|(name, sign)| (name, marked(sign))).into(), cycles]
        }
    }
}
