//! The reporter that writes the winners in the form of a Tensile library's logic file.

use std::io::{self, Write};

use super::tensile::{self, Winner};
use super::{Outcome, Reporter};
use crate::problem::Problem;

/// Writes YAML: for each problem its sizes, and its winner's library index and GFLOP/s.
#[derive(Debug)]
pub struct LibraryUpdate<W> {
    to: W,
    solutions: usize,
    winner: Option<Winner>,
}

impl<W: Write> LibraryUpdate<W> {
    /// An update that goes `to` a file, say.
    pub fn new(to: W) -> Self {
        Self { to, solutions: 0, winner: None }
    }
}

impl<W: Write> Reporter for LibraryUpdate<W> {
    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        Winner::challenge(&mut self.winner, outcome, self.solutions);
        self.solutions += 1;
        Ok(())
    }

    fn post_problem(&mut self, problem: &Problem) -> io::Result<()> {
        let sizes = tensile::sizes(tensile::gemm(problem, "a library update")?);
        self.solutions = 0;
        match self.winner.take() {
            Some(Winner { solution, place, gflops, .. }) => {
                let index = solution.library_index.or(solution.index).unwrap_or(place as u64);
                writeln!(self.to, "  - - {sizes:?}\n    - [{index}, {gflops:.3}]")?;
            }
            None => writeln!(self.to, "  # {sizes:?} has no valid solution")?,
        }
        self.to.flush()
    }
}
