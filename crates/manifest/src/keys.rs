//! The keys of each table of a manifest, with what each is for.

/// A key and one sentence on its meaning.
pub(crate) type Key = (&'static str, &'static str);

pub(crate) fn names(keys: &[Key]) -> Vec<&'static str> {
    keys.iter().map(|(name, _)| *name).collect()
}

pub(crate) const MANIFEST: &[Key] =
    &[("defaults", "Test keys that every test of this file starts from."), ("test", "The tests.")];

/// A test has exactly one of these.
pub(crate) const WORKLOADS: &[Key] = &[
    ("hip", "HIP source files to compile and run."),
    ("openmp", "OpenMP offload source files to compile and run; offload is mandatory."),
    ("cpp", "C or C++ source files to compile and run."),
    ("python", "A Python script to run, with `roctx` importable."),
    ("cargo", "A Cargo package whose program is built and run."),
    ("command", "Any program, as a list of words."),
    ("recording", "In place of a workload: a stored trace, ours or rocprofv3's."),
];

pub(crate) const TEST: &[Key] = &[
    ("name", "The test's name, unique in its file."),
    ("args", "Arguments of the workload."),
    ("flags", "Compiler flags."),
    ("build", "Commands that run first, untraced, once per architecture."),
    ("trace", "Flags of `rocspec trace`, in place of those that the selectors imply."),
    ("cwd", "Where the workload runs; by default the manifest's folder."),
    ("env", "Environment variables of the workload."),
    ("timeout", "How long the workload may run, such as \"60s\"."),
    ("exit", "How the workload must end; by default with code 0."),
    ("matrix", "Axes and their values; each combination is a case."),
    ("let", "Words for templates."),
    ("skip", "Cases that are not run, each with a reason."),
    ("xfail", "Cases that are expected to fail, each with a reason."),
    ("switch", "The first entry that matches a case gives it words and expectations."),
    ("launcher", "Words that start the workload, such as [\"mpirun\", \"-np\", \"2\"]."),
    ("tags", "Words by which `--tag` and `--skip-tag` choose tests."),
    ("tier", "The first tier that runs it: quick (the default), standard, comprehensive or full."),
    ("retries", "How often a case that fails is run again; one that then passes is flaky."),
    ("expect", "What must be true of the run."),
];

pub(crate) const EXIT: &[Key] =
    &[("code", "The exit code."), ("signal", "The signal that ends it, such as \"SIGABRT\".")];

/// Beside a selector. `p95` stands for every percentile from `p1` to `p99`.
pub(crate) const EXPECTATION: &[Key] = &[
    ("any", "Expectations of which one must hold."),
    ("where", "Conditions and relations that narrow the selection."),
    ("count", "How many rows are selected."),
    ("each", "Conditions that every selected row meets."),
    ("closed", "Whether every selected row ended."),
    ("inside", "Every row lies within one target."),
    ("parent", "Every row has a target as its innermost open range."),
    ("after", "Every row starts once all targets have ended."),
    ("overlaps", "Every row runs while a target does."),
    ("sequence", "The names of all selected rows, in launch order."),
    ("sum", "Conditions on the sums of fields."),
    ("min", "Conditions on the smallest values of fields."),
    ("max", "Conditions on the largest values of fields."),
    ("mean", "Conditions on the means of fields."),
    ("median", "Conditions on the medians of fields, by nearest rank."),
    ("p95", "Conditions on a percentile of fields, by nearest rank."),
    ("per", "Splits the rows by one field, and says how many groups there are."),
    ("ratio_to", "Divides the count and each aggregate by those of these rows."),
];

/// Beside the selector and the `where` of a relation's target.
pub(crate) const TARGET: &[Key] = &[
    ("same", "Fields in which a target must equal the row."),
    ("share", "For `overlaps`: how much of the row's duration is covered."),
];
