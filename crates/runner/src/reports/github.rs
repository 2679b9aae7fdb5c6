//! For GitHub Actions: annotations on the manifests' lines, and the summary of the step.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rocspec_report::markup::{Markdown, printable};

use super::file::cannot_write;
use super::words;
use crate::results::{CaseResult, Event, Reporter, Results, Status};

/// GitHub shows no more than these in a job.
const MAX_ANNOTATIONS: usize = 50;
/// GitHub drops the whole summary of a step if it is larger.
const MAX_SUMMARY_BYTES: u64 = 1 << 20;
/// How many cases the summary lists, and how much it says of each.
const MAX_LISTED: usize = 200;
const MAX_CAUSE_CHARACTERS: usize = 300;

pub(super) struct GitHub<Log> {
    log: Log,
    /// Until this word is given as a command, GitHub takes no line of the log for one. So the text
    /// report can show whatever a workload printed.
    token: String,
    workspace: Option<PathBuf>,
    summary: Option<(PathBuf, File)>,
}

impl<Log: Write> GitHub<Log> {
    pub(super) fn new(log: Log) -> io::Result<Self> {
        let path = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let open = |path: PathBuf| {
            let file = File::options().append(true).create(true).open(&path);
            file.map_err(cannot_write(&path)).map(|file| (path, file))
        };
        Ok(Self {
            log,
            token: format!("rocspec-{:016x}", RandomState::new().hash_one(())),
            workspace: path("GITHUB_WORKSPACE"),
            summary: path("GITHUB_STEP_SUMMARY").map(open).transpose()?,
        })
    }

    fn finish(&mut self, results: &Results) -> io::Result<()> {
        writeln!(self.log, "::{}::", self.token)?;
        let mut cases: Vec<_> = results.cases.iter().collect();
        cases.retain(|case| case.status != Status::Passed);
        cases.sort_by_key(|case| words::urgency(case.status));
        let commands = cases.iter().flat_map(|case| annotations(case, self.workspace.as_deref()));
        for command in commands.take(MAX_ANNOTATIONS) {
            writeln!(self.log, "{command}")?;
        }
        let Some((path, file)) = &mut self.summary else { return Ok(()) };
        let room = MAX_SUMMARY_BYTES.saturating_sub(file.metadata()?.len());
        file.write_all(summary(results, &cases, room as usize).as_bytes())
            .map_err(cannot_write(path))
    }
}

impl<Log: Write + Send> Reporter for GitHub<Log> {
    fn event(&mut self, event: &Event<'_>) -> io::Result<()> {
        match event {
            Event::RunStarted(_) => writeln!(self.log, "::stop-commands::{}", self.token),
            Event::RunFinished(results) => self.finish(results),
            _ => Ok(()),
        }
    }
}

fn annotations(case: &CaseResult, workspace: Option<&Path>) -> Vec<String> {
    let level = match case.status {
        Status::Failed | Status::Error => "error",
        Status::Flaky => "warning",
        _ => return Vec::new(),
    };
    // GitHub finds a file by its path in the repository, whatever folder the step ran in.
    let full = case.manifest.canonicalize().ok();
    let root = workspace.and_then(|root| root.canonicalize().ok());
    let file = full.as_ref().zip(root).and_then(|(full, root)| full.strip_prefix(root).ok());
    let file = property(&file.unwrap_or(&case.manifest).to_string_lossy());
    let title = property(&format!("{} {}", case.name, words::word(case.status)));
    let command = |line: usize, message: &str| {
        format!("::{level} file={file},line={line},title={title}::{}", data(message))
    };
    let mut commands: Vec<_> = (words::failures(case))
        .map(|(check, failure)| {
            let head = format!("expected {}\nfound {}", check.expected, failure.found);
            command(check.place.line, &[&[head], &*failure.details].concat().join("\n"))
        })
        .collect();
    if commands.is_empty() {
        commands.push(command(case.place.line, &words::cause(case)));
    }
    commands
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// As much as fits into `room` bytes: the counts by device, and then a line for each of `cases`.
fn summary(results: &Results, cases: &[&CaseResult], room: usize) -> String {
    let mut text = format!("\n### {}\n\n{}", words::headline(results), counts_by_device(results));
    let rest = |listed: usize| match cases.len() - listed {
        0 => String::new(),
        count => format!("\nAnd {count} more, which `--html` and `--junit` list.\n"),
    };
    let Some(room) = room.checked_sub(rest(0).len()).filter(|&room| room >= text.len()) else {
        return String::new();
    };
    let mut listed = 0;
    for case in cases.iter().take(MAX_LISTED) {
        let head =
            if listed == 0 { "\n| case | result | where | why |\n|---|---|---|---|\n" } else { "" };
        let cause: String = words::cause(case).chars().take(MAX_CAUSE_CHARACTERS).collect();
        let line = words::failures(case).next().map_or(&case.place, |(check, _)| &check.place).line;
        let (name, manifest) = (Markdown(&case.name), Markdown(case.manifest.display()));
        let (word, cause) = (words::word(case.status), Markdown(cause));
        let row = format!("{head}| {name} | {word} | {manifest}:{line} | {cause} |\n");
        if text.len() + row.len() > room {
            break;
        }
        text += &row;
        listed += 1;
    }
    text + &rest(listed)
}

fn counts_by_device(results: &Results) -> String {
    let statuses: Vec<_> = words::tally(&results.cases).into_keys().collect();
    let mut devices = BTreeMap::<_, Vec<_>>::new();
    results
        .cases
        .iter()
        .for_each(|case| devices.entry(words::device(case)).or_default().push(case));
    let row = |first: &str, cell: &dyn Fn(&Status) -> String| {
        let cells: Vec<_> =
            [first.to_owned()].into_iter().chain(statuses.iter().map(cell)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let mut table = row("device", &|&status| words::word(status).to_owned());
    table += &row("---", &|_| "--:".to_owned());
    for ((arch, model), cases) in devices {
        let counts = words::tally(cases);
        let device = format!("{} ({})", Markdown(arch), Markdown(model));
        table += &row(&device, &|status| counts.get(status).unwrap_or(&0).to_string());
    }
    table
}
