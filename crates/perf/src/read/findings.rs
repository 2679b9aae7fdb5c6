//! The run, as it is gathered.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::cells::Row;
use super::device::Witness;
use super::header::Column;
use super::lines::Line;
use super::names;
use crate::problem::Problem;
use crate::run::{Run, Sensors, Trial, Trials, Validation};
use crate::solution::Solution;

const MOST_RESULTS: usize = 20_000_000;
const MOST_LINES_NAMED: u64 = 5;

/// What is wrong with a row.
pub(super) enum Fault {
    /// The row is left out.
    Damaged(String),
    /// The log is refused, since its other rows may be misread too.
    Ambiguous(String),
}

impl Fault {
    pub fn cut() -> Self {
        Self::Damaged("its last value may be incomplete".into())
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub device: Witness,
    problems: Vec<Trials>,
    programs: Vec<&'static str>,
    notes: Vec<String>,
    results: usize,
    lines_left_out: u64,
    /// By a hash of their name and numbers. A log names the same ones for every problem.
    solutions: FxHashMap<u64, Arc<Solution>>,
}

impl Findings {
    pub fn saw(&mut self, program: &'static str) {
        if !self.programs.contains(&program) {
            self.programs.push(program);
        }
    }

    /// Gives the new problem's index.
    pub fn add_problem(&mut self, problem: Problem) -> usize {
        let index = self.problems.len();
        // Problems mostly have as many trials as the one before.
        let trials = Vec::with_capacity(self.problems.last().map_or(1, |it| it.trials.len()));
        self.problems.push(Trials { index, problem, trials });
        index
    }

    pub fn add_trial(&mut self, problem: usize, trial: Trial) {
        self.results += 1;
        self.problems[problem].trials.push(trial);
    }

    pub fn problem(&mut self, problem: usize) -> &mut Problem {
        &mut self.problems[problem].problem
    }

    pub fn trials(&mut self, problem: usize) -> &mut [Trial] {
        &mut self.problems[problem].trials
    }

    pub fn solution(
        &mut self,
        name: &str,
        index: Option<u64>,
        library_index: Option<u64>,
    ) -> Arc<Solution> {
        let key = FxBuildHasher.hash_one((name, index, library_index));
        if let Some(known) = self.solutions.get(&key)
            && (&*known.name, known.index, known.library_index) == (name, index, library_index)
        {
            return Arc::clone(known);
        }
        if self.solutions.is_empty() {
            self.device.built_for = names::architecture(name);
        }
        let tiling = names::tiling(name);
        let solution = Arc::new(Solution { name: name.to_owned(), index, library_index, tiling });
        self.solutions.insert(key, Arc::clone(&solution));
        solution
    }

    /// Says it once, however often it is so.
    pub fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|known| known == note) {
            self.notes.push(note.to_owned());
        }
    }

    /// A spreadsheet saves `1.33298e+06` as it shows it: `1.33E+06`.
    pub fn check_digits(&mut self, figure: &str) {
        if matches!(figure.as_bytes(), [_, b'.' | b',', _, _, b'E', ..]) {
            self.note(
                "a spreadsheet has rounded figures to three digits, as in 1.33E+06, so close \
                 solutions may tie; the original file has six",
            );
        }
    }

    pub fn leave_out(&mut self, line: Line<'_>, cause: &str) {
        let number = line.number;
        if !line.is_ended {
            self.notes.push(format!(
                "line {number} is cut short (no line break ends it) and is left out: {cause}"
            ));
            return;
        }
        self.lines_left_out += 1;
        if self.lines_left_out <= MOST_LINES_NAMED {
            self.notes.push(format!("line {number} is left out: {cause}"));
        }
    }

    pub fn check_size(&self) -> Result<(), String> {
        if self.results > MOST_RESULTS {
            return Err(format!("there are more results than the limit of {MOST_RESULTS}"));
        }
        Ok(())
    }

    /// An error says why there is no result.
    pub fn into_run(mut self) -> Result<Run, String> {
        let origin = self.programs.join(" and ");
        if self.results == 0 {
            return Err(match self.notes.into_iter().next() {
                Some(note) => note,
                None if origin.is_empty() => "no line is the header of a Tensile log (with \
                    problem-sizes, solution and time-us), a results CSV (SizeI), or \
                    hipblaslt-bench or rocblas-bench (N and us)"
                    .into(),
                None => format!("no row follows its header ({origin})"),
            });
        }
        if let Some(more @ 1..) = self.lines_left_out.checked_sub(MOST_LINES_NAMED) {
            self.notes.push(format!("damaged lines left out besides: {more}"));
        }
        let simulated = self.device.is_simulated;
        let device = self.device.into_clues(&mut self.notes);
        Ok(Run { origin, simulated, device, problems: self.problems, notes: self.notes })
    }
}

/// A trial with no figures yet.
pub(super) fn trial(solution: Arc<Solution>, validation: Validation, line: Line<'_>) -> Trial {
    Trial {
        solution,
        validation,
        time_us: None,
        uncertainty: None,
        reported_gflops: None,
        reported_bandwidth: None,
        sensors: Sensors::default(),
        line: Some(line.number),
    }
}

pub(super) fn sensors(row: &Row<'_>) -> Sensors {
    Sensors {
        clock_mhz: row.reading(Column::Clock).or_else(|| row.reading(Column::MedianClock)),
        memory_clock_mhz: row.reading(Column::MemoryClock),
        temperature: row.reading(Column::Temperature).or_else(|| row.reading(Column::Hotspot)),
    }
}

/// The time that a speed stands for.
pub(super) fn time_us(flops: Option<f64>, gflops: Option<f64>) -> Option<f64> {
    Some(flops? / gflops? / 1e3)
}
