//! Cases: a test with one value of each axis, on one machine.

use std::path::PathBuf;
use std::sync::Arc;

use rocspec_devices::MAX_SIMULATED_GPUS;

use crate::error::{Problem, Problems};
use crate::manifest::{Test, refuse_as_word};
use crate::node::{Node, Table};
use crate::plan::{ExpectedFailure, Plan};
use crate::rule::Facts;
use crate::template::Words;
use crate::{Glob, ManifestError, Source, Span, Spanned, Tier, keys};

/// What a manifest can know of the GPU that a case runs on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Machine {
    /// `sim`, `amd` or `nvidia`.
    pub backend: String,
    /// Such as `gfx942`.
    pub arch: String,
    /// The model.
    pub gpu: String,
    /// How many there are.
    pub gpus: usize,
    /// Lanes in a wave.
    pub wave: u32,
}

impl Machine {
    /// The software GPU has as many devices as a test needs, up to its limit.
    fn grown_to(self: &Arc<Self>, gpus: usize) -> Arc<Self> {
        if self.backend == "sim" && gpus > self.gpus {
            Arc::new(Self { gpus: gpus.min(MAX_SIMULATED_GPUS), ..Self::clone(self) })
        } else {
            Arc::clone(self)
        }
    }
}

/// What `{build}` and `{out}` stand for.
#[derive(Debug, Clone)]
pub struct Folders {
    /// Kept between runs.
    pub build: PathBuf,
    /// Empty when the case starts.
    pub out: PathBuf,
}

impl Folders {
    /// Stand-ins, for reading a case that is not about to run.
    pub fn placeholders() -> Self {
        Self { build: "/build".into(), out: "/out".into() }
    }
}

/// One run of a test.
#[derive(Debug, Clone)]
pub struct Case {
    test: Arc<Test>,
    machine: Arc<Machine>,
    /// Which value of each axis.
    choices: Vec<usize>,
    name: String,
    skip: Option<String>,
}

pub(crate) fn expand(
    test: &Arc<Test>,
    machines: &[Arc<Machine>],
    problems: &mut Problems,
) -> Vec<Case> {
    let combinations = test.axes.iter().fold(vec![Vec::new()], |so_far, axis| {
        let extend = |choices: &Vec<usize>| {
            (0..axis.values.len())
                .map(|choice| [&choices[..], &[choice]].concat())
                .collect::<Vec<_>>()
        };
        so_far.iter().flat_map(extend).collect()
    });
    let mut cases = Vec::new();
    for choices in combinations {
        for machine in machines.iter().take(if test.needs_gpu() { usize::MAX } else { 1 }) {
            let (test, machine) = (Arc::clone(test), machine.grown_to(test.gpus));
            let mut case =
                Case { test, machine, choices: choices.clone(), name: String::new(), skip: None };
            let words = case.words(&Folders::placeholders(), problems);
            case.name = case.make_name(&words, problems);
            case.skip = (case.matching_rule("skip", keys::SKIP, &words, problems))
                .and_then(|rule| reason(&rule, problems))
                .or_else(|| case.lack_of_gpus());
            cases.push(case);
        }
    }
    cases
}

impl Case {
    /// `file::test::axis=value::arch`, unique in a run.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name without the file's part, which depends on how the file was found.
    pub fn name_in_file(&self) -> &str {
        // Control characters in the file's name have become blanks, which may be shorter.
        let prefix = self.test.prefix.chars().count() + "::".len();
        self.name.char_indices().nth(prefix).map_or("", |(start, _)| &self.name[start..])
    }

    /// The name that it shares with its cases on other architectures.
    pub fn name_without_arch(&self) -> &str {
        self.name
            .rsplit_once("::")
            .filter(|_| self.needs_gpu())
            .map_or(&self.name, |(test, _)| test)
    }

    /// The manifest that it comes from.
    pub fn source(&self) -> &Arc<Source> {
        &self.test.source
    }

    /// Where its test is named.
    pub fn span(&self) -> Span {
        self.test.name_span
    }

    /// What it runs on.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Whether it runs a program, as opposed to reading stored data.
    pub fn needs_gpu(&self) -> bool {
        self.test.needs_gpu()
    }

    /// Whether it is to see all the GPUs of a machine: it has a launcher, or speaks of `gpus`.
    pub fn uses_every_gpu(&self) -> bool {
        self.test.table.get("launcher").is_some() || self.test.table.mentions("gpus")
    }

    /// The words by which a run can choose it.
    pub fn tags(&self) -> &[String] {
        &self.test.tags
    }

    /// The first tier that runs it.
    pub fn tier(&self) -> Tier {
        self.test.tier
    }

    /// How often it is run again if it fails.
    pub fn retries(&self) -> u8 {
        self.test.retries
    }

    /// Why it is not to be run, if a `skip` entry matches it or GPUs are lacking.
    pub fn skip_reason(&self) -> Option<&str> {
        self.skip.as_deref()
    }

    fn lack_of_gpus(&self) -> Option<String> {
        let (needed, present) = (self.test.gpus, self.machine.gpus);
        (self.needs_gpu() && needed > present)
            .then(|| format!("it needs {needed} GPUs, and the machine has {present}"))
    }

    /// What to run and what to expect, with every `{word}` replaced.
    pub fn plan(&self, folders: &Folders) -> Result<Plan, ManifestError> {
        let mut problems = Problems::default();
        match self.read_plan(folders, &mut problems) {
            Some(plan) => problems.finish(self.source(), plan),
            None => Err(problems.into_error(self.source())),
        }
    }

    pub(crate) fn validate(&self, problems: &mut Problems) -> Option<Plan> {
        self.skip.is_none().then(|| self.read_plan(&Folders::placeholders(), problems))?
    }

    /// Reads the test as if each `switch` entry matched, so that none hides an error.
    pub(crate) fn validate_every_branch(&self, problems: &mut Problems) {
        let folders = Folders::placeholders();
        let words = self.words(&folders, problems);
        let branches = self.test.table.get("switch").map_or(&[][..], Node::items);
        for branch in branches.iter().filter_map(|branch| branch.table().ok()) {
            self.read_branch(Some(branch), &words, &folders, problems);
        }
        if branches.is_empty() {
            self.read_branch(None, &words, &folders, problems);
        }
    }

    fn read_plan(&self, folders: &Folders, problems: &mut Problems) -> Option<Plan> {
        let words = self.words(folders, problems);
        let Some(switch) = self.test.table.entry("switch") else {
            return self.read_branch(None, &words, folders, problems);
        };
        let before = problems.count();
        let Some(branch) = self.matching_rule("switch", keys::SWITCH, &words, problems) else {
            if problems.count() == before {
                let message = format!("no `switch` entry matches the case `{}`", self.name);
                let help = format!("add one for `{}`, or skip the case", self.machine.gpu);
                problems.add(Problem::new(switch.key_span, message).help(help));
            }
            return None;
        };
        self.read_branch(Some(&branch.value), &words, folders, problems)
    }

    fn read_branch(
        &self,
        branch: Option<&Table>,
        words: &Words,
        folders: &Folders,
        problems: &mut Problems,
    ) -> Option<Plan> {
        let before = problems.count();
        let mut all_words = words.clone();
        for table in [Some(&self.test.table), branch].into_iter().flatten() {
            self.define_lets(table, words, &mut all_words, problems);
        }
        let read_elsewhere = ["name", "let", "skip", "xfail", "switch", "tags", "tier", "retries"];
        let entries =
            self.test.table.0.iter().filter(|entry| !read_elsewhere.contains(&entry.key.as_str()));
        let mut table = Table(entries.cloned().collect());
        table.0.extend(branch.and_then(|branch| branch.entry("expect")).cloned());
        for entry in table.0.iter_mut().filter(|entry| entry.key == "expect") {
            all_words.bind_queries(&mut entry.node);
        }
        all_words.fill_table(&mut table, problems);
        let xfail = self.matching_rule("xfail", keys::XFAIL, &all_words, problems);
        let xfail = xfail.and_then(|rule| {
            let message = rule.value.read("message", problems, Node::text).map(Glob::new);
            Some(ExpectedFailure { reason: reason(&rule, problems)?, message, span: rule.span })
        });
        let plan = Plan::read(&self.test, &table, folders, xfail, problems);
        plan.filter(|_| problems.count() == before)
    }

    /// A `let` value may use any word but another `let`, so it is filled from `base` alone.
    fn define_lets(&self, table: &Table, base: &Words, words: &mut Words, problems: &mut Problems) {
        let axes: Vec<_> = self.test.axes.iter().map(|axis| axis.name.as_str()).collect();
        for entry in table.read("let", problems, Node::table).map_or(&[][..], |lets| &lets.0) {
            let text = refuse_as_word(entry, &axes)
                .and_then(|()| base.fill(entry.node.word()?, entry.node.span));
            words.define(&entry.key, problems.keep(text).unwrap_or_default());
        }
    }

    fn values(&self) -> impl Iterator<Item = (&str, &Node)> {
        let axes = self.test.axes.iter().zip(&self.choices);
        axes.map(|(axis, &choice)| (axis.name.as_str(), &axis.values[choice]))
    }

    /// The built-in words and the axes.
    fn words(&self, folders: &Folders, problems: &mut Problems) -> Words {
        let mut built_in = Words::default();
        built_in.define("arch", &*self.machine.arch);
        built_in.define("wave", self.machine.wave.to_string());
        built_in.define("gpus", self.machine.gpus.to_string());
        built_in.define("build", folders.build.to_string_lossy());
        built_in.define("out", folders.out.to_string_lossy());
        let mut words = built_in.clone();
        for (axis, value) in self.values() {
            let text = value.word().and_then(|word| built_in.fill(word, value.span));
            words.define(axis, problems.keep(text).unwrap_or_default());
        }
        words
    }

    fn make_name(&self, words: &Words, problems: &mut Problems) -> String {
        let test = problems.keep(words.fill(&self.test.name, self.span()));
        let mut name =
            format!("{}::{}", self.test.prefix, test.as_ref().unwrap_or(&self.test.name));
        for (axis, value) in self.values() {
            name.extend(["::", axis, "=", value.word().unwrap_or_default()]);
        }
        if self.needs_gpu() {
            name.extend(["::", &self.machine.arch]);
        }
        // Test runners list one name a line.
        name.replace(char::is_control, " ")
    }

    /// The first entry of the list `key` whose conditions hold. Its `payload` keys are no conditions.
    fn matching_rule(
        &self,
        key: &str,
        payload: &[keys::Key],
        words: &Words,
        problems: &mut Problems,
    ) -> Option<Spanned<Table>> {
        let rules = self.test.table.get(key)?.items();
        let payload = &keys::names(payload);
        let facts = Facts::new(&self.machine, self.values());
        let mut first = None;
        for node in rules {
            let Some(mut table) = problems.keep(node.table()).cloned() else { continue };
            let is_read_later = |key: &str| matches!(key, "let" | "expect");
            for entry in table.0.iter_mut().filter(|entry| !is_read_later(&entry.key)) {
                words.fill_node(&mut entry.node, problems);
            }
            let rule = Spanned { value: table, span: node.span };
            if payload.contains(&"reason") {
                reason(&rule, problems);
            }
            if facts.satisfy(&rule.value, payload, problems) && first.is_none() {
                first = Some(rule);
            }
        }
        first
    }
}

fn reason(rule: &Spanned<Table>, problems: &mut Problems) -> Option<String> {
    let missing = || Problem::new(rule.span, "this entry needs a `reason`");
    problems
        .keep(rule.value.get("reason").ok_or_else(missing).and_then(Node::text))
        .map(str::to_owned)
}
