use std::path::Path;

use Domain::{Allocation, Copy, HipCompiler, HipRuntime, HsaAmd, Kernel, Marker, Omp, Scratch};
use clap::{Args, FromArgMatches};
use rocspec_trace::Domain;
use rocspec_trace::export::Format;
use rocspec_trace::filter::Naming;

use super::*;
use crate::{Options, Plan};

/// The plan of a command line whose words may follow `NAME=value` variables, as in a shell.
fn plan(line: &str) -> Result<Plan, String> {
    let words = Vec::from_iter(line.split_whitespace());
    let (variables, words) =
        words.split_at(words.iter().take_while(|it| !it.starts_with('-')).count());
    let variables = variables.iter().map(|word| word.split_once('=').unwrap());
    let command = Flags::augment_args(Command::new("trace").no_binary_name(true));
    let flags = Flags::from_arg_matches(&command.try_get_matches_from(words).unwrap()).unwrap();
    let plan = Plan::new(&flags, variables.map(|(name, value)| (name.into(), value.into())));
    plan.map(Option::unwrap).map_err(|error| error.to_string())
}

fn with_input(name: &str, text: &str, line: &str) -> Result<Plan, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    plan(&format!("{line} -i {}", path.display()))
}

#[track_caller]
fn assert_domains(line: &str, expected: &[Domain]) {
    assert_eq!(Vec::from_iter(plan(line).unwrap().passes.remove(0).options.domains), expected);
}

#[track_caller]
fn assert_error(plan: Result<Plan, String>, part: &str) {
    let error = plan.unwrap_err();
    assert!(error.contains(part), "expected {part:?} in: {error}");
}

/// Checks the folder and the counters of each run.
#[track_caller]
fn assert_passes(plan: Result<Plan, String>, expected: &[(&str, &str)]) {
    let passes = plan.unwrap().passes;
    assert_eq!(passes.len(), expected.len());
    for (pass, (folder, counters)) in passes.iter().zip(expected) {
        let destination = rocspec_trace::export::Destination::new(Some(Path::new(folder)), None);
        assert_eq!(pass.destination, destination.unwrap());
        assert_eq!(pass.counters.join("+"), *counters);
    }
}

#[test]
fn trace_flags_add_up_and_the_narrower_decides() {
    let runtime = [Marker, Omp, HipRuntime, Allocation, Scratch, Kernel, Copy];
    assert_domains("", &runtime);
    assert_domains("-r", &runtime);
    assert_domains("-s", &Domain::ALL[..12]);
    assert_domains("--marker-trace off", &runtime[1..]);
    assert_domains("--hip-trace Y --kernel-trace=t", &[HipRuntime, HipCompiler, Kernel]);
    assert_domains("--hip-trace yes --hip-runtime-trace false", &[HipCompiler]);
    assert_domains("--hsa-trace 0 --hsa-amd-trace --hsa-amd-trace", &[HsaAmd]);
    assert_error(plan("-r no"), "nothing is left to trace");
    assert_error(plan("--ompt-trace task"), "`--ompt-trace`: `task` is neither true nor false");
}

#[test]
fn what_is_not_served_is_refused_by_name_wherever_it_is_given() {
    for flag in table::flags().filter(|flag| flag.state == State::Refused) {
        assert_error(
            plan(&format!("--{}", flag.name)),
            &format!("`--{}` is not served", flag.name),
        );
        let job = format!("jobs:\n  - {}: 1", flag.name.replace('-', "_"));
        assert_error(with_input("a.yml", &job, ""), "a.yml is not served");
        if let Some(name) = flag.variable {
            assert_error(plan(&format!("ROCPROF_{name}=1")), &format!("{name}` is not served"));
        }
    }
    assert_error(plan("--att-target-cu 0"), "is not served");
    assert_error(plan("-f csv otf2"), "`otf2` is not served");
    assert_error(plan("ROCPROF_COLLECTION_PERIOD=1:1:1"), "use `--collection-period`");
    assert_domains("ROCPROF_RCCL_API_TRACE=0 --kokkos-trace false --kernel-trace", &[Kernel]);
}

#[test]
fn variables_set_what_flags_leave_open() {
    let line = "ROCPROF_KERNEL_TRACE=ON ROCPROF_OUTPUT_FORMAT=JSON,csv ROCPROF_DEMANGLE_KERNELS=0
        ROCPROF_PRELOAD=a.so:b.so ROCPROF_OUTPUT_PATH=lost ROCPROF_NEW=1 -d out";
    let Plan { passes, unknown_variables, .. } = plan(line).unwrap();
    assert_domains(line, &[Kernel]);
    assert_passes(plan(line), &[("out", "")]);
    assert_eq!(passes[0].formats, [Format::Csv, Format::Json]);
    assert_eq!(passes[0].options.filter.kernels.naming, Naming::Mangled);
    assert_eq!(passes[0].preload, ["a.so", "b.so"]);
    assert_eq!(unknown_variables, ["ROCPROF_NEW"]);
}

#[test]
fn only_the_chosen_ranks_record() {
    let stands_by = |line| plan(line).unwrap().passes[0].is_bystander;
    assert!(stands_by("PMI_RANK=4 --profile-mpi-ranks 0-3,8"));
    assert!(!stands_by("PMI_RANK=4 MINE=8 --profile-mpi-ranks 8 --mpi-world-rank-variable MINE"));
    assert!(!stands_by("--profile-mpi-ranks 8"));
    assert_error(plan("--mpi-world-rank-variable MINE"), "`MINE` holds no number");
}

#[test]
fn each_job_and_each_set_of_counters_is_a_pass() {
    assert_passes(plan("--pmc A,B C -d o"), &[("o", "A+B+C")]);
    assert_passes(plan("--pmc A --pmc B"), &[("pass_1", "A"), ("pass_2", "B")]);
    assert_passes(plan("--pmc A --kernel-trace"), &[("", ""), ("counters", "A")]);
    let text = "\u{feff}# two\r\nPMC : A\tB # first\r\rpmc: C";
    assert_passes(with_input("a.TXT", text, "-d o"), &[("o/pmc_1", "A+B"), ("o/pmc_2", "C")]);
    let yaml = "jobs:\n- {pmc: [A, B], output_directory: n}\n- kernel_iteration_range: [1, [3-4]]";
    assert_passes(with_input("a.yaml", yaml, ""), &[("n/pass_1", "A+B"), ("pass_2", "")]);
    let json = r#"{"jobs": [{"kernel_trace": true, "output_format": ["JSON", "csv"]}]}"#;
    assert_passes(with_input("a.json", json, "--kernel-trace on -f csv json"), &[("", "")]);
}

#[test]
fn a_wrong_input_file_is_an_error_that_names_the_place() {
    let job =
        |pairs: &str, line| with_input("a.json", &format!(r#"{{"jobs": [{{{pairs}}}]}}"#), line);
    assert_error(job(r#""stats": false"#, "--stats"), "`false` contradicts `true` of `--stats`");
    assert_error(job(r#""stats": false, "stats": true"#, ""), "contradicts");
    assert_error(job(r#""stat": true"#, ""), "`stat` in job 1 of");
    assert_error(job(r#""output_file": ["a", "b"]"#, ""), "it takes one value");
    assert_error(job(r#""kernel_include_regex": "(""#, ""), "unclosed group");
    assert_error(job(&format!(r#""pmc": {}"#, "[".repeat(5000)), ""), "recursion limit");
    assert_error(with_input("a.yaml", "jobs: []", ""), "it holds no job");
    assert_error(with_input("a.yaml", "jobs:\n- stats: [", ""), "line 2");
    assert_error(with_input("a.txt", "pmc: A\nrange: 1:4", ""), "line 2 is neither");
    assert_error(with_input("a.txt", "pmc:", ""), "a value is missing");
}

#[test]
fn a_list_of_words_says_only_what_to_record() {
    let options = Options::parse(&["--selected-regions", "-T"]).unwrap();
    assert!(options.start_paused && options.domains.is_empty());
    let error = |words: &[&str]| Options::parse(words).unwrap_err().to_string();
    assert!(error(&["-d", "out"]).starts_with("`--output-directory` belongs to `rocspec trace`"));
    assert_eq!(error(&["--colour"]), "unexpected argument '--colour' found");
}

fn row(flag: &Flag) -> String {
    let short = flag.short.map(|short| format!("`-{short}`, ")).unwrap_or_default();
    let value = match flag.shape {
        _ if flag.state == State::Refused => String::new(),
        Shape::Switch => String::new(),
        Shape::Word(name) => format!(" {name}"),
        Shape::Words(name) | Shape::Passes(name) => format!(" {name}..."),
        Shape::Choice(choices) => format!(" {{{}}}", choices.join(" ")),
        Shape::Choices(choices) => format!(" {{{}}}...", choices.join(" ")),
    };
    let state = match flag.state {
        State::Served => "served",
        State::Needless => "needless",
        State::Refused => "**refused**",
    };
    let variable = flag.variable.map(|name| format!("`{name}` ")).unwrap_or_default();
    format!("| {short}`--{}{value}` | {state} | {} | {variable}|\n", flag.name, flag.text)
}

#[test]
fn the_manual_shows_the_table() {
    let page = include_str!("../../../../docs/rocprofv3-flags.md");
    let section = |Section { title, flags }| {
        let rows: String = flags.iter().map(row).collect();
        format!(
            "\n## {title}\n\n| flag | state | meaning | `ROCPROF_` |\n|---|---|---|---|\n{rows}"
        )
    };
    let tables = table::SECTIONS.map(section).concat();
    assert!(page.ends_with(&tables), "the page must end in:\n{tables}");
    for name in table::REFUSED_VARIABLES.map(|it| it.0).iter().chain(&table::OTHER_VARIABLES) {
        assert!(page.contains(&format!("`{name}`")), "the page does not name {name}");
    }
}
