//! Tensile's results CSV: a row for each problem, and a column of speeds for each solution.

use std::sync::Arc;

use super::cells::Row;
use super::findings::{self, Fault, Findings};
use super::header::{Column, Header, plain};
use super::{names, shape};
use crate::run::{Trial, Validation};
use crate::solution::Solution;

/// Columns about the problem or its winner, besides the sizes.
const OTHER_COLUMNS: [&str; 13] = [
    "gflops",
    "gflopspercu",
    "lda",
    "ldb",
    "ldc",
    "ldd",
    "totalflops",
    "tilespercu",
    "totalgranularity",
    "winnergflops",
    "winnertimeus",
    "winneridx",
    "winnername",
];

#[derive(Default)]
pub(super) struct Reader {
    /// The columns of the sizes, in the order of their letters.
    sizes: Vec<usize>,
    solutions: Vec<(usize, Arc<Solution>)>,
    /// The first whose name gives the problems' types. A hand-written kernel's may not.
    typed: Option<Arc<Solution>>,
}

impl Reader {
    fn learn(&mut self, header: &Header, found: &mut Findings) {
        let (mut sizes, mut rest) = (Vec::new(), Vec::new());
        for (at, name) in header.names.iter().enumerate() {
            match plain(name) {
                word if word.len() == 5 && word.starts_with("size") => sizes.push((word, at)),
                word if name.is_empty() || OTHER_COLUMNS.contains(&&*word) => {}
                _ if header.prefixed.is_some_and(|first| at < first) => {}
                _ => rest.push((at, name)),
            }
        }
        // Among Tensile's long names, a plain word is some other column.
        if rest.iter().any(|(_, name)| name.starts_with("Cij")) {
            rest.retain(|(_, name)| name.starts_with("Cij") || name.matches('_').count() > 2);
        }
        sizes.sort();
        self.sizes = sizes.into_iter().map(|(_, at)| at).collect();
        let solution = |(index, (at, name)): (u64, (usize, &String))| {
            (at, found.solution(name, Some(index), None))
        };
        self.solutions = (0..).zip(rest).map(solution).collect();
        let mut solutions = self.solutions.iter().map(|(_, solution)| solution);
        self.typed = solutions.find(|it| names::types(&it.name).is_some()).cloned();
    }

    pub fn row(&mut self, row: &Row<'_>, found: &mut Findings) -> Result<bool, Fault> {
        if !matches!(row.count(Column::SizeI), Ok(Some(_))) {
            return Ok(false);
        }
        if self.sizes.is_empty() {
            self.learn(row.header, found);
        }
        row.check_width()?;
        if self.sizes.iter().any(|&at| row.may_be_cut(at)) {
            return Err(Fault::cut());
        }
        let size = |&at| row.count_at(at)?.ok_or_else(|| Fault::Damaged("a size is empty".into()));
        let sizes = self.sizes.iter().map(size).collect::<Result<Vec<_>, _>>()?;
        let winner = row.name(Column::WinnerName);
        let name = self.typed.as_ref().map_or(&*winner, |solution| &solution.name);
        let problem = shape::contraction(&sizes, "", name, String::new());

        let trials = if row.header.has(Column::GflopsPerCu) || self.solutions.is_empty() {
            vec![self.winner_alone(row, found)?]
        } else {
            self.trials(row, problem.flops(), found)?
        };
        if !trials.is_empty() {
            let problem = found.add_problem(problem);
            trials.into_iter().for_each(|trial| found.add_trial(problem, trial));
        }
        Ok(true)
    }

    fn trials(
        &self,
        row: &Row<'_>,
        flops: Option<f64>,
        found: &mut Findings,
    ) -> Result<Vec<Trial>, Fault> {
        let (winner, winner_us) = (row.name(Column::WinnerName), row.reading(Column::WinnerTime));
        let mut trials = Vec::with_capacity(self.solutions.len());
        for (at, solution) in &self.solutions {
            if row.may_be_cut(*at) && !self.is_whole(row, *at) {
                let number = row.line.number;
                found.note(&format!(
                    "line {number} may be cut short (no line break ends it): its last value is \
                     left out"
                ));
                continue;
            }
            let gflops = row.number_at(*at)?;
            found.check_digits(row.at(*at));
            let validation = match gflops {
                None | Some(0.0) => Validation::Skipped,
                Some(..0.0) => Validation::Failed("INVALID".into()),
                Some(_) => Validation::NoCheck,
            };
            let mut trial = findings::trial(Arc::clone(solution), validation, row.line);
            if trial.validation.may_win() {
                trial.reported_gflops = gflops;
                trial.time_us = findings::time_us(flops, gflops);
                // Rounding must not break a tie, but a real disagreement has to show.
                if let Some((stated, derived)) = winner_us.zip(trial.time_us)
                    && solution.name == winner
                    && (stated / derived - 1.0).abs() > 0.01
                {
                    trial.time_us = Some(stated);
                }
            }
            trials.push(trial);
        }
        Ok(trials)
    }

    /// Whether a speed has all the digits that the client prints, and that its neighbours have.
    fn is_whole(&self, row: &Row<'_>, at: usize) -> bool {
        let digits = |at| row.at(at).bytes().filter(u8::is_ascii_digit).count();
        let text = row.at(at);
        if let Some((_, exponent)) = text.split_once(['e', 'E']) {
            return exponent.len() == "+06".len();
        }
        let most = self.solutions.iter().map(|(at, _)| digits(*at)).fold(6, usize::max);
        // With one digit before the point, an exponent may be missing.
        text == "-1" || (digits(at) == most && text.find(['.', ',']) != Some(1))
    }

    /// Speeds per compute unit give no times, because the file has no count of those units.
    fn winner_alone(&self, row: &Row<'_>, found: &mut Findings) -> Result<Trial, Fault> {
        let name = row.name(Column::WinnerName);
        if name.is_empty() || !row.header.has(Column::WinnerTime) {
            return Err(Fault::Damaged(
                "it has no solution's GFLOP/s and no winner's time (speeds per compute unit give \
                 no times: read the client's log instead)"
                    .into(),
            ));
        }
        if row.ends_in(Column::WinnerName) || row.ends_in(Column::WinnerTime) {
            return Err(Fault::cut());
        }
        found.note("only winners are read: the file has no GFLOP/s or time for other solutions");
        let known = self.solutions.iter().find(|(_, solution)| solution.name == name);
        let solution = found.solution(&name, known.and_then(|(_, it)| it.index), None);
        let trial = findings::trial(solution, Validation::NoCheck, row.line);
        Ok(Trial { time_us: row.number(Column::WinnerTime)?, ..trial })
    }
}
