//! The typed description of one run: what to start, and what must come of it.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;
use std::time::Duration;

use nix::sys::signal::Signal;
use rocspec_trace::rows::{Kind, Placement, kinds};

use crate::error::{Problem, Problems};
use crate::manifest::Test;
use crate::node::{Entry, Node, Table};
use crate::quantity::{Dimension, Quantity};
use crate::{
    Expectation, Folders, Glob, Instrument, Reading, Selection, Span, Spanned, Workload, keys,
    workload,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// One run. Its paths are relative to the current folder, as the manifest's own path is.
#[derive(Debug, Clone)]
pub struct Plan {
    /// The program.
    pub workload: Spanned<Workload>,
    /// Its arguments: those of `args`, and then those of `bench`.
    pub args: Vec<String>,
    /// Whether the test has the key `bench`, and so must yield results of benchmarks.
    pub is_benchmark: bool,
    /// The instruments whose key it has or whose rows it selects.
    pub readings: Vec<Reading>,
    /// Words that start it, such as those of `mpirun`.
    pub launcher: Option<Vec<String>>,
    /// Commands that run first, in the manifest's folder.
    pub build: Vec<Spanned<Vec<String>>>,
    /// Flags of `rocspec trace`, in place of those that the selectors imply.
    pub trace: Option<Spanned<Vec<String>>>,
    /// Where `check = true` stands, which asks for the checking mode.
    pub check: Option<Span>,
    /// Where the program runs.
    pub cwd: PathBuf,
    /// Variables to set for it.
    pub env: Vec<(String, String)>,
    /// How long it may run.
    pub timeout: Spanned<Duration>,
    /// How it must end.
    pub exit: Spanned<Exit>,
    /// What must be true of its rows.
    pub expect: Vec<Expectation>,
    /// Set if the case is known to fail.
    pub xfail: Option<ExpectedFailure>,
}

/// How a process ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// With this exit code.
    Code(i32),
    /// By the signal with this number.
    Signal(i32),
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Self::Signal(status.signal().unwrap_or_default()), Self::Code)
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Code(code) => write!(formatter, "exit code {code}"),
            Self::Signal(number) => match Signal::try_from(number) {
                Ok(signal) => write!(formatter, "signal {signal}"),
                Err(_) => write!(formatter, "signal {number}"),
            },
        }
    }
}

/// The `xfail` entry that matches a case.
#[derive(Debug, Clone)]
pub struct ExpectedFailure {
    /// Why it fails.
    pub reason: String,
    /// What every failure must look like.
    pub message: Option<Glob>,
    /// Where the entry stands.
    pub span: Span,
}

impl Plan {
    /// Reads the keys of `table`, whose words are replaced already.
    pub(crate) fn read(
        test: &Test,
        table: &Table,
        folders: &Folders,
        xfail: Option<ExpectedFailure>,
        problems: &mut Problems,
    ) -> Option<Self> {
        let folder = test.source.folder();
        let timeout = table.read("timeout", problems, timeout);
        let exit = table.get("exit").and_then(|node| exit(node, problems));
        let expectations = table.0.iter().filter(|entry| entry.key == "expect");
        let expectations = expectations.flat_map(|entry| entry.node.items());
        let mut plan = Self {
            expect: expectations.filter_map(|node| Expectation::parse(node, problems)).collect(),
            args: ["args", "bench"]
                .map(|key| table.read(key, problems, Node::words).unwrap_or_default())
                .concat(),
            is_benchmark: table.entry("bench").is_some(),
            launcher: table.read("launcher", problems, Node::words),
            build: table.read("build", problems, commands).unwrap_or_default(),
            cwd: table
                .read("cwd", problems, Node::text)
                .map_or(folder.into(), |cwd| folder.join(cwd)),
            trace: table.read("trace", problems, |node| {
                Ok(Spanned { value: node.words()?, span: node.span })
            }),
            check: table.read("check", problems, flag).flatten(),
            env: table.read("env", problems, variables).unwrap_or_default(),
            timeout: timeout.unwrap_or(Spanned { value: DEFAULT_TIMEOUT, span: test.name_span }),
            exit: exit.unwrap_or(Spanned { value: Exit::Code(0), span: test.name_span }),
            xfail,
            readings: Vec::new(),
            workload: workload::read(test, table, problems)?,
        };
        for instrument in Instrument::ALL {
            let key = instrument.key();
            let selections = plan.selections();
            let selection =
                selections.iter().find(|one| one.sources().contains(&instrument.kind()));
            if let Some(span) = table.entry(key).map(Entry::span).or(selection.map(|one| one.span))
            {
                let args = table.read(key, problems, Node::words).unwrap_or_default();
                let (folder, out) = (folder.to_owned(), folders.out.clone());
                plan.readings.push(Reading { instrument, args, span, folder, out });
            }
        }
        if let Workload::Instrument(_) = plan.workload.value {
            // The paths among its arguments are relative to the manifest.
            plan.cwd = folder.to_owned();
        }
        problems.keep(plan.refuse_contradictions(table));
        Some(plan)
    }

    fn refuse_contradictions(&self, table: &Table) -> Result<(), Problem> {
        if self.workload.value == Workload::Readings {
            let read: Vec<_> = Instrument::named_in(table).map(Instrument::kind).collect();
            return self.selections().into_iter().try_for_each(|selection| {
                let absent = selection.sources().into_iter().find(|kind| !read.contains(kind));
                absent.map_or(Ok(()), |kind| {
                    let message =
                        format!("this test runs nothing, so it has no {} rows", kind.name);
                    Err(Problem::new(selection.span, message))
                })
            });
        }
        if matches!(self.workload.value, Workload::Recording(_)) {
            if let Some(entry) = Instrument::named_in(table).find_map(|one| table.entry(one.key()))
            {
                let message = format!("`{}` needs a test of its own, with no recording", entry.key);
                return Err(Problem::new(entry.key_span, message));
            }
            if let Some(bench) = table.entry("bench") {
                return Err(Problem::new(bench.key_span, "a recording runs no benchmarks"));
            }
            return self.selections().into_iter().try_for_each(|selection| {
                if selection.sources().iter().any(|kind| kind.placement == Placement::Untimed) {
                    return Err(Problem::new(selection.span, "a recording holds only traced rows"));
                }
                Ok(())
            });
        }
        let counts = self.kinds().contains(&&kinds::COUNTER);
        match table.entry("expect") {
            Some(expect) if counts && self.expect.iter().any(Expectation::reads_time) => Err(
                Problem::new(expect.key_span, "a run that collects counters has no times to check")
                    .help(
                        "counting slows kernels down: move the time checks to a test of their own",
                    ),
            ),
            _ => Ok(()),
        }
    }

    /// Every selection of the expectations, the targets of relations included.
    pub fn selections(&self) -> Vec<&Selection> {
        let mut selections = Vec::new();
        for expectation in &self.expect {
            expectation.visit_selections(&mut |selection| selections.push(selection));
        }
        selections
    }

    /// The kinds of row that the expectations read.
    pub fn kinds(&self) -> Vec<&'static Kind> {
        let mut kinds = Vec::new();
        for kind in self.selections().into_iter().flat_map(Selection::sources) {
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }
}

fn commands(node: &Node) -> Result<Vec<Spanned<Vec<String>>>, Problem> {
    node.items()
        .iter()
        .map(|item| Ok(Spanned { value: workload::command(item)?, span: item.span }))
        .collect()
}

fn variables(node: &Node) -> Result<Vec<(String, String)>, Problem> {
    let variable = |entry: &Entry| {
        if entry.key.is_empty() || entry.key.contains(['=', '\0']) {
            return Err(Problem::new(entry.key_span, "this cannot be the name of a variable"));
        }
        Ok((entry.key.clone(), entry.node.word()?.to_owned()))
    };
    node.table()?.0.iter().map(variable).collect()
}

/// Where it stands, if it is true.
fn flag(node: &Node) -> Result<Option<Span>, Problem> {
    Ok(node.parsed::<bool>("true or false")?.then_some(node.span))
}

fn timeout(node: &Node) -> Result<Spanned<Duration>, Problem> {
    let quantity = Quantity::parse(node.word()?, Dimension::TIME);
    let nanoseconds = quantity.map_err(|cause| Problem::new(node.span, cause))?.value(f64::NAN);
    if nanoseconds >= 1.0 {
        Ok(Spanned { value: Duration::from_nanos(nanoseconds as u64), span: node.span })
    } else {
        Err(Problem::new(node.span, "a time-out must be a time above 0"))
    }
}

fn exit(node: &Node, problems: &mut Problems) -> Option<Spanned<Exit>> {
    let help = "write `exit = { code = 1 }` or `exit = { signal = \"SIGABRT\" }`";
    let table = problems.keep(node.table().map_err(|problem| problem.help(help)))?;
    table.refuse_unknown(&keys::names(keys::EXIT), problems);
    let value = match table.0.as_slice() {
        [entry] if entry.key == "code" => {
            entry.node.parsed::<u8>("a code from 0 to 255").map(|code| Exit::Code(code.into()))
        }
        [entry] if entry.key == "signal" => signal(&entry.node),
        [_unknown] => return None,
        _ => Err(Problem::new(node.span, "`exit` takes either a code or a signal").help(help)),
    };
    Some(Spanned { value: problems.keep(value)?, span: node.span })
}

fn signal(node: &Node) -> Result<Exit, Problem> {
    let word = node.word()?;
    let name = word.to_uppercase();
    let is_named = |signal: &Signal| {
        [signal.as_str(), &signal.as_str()[3..], &(*signal as i32).to_string()]
            .contains(&name.as_str())
    };
    let signal = Signal::iterator().find(is_named).ok_or_else(|| {
        Problem::unknown(node.span, "signal", word, Signal::iterator().map(Signal::as_str))
    })?;
    Ok(Exit::Signal(signal as i32))
}
