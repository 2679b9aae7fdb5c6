//! The reporter that writes every value as JSON.

use std::io::{self, Write};

use serde_json::{Map, json};

use super::{Outcome, Reporter, Start, tensile};
use crate::problem::Problem;

const VERSION: u32 = 1;

/// Writes `{"version", "origin", "simulated", "results"}`, where a result has all the values of one
/// solution, under whatever keys they were reported. A number that is not finite is `null`.
#[derive(Debug)]
pub struct Json<W> {
    to: W,
    is_first: bool,
}

impl<W: Write> Json<W> {
    /// A document that goes `to` a file, say.
    pub fn new(to: W) -> Self {
        Self { to, is_first: true }
    }
}

impl<W: Write> Reporter for Json<W> {
    fn pre_run(&mut self, start: &Start) -> io::Result<()> {
        self.is_first = true;
        let (origin, simulated) = (json!(start.origin), start.simulated);
        write!(
            self.to,
            r#"{{"version":{VERSION},"origin":{origin},"simulated":{simulated},"results":["#
        )
    }

    fn post_solution(&mut self, outcome: &Outcome<'_>) -> io::Result<()> {
        let (routine, sizes) = match outcome.problem {
            Problem::Gemm(gemm) => (Some("gemm"), json!(tensile::sizes(gemm))),
            Problem::Other(routine) => (routine.name.as_deref(), json!(routine.arguments)),
        };
        let values = outcome.values.iter().map(|(key, value)| (key.0.to_owned(), json!(value)));
        let result = json!({
            "problem": outcome.problem_index,
            "routine": routine,
            "sizes": sizes,
            "solution": outcome.solution.name,
            "values": values.collect::<Map<_, _>>(),
        });
        let separator = if std::mem::take(&mut self.is_first) { "" } else { "," };
        write!(self.to, "{separator}\n{result}")
    }

    fn post_run(&mut self) -> io::Result<()> {
        writeln!(self.to, "\n]}}")?;
        self.to.flush()
    }
}
