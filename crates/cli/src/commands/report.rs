//! `rocspec report`.

use std::io::{self, Write};
use std::path::PathBuf;

use miette::IntoDiagnostic;
use rocspec_runner::reports::{Outputs, merge};
use rocspec_runner::results::{Event, Results};
use rocspec_runner::text::Summary;

use crate::exit::Outcome;

/// Merge the stored results of shards and machines, and report on them as on one run
#[derive(clap::Args)]
pub struct Report {
    /// Files that `rocspec test --json` wrote, or folders of them
    #[arg(required = true)]
    results: Vec<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
}

impl Report {
    pub fn run(self) -> Outcome {
        let results = merge(&self.results, self.outputs.json.as_deref())?;
        self.replay(&results).into_diagnostic()?;
        Ok(results.conclusion().exit_code())
    }

    fn replay(&self, results: &Results) -> io::Result<()> {
        let mut reporters = self.outputs.reporters()?;
        let mut tell = |event| reporters.iter_mut().try_for_each(|one| one.event(&event));
        tell(Event::RunStarted(&results.run))?;
        results.cases.iter().try_for_each(|case| tell(Event::CaseFinished(case)))?;
        // A reader that has gone, such as `head`, must not cost the other reports.
        let printed = write!(io::stdout(), "{}", Summary(results));
        tell(Event::RunFinished(results)).and(printed)
    }
}
