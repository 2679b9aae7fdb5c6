//! `rocspec query`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use miette::{IntoDiagnostic, miette};
use rocspec_report::Format;
use rocspec_report::units::read_time;
use rocspec_trace::rows::kinds;
use rocspec_trace::sql;
use serde::Serialize;

use crate::exit::Outcome;
use crate::output::{self, Output};
use crate::stored;

/// Run a read-only SQLite query over a stored trace, ours or rocprofv3's
#[derive(clap::Args)]
#[command(mut_arg("format", output::offer(&[Format::Table, Format::Json, Format::Csv])))]
pub struct Query {
    /// A CSV, JSON or rocpd file, the start of some files' names, or a folder
    trace: PathBuf,

    /// One SELECT; each kind of row is a table, and times are in nanoseconds
    sql: String,

    #[command(flatten)]
    output: Output,

    /// Stop the query after this long [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = read_time)]
    time_limit: Option<Duration>,
}

#[derive(Serialize)]
struct Answer {
    simulated: bool,
    lost: u64,
    #[serde(flatten)]
    table: sql::Table,
}

impl Query {
    pub fn run(self) -> Outcome {
        self.output.check([&self.trace], [])?;
        let query = sql::Query::prepare(&self.sql).map_err(|error| {
            let tables = Vec::from_iter(kinds::ALL.iter().map(|kind| kind.name)).join(", ");
            let help =
                format!("the tables are {tables}; `SELECT * FROM kernel LIMIT 0` lists columns");
            miette!(help = help, "the query is wrong: {error}")
        })?;
        let rows = rocspec_trace::to_rows(&*stored::open(&self.trace)?).into_diagnostic()?;
        for read in query.reads().iter().filter(|read| rows.table(read.kind).is_none()) {
            output::warn(format!("`{}` is empty, and may not have been traced", read.kind.name));
        }
        if rows.simulated && query.reads_time() {
            output::warn("these times are simulated, and say nothing about a card");
        }
        let limit = self.time_limit.unwrap_or(sql::TIME_LIMIT);
        let table = query.run(&rows, |_| None, limit).into_diagnostic()?;
        self.output.write(|out, format| match format {
            Format::Csv => table.write_csv(out),
            Format::Json => {
                let answer = Answer { simulated: rows.simulated, lost: rows.lost, table };
                output::write_json(out, 1, answer)
            }
            _ => write!(out, "{table}"),
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
