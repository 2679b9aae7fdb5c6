//! The log of Tensile's and TensileLite's client: a row for each solution on each problem.

use rustc_hash::FxHashMap;

use super::cells::Row;
use super::findings::{self, Fault, Findings};
use super::header::Column;
use super::{names, shape};
use crate::problem::{Gemm, Problem};
use crate::run::{Trial, Validation};

/// What tells one problem's rows from another's. A skipped solution's row has the first two.
const IDENTITY: [Column; 7] = [
    Column::Run,
    Column::ProblemProgress,
    Column::Operation,
    Column::Sizes,
    Column::BiasType,
    Column::FactorDim,
    Column::Activation,
];

#[derive(Default)]
pub(super) struct Reader {
    /// The problems of this start of the client, by their identity.
    problems: FxHashMap<String, usize>,
    last: Option<Current>,
    /// The identity of the row in hand.
    identity: String,
    is_after_header: bool,
    /// Skipped solutions that came before any row with their problem's sizes.
    waiting: Vec<Trial>,
    waiting_for: String,
}

struct Current {
    identity: String,
    problem: usize,
    solution: Option<u64>,
    flops: Option<f64>,
}

impl Reader {
    pub fn start_table(&mut self) {
        self.is_after_header = true;
    }

    pub fn row(&mut self, row: &Row<'_>, found: &mut Findings) -> Result<bool, Fault> {
        let index = place(row.text(Column::SolutionProgress));
        if !row.text(Column::Sizes).starts_with(['(', '[']) {
            return self.short_row(row, index, found);
        }
        row.check_width()?;
        let needed = [Column::Time, Column::Gflops, Column::Validation, Column::Solution];
        if needed.iter().chain(&IDENTITY).any(|&column| row.ends_in(column))
            || row.ends_in(Column::SolutionProgress)
        {
            return Err(Fault::cut());
        }
        let (time_us, gflops) = (row.number(Column::Time)?, row.number(Column::Gflops)?);
        let library_index = row.library_index();
        let uncertainty = row.number(Column::Uncertainty)?;
        let name = row.name(Column::Solution);

        self.identify(row, &IDENTITY, index);
        let mut current = match self.last.take() {
            Some(last) if last.identity == self.identity => last,
            _ => self.switch(row, &name, found)?,
        };
        // A hand-written kernel's name may not give the types, where the next one's does.
        if let Problem::Gemm(gemm @ Gemm { types: None, .. }) = found.problem(current.problem)
            && let Some((types, uses_beta)) = names::types(&name)
        {
            (gemm.types, gemm.uses_beta) = (Some(types), uses_beta);
        }
        found.check_digits(row.text(Column::Time));
        if index.is_none() && row.text(Column::SolutionProgress).contains(['-', '.', '/']) {
            found.note(
                "some solutions have no number: a spreadsheet made dates of `1/12` and the like",
            );
        }
        if !self.waiting.is_empty() && self.identity.starts_with(&self.waiting_for) {
            self.waiting.drain(..).for_each(|trial| found.add_trial(current.problem, trial));
        }
        let validation = match row.text(Column::Validation) {
            "" => Validation::NoCheck,
            word => Validation::from_word(word),
        };
        let solution = found.solution(&name, index, library_index);
        let mut trial = findings::trial(solution, validation, row.line);
        let is_timed = row.header.has(Column::Time);
        trial.time_us = if is_timed { time_us } else { findings::time_us(current.flops, gflops) };
        trial.reported_gflops = gflops.filter(|_| !is_grouped(row));
        trial.uncertainty =
            uncertainty.filter(|it| *it >= 0.0 && !row.ends_in(Column::Uncertainty));
        trial.sensors = findings::sensors(row);
        found.device.row(row);
        found.add_trial(current.problem, trial);
        current.solution = index;
        self.last = Some(current);
        Ok(true)
    }

    fn identify(&mut self, row: &Row<'_>, columns: &[Column], index: Option<u64>) {
        self.identity.clear();
        for &column in columns {
            self.identity.push_str(row.text(column));
            self.identity.push('\n');
        }
        // A header means that the client started again, unless the rows just go on below it.
        let goes_on =
            |last: &Current| last.identity.starts_with(&self.identity) && index > last.solution;
        if std::mem::take(&mut self.is_after_header) && !self.last.as_ref().is_some_and(goes_on) {
            self.problems = FxHashMap::default();
            self.last = None;
        }
    }

    fn switch(
        &mut self,
        row: &Row<'_>,
        name: &str,
        found: &mut Findings,
    ) -> Result<Current, Fault> {
        let problem = problem(row, name).ok_or_else(|| {
            Fault::Damaged(format!("`{:.40}` is not a list of sizes", row.text(Column::Sizes)))
        })?;
        if is_grouped(row) {
            found
                .note("a grouped GEMM's speed counts all its products; the log's counts the first");
        }
        let (identity, flops) = (self.identity.clone(), problem.flops());
        let known = self.problems.entry(identity.clone());
        let problem = *known.or_insert_with(|| found.add_problem(problem));
        Ok(Current { identity, problem, solution: None, flops })
    }

    /// `0,0/1,66/419,Solution Skipped (why): NAME`, a damaged row, or other text.
    fn short_row(
        &mut self,
        row: &Row<'_>,
        index: Option<u64>,
        found: &mut Findings,
    ) -> Result<bool, Fault> {
        let is_counted = |column| row.text(column).contains(|it: char| it.is_ascii_digit());
        if row.text(Column::Run).parse::<u64>().is_err() || !is_counted(Column::ProblemProgress) {
            return Ok(false);
        }
        let remark = (0..row.len()).map(|at| row.at(at)).find(|cell| cell.contains("Skip"));
        let Some((_, name)) = remark.and_then(|remark| remark.rsplit_once(':')) else {
            row.check_width()?;
            return Err(Fault::Damaged("it has no sizes".into()));
        };
        if !row.line.is_ended {
            return Err(Fault::cut());
        }
        let solution = found.solution(name.trim(), index, None);
        let trial = findings::trial(solution, Validation::Skipped, row.line);
        self.identify(row, &IDENTITY[..2], index);
        match &self.last {
            Some(last) if last.identity.starts_with(&self.identity) => {
                found.add_trial(last.problem, trial);
            }
            _ => {
                if self.waiting_for != self.identity {
                    self.drop_waiting(found);
                    self.waiting_for.clone_from(&self.identity);
                }
                self.waiting.push(trial);
            }
        }
        Ok(true)
    }

    pub fn drop_waiting(&mut self, found: &mut Findings) {
        if !std::mem::take(&mut self.waiting).is_empty() {
            found.note("a problem with only skipped solutions is left out: no row has its sizes");
        }
    }
}

/// The 3 of `3/447`.
fn place(progress: &str) -> Option<u64> {
    let (place, last) = progress.split_once('/').unwrap_or((progress, ""));
    place.parse().ok().filter(|_| !last.contains('/'))
}

fn is_grouped(row: &Row<'_>) -> bool {
    row.text(Column::Sizes).starts_with("((") && row.text(Column::Sizes).contains("),")
}

fn problem(row: &Row<'_>, solution: &str) -> Option<Problem> {
    let variant = shape::variant(&[
        ("bias", row.text(Column::BiasType)),
        ("factor-dim", row.text(Column::FactorDim)),
        ("activation", row.text(Column::Activation)),
    ]);
    let members = row.text(Column::Sizes).trim_matches(['[', ']']).split("),").map(|sizes| {
        let operation = row.text(Column::Operation);
        Some(shape::contraction(&shape::list(sizes)?, operation, solution, variant.clone()))
    });
    members.collect::<Option<_>>().map(|members| shape::group(members, 0))
}
