//! The reporter that writes Tensile's results CSV.

use std::io::{self, Write};

use rocspec_report::inert;
use rustc_hash::FxHashMap;

use super::tensile::{self, Winner};
use super::{Key, Outcome, Reporter};
use crate::problem::Problem;
use crate::run::Validation;

/// The first holds the problem's number, as it does in Tensile's own files.
const LEADING: [&str; 12] = [
    "GFlops",
    "SizeI",
    "SizeJ",
    "SizeK",
    "SizeL",
    "TotalFlops",
    "TilesPerCu",
    "TotalGranularity",
    "WinnerGFlops",
    "WinnerTimeUS",
    "WinnerIdx",
    "WinnerName",
];

/// Writes a row for each problem and a column of GFLOP/s for each solution, when the run ends.
/// An invalid solution has -1, and one that was not timed has nothing.
#[derive(Debug)]
pub struct ResultsCsv<W> {
    to: W,
    names: Vec<String>,
    /// By name and number, since two solutions may share a name.
    columns: FxHashMap<(String, Option<u64>), usize>,
    rows: Vec<Row>,
}

#[derive(Debug)]
struct Row {
    index: usize,
    sizes: [u64; 4],
    flops: Option<f64>,
    speeds: FxHashMap<usize, f64>,
    winner: Option<Winner>,
}

impl<W: Write> ResultsCsv<W> {
    /// A table that goes `to` a file, say.
    pub fn new(to: W) -> Self {
        Self { to, names: Vec::new(), columns: FxHashMap::default(), rows: Vec::new() }
    }
}

impl<W: Write> Reporter for ResultsCsv<W> {
    fn pre_problem(&mut self, index: usize, problem: &Problem) -> io::Result<()> {
        let (sizes, flops) =
            (tensile::sizes(tensile::gemm(problem, "a results CSV")?), problem.flops());
        self.rows.push(Row { index, sizes, flops, speeds: FxHashMap::default(), winner: None });
        Ok(())
    }

    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        let Some(row) = self.rows.last_mut() else { return Ok(()) };
        let name = &outcome.solution.name;
        let column =
            *self.columns.entry((name.clone(), outcome.solution.index)).or_insert_with(|| {
                self.names.push(inert(name).into_owned());
                self.names.len() - 1
            });
        let was_tried = match outcome.validation() {
            Validation::Skipped => false,
            Validation::Failed(_) => true,
            Validation::Passed | Validation::NoCheck => outcome.values.get(Key::TIME_US).is_some(),
        };
        if was_tried {
            // Of a solution that was timed twice, the better speed stands, as it does for the winner.
            let speed = row.speeds.entry(column).or_insert(-1.0);
            *speed = speed.max(tensile::valid_gflops(outcome).unwrap_or(-1.0));
        }
        Winner::challenge(&mut row.winner, outcome, column);
        Ok(())
    }

    fn post_run(&mut self) -> io::Result<()> {
        let cell = |number: Option<f64>| number.map(|it| it.to_string()).unwrap_or_default();
        let mut writer = csv::Writer::from_writer(&mut self.to);
        writer.write_record(LEADING.into_iter().chain(self.names.iter().map(String::as_str)))?;
        for row in &self.rows {
            let problem = [row.index as u64].into_iter().chain(row.sizes).map(|it| it.to_string());
            let figures = row.winner.as_ref().map_or([None; 5], |it| {
                [
                    it.tiles_per_cu,
                    it.granularity,
                    Some(it.gflops),
                    it.time_us,
                    Some(it.place as f64),
                ]
            });
            let name =
                row.winner.as_ref().map(|it| self.names[it.place].clone()).unwrap_or_default();
            let speeds = (0..self.names.len()).map(|column| cell(row.speeds.get(&column).copied()));
            writer.write_record(
                problem
                    .chain([cell(row.flops)])
                    .chain(figures.map(cell))
                    .chain([name])
                    .chain(speeds),
            )?;
        }
        writer.flush()
    }
}
