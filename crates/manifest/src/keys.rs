//! The keys of each table of a manifest, with what each takes and is for.

use Shape::*;

/// A key, the shape of its value, and one sentence on its meaning.
pub(crate) type Key = (&'static str, Shape, &'static str);

/// What a value looks like before its `{words}` are replaced. A string may stand for any one value.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Shape {
    Text,
    /// One string, or a list of them.
    Texts,
    /// A number that is not negative.
    Whole,
    /// True or false.
    Flag,
    /// A list of single values.
    Words,
    /// At least one word.
    Command,
    Commands,
    /// A table of single values.
    Variables,
    Axes,
    Defaults,
    Tests,
    OneKeyOf(&'static [Key]),
    /// Tables of conditions on a case, each with these keys beside them.
    Rules(&'static [Key]),
    Expectations,
    Globs,
    /// A condition on a number.
    Number,
    /// A condition on a truth value.
    Truth,
    /// A marker glob, or a table with a selector and `where`.
    Rows,
    /// Like [`Rows`], with the keys of [`TARGET`] too.
    Relation,
    /// Conditions on the fields of the selected kind, relations and `not`.
    Filter,
    /// Conditions on its numeric fields.
    Figures,
    /// One of its fields, or `inside`, with a condition on the number of groups.
    Groups,
    /// Names of its fields.
    Fields,
}

pub(crate) fn names(keys: &[Key]) -> Vec<&'static str> {
    keys.iter().map(|(name, ..)| *name).collect()
}

pub(crate) const MANIFEST: &[Key] = &[
    ("defaults", Defaults, "Test keys that every test of this file starts from."),
    ("test", Tests, "The tests."),
];

/// A test has one of these, or none and `bench`, `perf` or `latency`.
pub(crate) const WORKLOADS: &[Key] = &[
    ("hip", Texts, "HIP source files to compile and run."),
    ("openmp", Texts, "OpenMP offload source files to compile and run; offload is mandatory."),
    ("cpp", Texts, "C or C++ source files to compile and run."),
    ("python", Text, "A Python script to run, with `roctx` importable."),
    ("cargo", Text, "A Cargo package whose program is built and run."),
    ("command", Command, "Any program, as a list of words."),
    ("recording", Texts, "In place of a workload: a stored trace, ours or rocprofv3's."),
];

pub(crate) const TEST: &[Key] = &[
    ("name", Text, "The test's name, unique in its file."),
    ("args", Words, "Arguments of the workload."),
    (
        "bench",
        Words,
        "Arguments of the workload's benchmarks, or with no workload of `rocspec bench`.",
    ),
    ("perf", Words, "Arguments of `rocspec perf`; with no workload they name a log or a sweep."),
    ("latency", Words, "Arguments of `rocspec latency`; with no workload they name a capture."),
    ("flags", Words, "Compiler flags."),
    ("build", Commands, "Commands that run first, untraced, once per architecture."),
    ("trace", Words, "Flags of `rocspec trace`, in place of those that the selectors imply."),
    ("check", Flag, "Whether the software GPU looks for bugs that a card would hide."),
    ("cwd", Text, "Where the workload runs; by default the manifest's folder."),
    ("env", Variables, "Environment variables of the workload."),
    ("timeout", Text, "How long the workload may run, such as \"60s\"."),
    ("exit", OneKeyOf(EXIT), "How the workload must end; by default with code 0."),
    ("matrix", Axes, "Axes and their values; each combination is a case."),
    ("let", Variables, "Words for templates."),
    ("skip", Rules(SKIP), "Cases that are not run, each with a reason."),
    ("xfail", Rules(XFAIL), "Cases that are expected to fail, each with a reason."),
    (
        "switch",
        Rules(SWITCH),
        "The first entry that matches a case gives it words and expectations.",
    ),
    ("launcher", Words, "Words that start the workload, such as [\"mpirun\", \"-np\", \"2\"]."),
    (
        "gpus",
        Whole,
        "How many GPUs it needs. The software GPU supplies them; with fewer cards it is skipped.",
    ),
    ("tags", Texts, "Words by which `--tag` and `--skip-tag` choose tests."),
    (
        "tier",
        Text,
        "The first tier that runs it: quick (the default), standard, comprehensive or full.",
    ),
    ("retries", Whole, "How often a case that fails is run again; one that then passes is flaky."),
    ("expect", Expectations, "What must be true of the run."),
];

pub(crate) const EXIT: &[Key] = &[
    ("code", Whole, "The exit code."),
    ("signal", Whole, "The signal that ends it, such as \"SIGABRT\"."),
];

/// Beside the conditions of a `skip` entry.
pub(crate) const SKIP: &[Key] = &[("reason", Text, "Why the case is not run.")];

/// Beside the conditions of an `xfail` entry.
pub(crate) const XFAIL: &[Key] = &[
    ("reason", Text, "Why the case fails."),
    ("message", Text, "A glob that every failure must fit."),
];

/// Beside the conditions of a `switch` entry.
pub(crate) const SWITCH: &[Key] = &[
    ("let", Variables, "Words for the templates of the cases that match."),
    ("expect", Expectations, "What must also be true of the cases that match."),
];

/// Beside a selector. `p95` stands for every percentile from `p1` to `p99`.
pub(crate) const EXPECTATION: &[Key] = &[
    ("any", Expectations, "Expectations of which one must hold."),
    ("where", Filter, "Conditions and relations that narrow the selection."),
    ("count", Number, "How many rows are selected."),
    ("each", Filter, "Conditions that every selected row meets."),
    ("closed", Truth, "Whether every selected row ended."),
    ("inside", Relation, "Every row lies within one target."),
    ("parent", Relation, "Every row has a target as its innermost open range."),
    ("after", Relation, "Every row starts once all targets have ended."),
    ("overlaps", Relation, "Every row runs while a target does."),
    ("sequence", Globs, "The names of all selected rows, in launch order."),
    ("sum", Figures, "Conditions on the sums of fields."),
    ("min", Figures, "Conditions on the smallest values of fields."),
    ("max", Figures, "Conditions on the largest values of fields."),
    ("mean", Figures, "Conditions on the means of fields."),
    ("median", Figures, "Conditions on the medians of fields, by nearest rank."),
    ("p95", Figures, "Conditions on a percentile of fields, by nearest rank."),
    ("per", Groups, "Splits the rows by one field, and says how many groups there are."),
    ("ratio_to", Rows, "Divides the count and each aggregate by those of these rows."),
];

/// Beside the selector and the `where` of a relation's target.
pub(crate) const TARGET: &[Key] = &[
    ("same", Fields, "Fields in which a target must equal the row."),
    ("share", Number, "For `overlaps`: how much of the row's duration is covered."),
];
