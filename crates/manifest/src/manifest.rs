//! A manifest's tests, with their defaults applied and their strings still unread.

use std::collections::HashSet;
use std::num::NonZeroU8;
use std::path::PathBuf;
use std::sync::Arc;

use crate::case::{self, Case, Machine};
use crate::error::{Problem, Problems};
use crate::node::{Entry, Node, NodeValue, Table};
use crate::{MAX_CASES, ManifestError, Plan, Source, Span, Tier, keys, template, workload};

/// One file of tests.
#[derive(Debug)]
pub struct Manifest {
    source: Arc<Source>,
    tests: Vec<Arc<Test>>,
    /// What was wrong so far; it is reported together with what expanding finds.
    problems: Problems,
    /// Whether the file is really a sweep or a table of devices, which a test's `perf` may name.
    pub(crate) is_input: bool,
}

#[derive(Debug)]
pub(crate) struct Test {
    pub source: Arc<Source>,
    /// What the names of its cases start with.
    pub prefix: String,
    pub name: String,
    pub name_span: Span,
    pub matrix_span: Span,
    pub axes: Vec<Axis>,
    pub table: Table,
    pub tags: Vec<String>,
    pub tier: Tier,
    pub retries: u8,
    /// The fewest GPUs that it can run on.
    pub gpus: usize,
    /// Whether a key was unknown, which then is the likely reason for one that is missing.
    pub has_unknown_key: bool,
}

#[derive(Debug)]
pub(crate) struct Axis {
    pub name: String,
    pub values: Vec<Node>,
}

impl Manifest {
    /// Reads `text`, the content of the file at `path`. The names of its cases start with `prefix`.
    /// Whatever is wrong with it is reported by [`Self::cases`].
    pub fn parse(path: PathBuf, prefix: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let source = Arc::new(Source { path, text });
        let mut problems = Problems::default();
        let document = problems.keep(Table::parse(&source.text));
        let has = |key| document.as_ref().is_some_and(|document| document.get(key).is_some());
        let is_input = has("version") && !has("test") && !has("defaults");
        let tests = match &document {
            Some(document) => read_tests(document, &source, prefix, &mut problems),
            None => Vec::new(),
        };
        Self { source, tests, problems, is_input }
    }

    /// How many cases it has on that many machines, without expanding them.
    pub fn case_count(&self, machines: usize) -> usize {
        self.tests.iter().fold(0, |sum, test| sum.saturating_add(test.case_count(machines)))
    }

    /// One case for each test, combination of its matrix, and machine.
    ///
    /// Each test is read in full once, and the cases that are `wanted` each on their own, so that a
    /// run finds its errors before it starts and picking one case of many stays cheap.
    pub fn cases(
        self,
        machines: &[Arc<Machine>],
        wanted: impl Fn(&Case) -> bool,
    ) -> Result<Vec<Case>, ManifestError> {
        self.inspected_cases(machines, wanted, |_| Vec::new())
    }

    /// As [`Self::cases`], and also reports what `inspect` finds wrong with the plan of a wanted case.
    pub(crate) fn inspected_cases(
        self,
        machines: &[Arc<Machine>],
        wanted: impl Fn(&Case) -> bool,
        inspect: impl Fn(&Plan) -> Vec<(Span, String)>,
    ) -> Result<Vec<Case>, ManifestError> {
        let mut problems = self.problems;
        let mut cases: Vec<Case> = Vec::new();
        let mut names = HashSet::new();
        for test in &self.tests {
            if test.case_count(machines.len()).saturating_add(cases.len()) > MAX_CASES {
                let message =
                    format!("this matrix takes the run past the limit of {MAX_CASES} cases");
                problems.add(Problem::new(test.matrix_span, message));
                break;
            }
            for (index, case) in case::expand(test, machines, &mut problems).into_iter().enumerate()
            {
                if !names.insert(case.name().to_owned()) {
                    let message = format!("two cases would be called `{}`", case.name());
                    problems.add(Problem::new(test.name_span, message));
                }
                if index == 0 {
                    case.validate_every_branch(&mut problems);
                }
                if wanted(&case)
                    && let Some(plan) = case.validate(&mut problems)
                {
                    inspect(&plan)
                        .into_iter()
                        .for_each(|(span, cause)| problems.add(Problem::new(span, cause)));
                }
                cases.push(case);
            }
        }
        problems.finish(&self.source, cases)
    }
}

impl Test {
    /// A test that only reads stored data needs no GPU, and so has no case per architecture.
    pub(crate) fn needs_gpu(&self) -> bool {
        !workload::is_stored(&self.table)
    }

    fn case_count(&self, machines: usize) -> usize {
        let machines = if self.needs_gpu() { machines } else { 1 };
        self.axes.iter().fold(machines, |count, axis| count.saturating_mul(axis.values.len()))
    }
}

fn read_tests(
    document: &Table,
    source: &Arc<Source>,
    prefix: &str,
    problems: &mut Problems,
) -> Vec<Arc<Test>> {
    document.refuse_unknown(&keys::names(keys::MANIFEST), problems);
    let known = [keys::names(keys::TEST), keys::names(keys::WORKLOADS)].concat();
    let defaults = document.read("defaults", problems, Node::table).cloned().unwrap_or_default();
    defaults.refuse_unknown(&known, problems);
    if let Some(name) = defaults.entry("name") {
        problems.add(Problem::new(name.key_span, "a name cannot be a default"));
    }
    let nodes = document.read("test", problems, |node| {
        node.list().map_err(|problem| problem.help("begin each test with `[[test]]`"))
    });
    if nodes.unwrap_or_default().is_empty() && problems.count() == 0 {
        problems
            .add(Problem::new((0..0).into(), "no test").help("begin each test with `[[test]]`"));
    }
    let tests = nodes.unwrap_or_default().iter().filter_map(|node| {
        let own = problems.keep(node.table())?;
        own.refuse_unknown(&known, problems);
        let mut table = with_defaults(own, &defaults);
        // It can be large, and the rest of the table is read again for each case.
        let matrix = table.0.extract_if(.., |entry| entry.key == "matrix").next();
        let has_unknown_key = table.0.iter().any(|entry| !known.contains(&entry.key.as_str()));
        let Some(name) = own.get("name") else {
            if !has_unknown_key {
                problems.add(Problem::new(node.span, "this test has no `name`"));
            }
            return None;
        };
        Some(Arc::new(Test {
            source: Arc::clone(source),
            prefix: prefix.to_owned(),
            name: problems.keep(name.text())?.to_owned(),
            name_span: name.span,
            matrix_span: matrix.as_ref().map_or(name.span, |matrix| matrix.key_span),
            axes: matrix.map_or(Some(Vec::new()), |matrix| read_axes(&matrix.node, problems))?,
            tags: table.read("tags", problems, tags).unwrap_or_default(),
            tier: table.read("tier", problems, tier).unwrap_or_default(),
            retries: table
                .read("retries", problems, |node| node.parsed("a number from 0 to 255"))
                .unwrap_or(0),
            gpus: table.read("gpus", problems, gpus).unwrap_or(1),
            table,
            has_unknown_key,
        }))
    });
    tests.collect()
}

fn tags(node: &Node) -> Result<Vec<String>, Problem> {
    node.items().iter().map(|tag| tag.text().map(str::to_owned)).collect()
}

fn gpus(node: &Node) -> Result<usize, Problem> {
    node.parsed("a number from 1 to 255").map(|count: NonZeroU8| count.get().into())
}

fn tier(node: &Node) -> Result<Tier, Problem> {
    let name = node.text()?;
    name.parse().map_err(|_| Problem::unknown(node.span, "tier", name, Tier::NAMES))
}

/// `env` merges, `expect` adds, and the test's own value replaces any other.
fn with_defaults(own: &Table, defaults: &Table) -> Table {
    let is_workload = |entry: &Entry| keys::WORKLOADS.iter().any(|(key, ..)| *key == entry.key);
    let has_workload = own.0.iter().any(is_workload);
    let mut merged = own.clone();
    for default in defaults.0.iter().filter(|entry| !(has_workload && is_workload(entry))) {
        let Some(entry) = merged.0.iter_mut().find(|entry| entry.key == default.key) else {
            merged.0.push(default.clone());
            continue;
        };
        match (default.key.as_str(), &default.node.value, &mut entry.node.value) {
            ("expect", ..) => {
                entry.node.value =
                    NodeValue::List([default.node.items(), entry.node.items()].concat());
            }
            ("env", NodeValue::Table(inherited), NodeValue::Table(variables)) => {
                let kept = inherited.0.iter().filter(|one| variables.entry(&one.key).is_none());
                variables.0.extend(kept.cloned().collect::<Vec<_>>());
            }
            _ => {}
        }
    }
    merged
}

fn read_axes(matrix: &Node, problems: &mut Problems) -> Option<Vec<Axis>> {
    let axes = problems.keep(matrix.table())?.0.iter().map(|entry| problems.keep(read_axis(entry)));
    axes.collect::<Vec<_>>().into_iter().collect()
}

fn read_axis(entry: &Entry) -> Result<Axis, Problem> {
    refuse_as_word(entry, &["backend", "gpu", "not", "reason", "message", "let", "expect"])?;
    let values = entry.node.some_items()?;
    let mut seen = HashSet::new();
    for value in values {
        if !seen.insert(value.word()?) {
            return Err(Problem::new(value.span, format!("`{}` has this value twice", entry.key)));
        }
    }
    Ok(Axis { name: entry.key.clone(), values: values.to_vec() })
}

/// Refuses the key of `entry` as the name of an axis or a `let`, if it cannot be one.
pub(crate) fn refuse_as_word(entry: &Entry, taken: &[&str]) -> Result<(), Problem> {
    let key = entry.key.as_str();
    let problem = |cause: &str| Err(Problem::new(entry.key_span, format!("`{key}` {cause}")));
    if key == "arch" {
        problem("is built in; choose architectures with `--arch` and `skip`")
    } else if template::BUILT_IN.contains(&key) || taken.contains(&key) {
        problem("already has a meaning; choose another name")
    } else if !template::is_word(key) {
        problem("is not a word: use letters, digits, `_` and `-`, and begin with a letter")
    } else {
        Ok(())
    }
}
