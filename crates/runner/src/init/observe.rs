//! Traces the program, and keeps of each run what a manifest can say about it.

use std::collections::HashMap;
use std::io;
use std::process::Stdio;
use std::time::{Duration, Instant};

use rocspec_check::{Baseline, Figures, Outcome};
use rocspec_launch::Launcher;
use rocspec_manifest::Exit;
use rocspec_profiler::{Session, foreground};
use rocspec_trace::Domain;
use rocspec_trace::rows::{Kind, Rows, Table, Texts, Value, kinds};

use super::{Error, Options};
use crate::error::Doing;

/// The fields that make up the shape of a launch.
pub(super) const SHAPE: [&str; 6] =
    ["grid_x", "grid_y", "grid_z", "workgroup_x", "workgroup_y", "workgroup_z"];

pub(super) struct Run {
    pub exit: Exit,
    pub took: Duration,
    /// The program's own, in launch order.
    pub kernels: Vec<Launch>,
    pub copies: Vec<Transfer>,
    /// Each text with how often it occurs, in the order of first use.
    pub markers: Vec<(String, usize)>,
}

pub(super) struct Launch {
    /// Without return type and parameters.
    pub name: String,
    pub thread: Value,
    /// Whether its `iteration` is 1.
    pub is_first: bool,
    pub shape: [Option<i64>; SHAPE.len()],
}

pub(super) struct Transfer {
    pub direction: String,
    pub bytes: Option<i64>,
    pub is_internal: bool,
}

/// Every run that `options` ask for. They all ended in the same way.
pub(super) fn all(options: &Options, launcher: &Launcher) -> Result<Vec<Run>, Error> {
    let mut runs: Vec<Run> = Vec::new();
    for _ in 0..options.runs {
        let run = once(options, launcher)?;
        if let Some(first) = runs.first().filter(|first| first.exit != run.exit) {
            return Err(Error::Unsteady(first.exit, run.exit));
        }
        runs.push(run);
    }
    Ok(runs)
}

fn once(options: &Options, launcher: &Launcher) -> Result<Run, Error> {
    let program = &options.words[0];
    let folder = tempfile::tempdir().doing(|| "create a folder for the trace".to_owned())?;
    let domains = Domain::for_kinds([&kinds::KERNEL, &kinds::COPY, &kinds::MARKER]);
    let session = Session::create(launcher, &folder.path().join("trace"), domains)?;
    let mut command = launcher.command(program);
    // A test has no input either.
    command.args(&options.words[1..]).stdin(Stdio::null()).stdout(io::stderr());
    session.prepare(&mut command);
    let start = Instant::now();
    let status = foreground::run(&mut command).doing(|| format!("run `{program}`"))?;
    let (took, exit) = (start.elapsed(), Exit::from(status));
    if !status.success() && !options.allow_failure {
        return Err(Error::Failed { program: program.clone(), exit });
    }
    let rows = rocspec_trace::to_rows(&session.finish(status)?)?;
    for check in rocspec_check::check(&[], &rows, &mut Baseline::Compare(&Figures::new())) {
        if let Outcome::Failed(failure) = check.outcome {
            return Err(Error::Unsound(format!("{}, found {}", check.expected, failure.found)));
        }
    }
    Ok(Run { exit, took, kernels: kernels(&rows), copies: copies(&rows), markers: markers(&rows) })
}

struct Row<'a> {
    table: &'a Table,
    texts: &'a Texts,
    index: usize,
}

impl<'a> Row<'a> {
    fn all(rows: &'a Rows, kind: &Kind) -> impl Iterator<Item = Self> {
        let of_table = move |table: &'a Table| {
            (0..table.len()).map(move |index| Self { table, texts: &rows.texts, index })
        };
        rows.table(kind).into_iter().flat_map(of_table)
    }

    fn get(&self, field: &str) -> Value {
        let column = self.table.kind().field(field);
        column.map_or(Value::Missing, |(column, _)| self.table.get(self.index, column))
    }

    fn text(&self, field: &str) -> &'a str {
        match self.get(field) {
            Value::Text(symbol) => self.texts.get(symbol),
            _ => "",
        }
    }

    fn is_internal(&self) -> bool {
        self.get("internal") == Value::Bool(true)
    }
}

fn kernels(rows: &Rows) -> Vec<Launch> {
    let launch = |row: Row<'_>| Launch {
        name: row.text("short_name").to_owned(),
        thread: row.get("thread"),
        is_first: row.get("iteration") == Value::Int(1),
        shape: SHAPE.map(|field| row.get(field).int()),
    };
    Row::all(rows, &kinds::KERNEL).filter(|row| !row.is_internal()).map(launch).collect()
}

fn copies(rows: &Rows) -> Vec<Transfer> {
    let transfer = |row: Row<'_>| Transfer {
        direction: row.text("name").to_owned(),
        bytes: row.get("bytes").int(),
        is_internal: row.is_internal(),
    };
    Row::all(rows, &kinds::COPY).map(transfer).collect()
}

fn markers(rows: &Rows) -> Vec<(String, usize)> {
    tally(Row::all(rows, &kinds::MARKER).map(|row| (row.text("name"), 1)))
}

/// The sum for each name, in the order in which the names first occur.
pub(super) fn tally<'a>(counts: impl Iterator<Item = (&'a str, usize)>) -> Vec<(String, usize)> {
    let (mut places, mut sums) = (HashMap::new(), Vec::new());
    for (name, count) in counts {
        let place = *places.entry(name).or_insert_with(|| {
            sums.push((name.to_owned(), 0));
            sums.len() - 1
        });
        sums[place].1 += count;
    }
    sums
}
