//! `rocspec query`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use miette::{IntoDiagnostic, miette};
use rocspec_trace::rows::kinds;
use rocspec_trace::sql;
use serde::Serialize;

use crate::exit::Outcome;
use crate::stored;

/// Run a read-only SQLite query over a stored trace, ours or rocprofv3's
#[derive(clap::Args)]
pub struct Query {
    /// A CSV, JSON or rocpd file, the start of some files' names, or a folder
    trace: PathBuf,

    /// One SELECT; each kind of row is a table, and times are in nanoseconds
    sql: String,

    /// How to write the result
    #[arg(long, value_enum, default_value = "table")]
    format: Format,

    /// Stop the query after this long
    #[arg(long, value_name = "SECONDS", default_value_t = sql::TIME_LIMIT.as_secs())]
    time_limit: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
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
        let query = sql::Query::prepare(&self.sql).map_err(|error| {
            let tables = Vec::from_iter(kinds::ALL.iter().map(|kind| kind.name)).join(", ");
            let help =
                format!("the tables are {tables}; `SELECT * FROM kernel LIMIT 0` lists columns");
            miette!(help = help, "the query is wrong: {error}")
        })?;
        let rows = rocspec_trace::to_rows(&*stored::open(&self.trace)?).into_diagnostic()?;
        for read in query.reads().iter().filter(|read| rows.table(read.kind).is_none()) {
            eprintln!("warning: `{}` is empty, and may not have been traced", read.kind.name);
        }
        if rows.simulated && query.reads_time() {
            eprintln!("warning: these times are simulated, and say nothing about a card");
        }
        let limit = Duration::from_secs(self.time_limit);
        let table = query.run(&rows, |_| None, limit).into_diagnostic()?;
        stored::print(|out| match self.format {
            Format::Table => write!(out, "{table}"),
            Format::Csv => table.write_csv(out),
            Format::Json => {
                let answer = Answer { simulated: rows.simulated, lost: rows.lost, table };
                stored::write_json(out, 1, answer)
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
