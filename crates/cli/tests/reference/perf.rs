//! Real GEMM and BLAS logs, whose right answers were worked out apart from this code.

use std::fs;
use std::path::{Path, PathBuf};

use rocspec_perf::compare::Comparison;
use rocspec_perf::run::{Run, Trials};
use rocspec_perf::verdict::Report;
use serde_json::Value;

use crate::Test;
use crate::support::{Project, assert_contains, stdout};

pub const TESTS: &[Test] = &[
    ("perf::tensile", tensile),
    ("perf::tensilelite", tensilelite),
    ("perf::results_csv", results_csv),
    ("perf::hipblaslt_bench", hipblaslt_bench),
    ("perf::rocblas_gemm", rocblas_gemm),
    ("perf::rocblas_levels_1_and_2", rocblas_levels_1_and_2),
    ("perf::each_log_is_the_same_as_itself", each_log_is_the_same_as_itself),
    ("perf::false_alarms", false_alarms),
    ("perf::three_percent_on_all_solutions", three_percent_on_all_solutions),
];

const TENSILELITE: &str = "tensilelite-mi350x-bf16.log";

fn capture(data: &Path, name: &str) -> PathBuf {
    data.join("captures/perf").join(name)
}

/// The problems of a log. No real result is flagged.
fn problems(data: &Path, name: &str, flags: &[&str]) -> Vec<Value> {
    let project = Project::new(&[]);
    let mut command = project.rocspec(&["perf", "--format", "json"]);
    let text = stdout(&command.arg(capture(data, name)).args(flags).assert().success());
    let report: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(report["schema"], 1);
    let problems = report["problems"].as_array().unwrap().clone();
    problems.iter().flat_map(results).for_each(|it| assert!(it["flag"].is_null(), "{it}"));
    problems
}

fn results(problem: &Value) -> &[Value] {
    problem["results"].as_array().unwrap()
}

fn winner(problem: &Value) -> &Value {
    let named: Vec<_> =
        results(problem).iter().filter(|it| it["solution"] == problem["winner"]).collect();
    assert_eq!(named.len(), 1, "{}", problem["winner"]);
    named[0]
}

/// The timed results, from the fastest.
fn ranked(problem: &Value) -> Vec<&Value> {
    let mut timed: Vec<_> =
        results(problem).iter().filter(|it| it["time_us"].is_number()).collect();
    timed.sort_by(|a, b| number(a, "time_us").total_cmp(&number(b, "time_us")));
    timed
}

fn number(object: &Value, field: &str) -> f64 {
    object[field].as_f64().unwrap_or_else(|| panic!("no {field} in {object}"))
}

/// The logs print six digits.
#[track_caller]
fn assert_close(object: &Value, field: &str, expected: f64) {
    let found = number(object, field);
    assert!((found / expected - 1.0).abs() < 3e-5, "{field} is {found}, not {expected}");
}

#[track_caller]
fn assert_efficiency(result: &Value, percent: &str) {
    assert_eq!(format!("{:.2}", number(result, "efficiency") * 100.0), percent);
}

#[track_caller]
fn assert_best(problem: &Value, sizes: &str, (time_us, gflops, percent): (f64, f64, &str)) {
    assert_contains(problem["problem"].as_str().unwrap(), sizes);
    assert_close(winner(problem), "time_us", time_us);
    assert_close(winner(problem), "gflops", gflops);
    assert_efficiency(winner(problem), percent);
}

fn count(problem: &Value, validation: &str) -> usize {
    results(problem).iter().filter(|it| it["validation"] == validation).count()
}

fn tensile(data: &Path) {
    let [problem] = &problems(data, "tensile-gfx942-f16.log", &["--gpu", "MI300X"])[..] else {
        panic!()
    };
    assert_eq!([results(problem).len(), count(problem, "NO_CHECK")], [448, 448]);
    assert_best(problem, "(8192,4864,1,2944)", (451.84, 519_238.0, "39.71"));
    assert_close(&problem["peak"], "gflops", 1_307_443.0);
    let (best, order) = (winner(problem), ranked(problem));
    assert_contains(best["solution"].as_str().unwrap(), "MT256x256x16");
    assert_eq!([&best["index"], &order[1]["index"], &problem["within_noise"]], [178, 179, 11]);
    assert_close(order[1], "time_us", 451.905);
    assert_close(order[447], "gflops", 156_761.0);
    let model = ["tiles_per_cu", "total_granularity", "read_bytes", "write_bytes"];
    assert_eq!(model.map(|field| number(best, field)), [2.0, 1.0, 1_912_602_624.0, 79_691_776.0]);
}

fn tensilelite(data: &Path) {
    let problems = problems(data, TENSILELITE, &["--gpu", "MI350X"]);
    let answers = [((51_656.2, 1_332_980.0, "57.78"), 2), ((51_454.0, 1_338_220.0, "58.01"), 1)];
    assert_eq!(problems.len(), answers.len());
    assert_eq!(problems.iter().map(|it| count(it, "SKIPPED")).sum::<usize>(), 20);
    for (problem, (best, ties)) in problems.iter().zip(answers) {
        assert_eq!(count(problem, "PASSED"), 110);
        assert_best(problem, "(128256,32768,1,8192)", best);
        assert_close(&problem["peak"], "gflops", 2_306_867.0);
        let (best, second) = (winner(problem), ranked(problem)[1]);
        assert_contains(best["solution"].as_str().unwrap(), "MT256x256x64");
        assert_eq!([&best["index"], &second["index"], &problem["within_noise"]], [305, 91, ties]);
        // The winner has GSU 0, for which the log gives NaN.
        assert_close(best, "tiles_per_cu", 250.5);
        assert_close(second, "tiles_per_cu", 250.5);
        assert_close(second, "total_granularity", 0.998_008);
        let traffic = ["read_bytes", "write_bytes"].map(|field| number(second, field));
        assert_eq!(traffic, [546_350_039_040.0, 8_405_385_216.0]);
    }
}

fn results_csv(data: &Path) {
    let name = "tensilelite-mi250x-f16-winners.csv";
    let problems = problems(data, name, &["--gpu", "MI250X"]);
    let text = fs::read_to_string(capture(data, name)).unwrap();
    let column = text.split(", ").position(|heading| heading == "WinnerIdx").unwrap();
    assert_eq!(problems.len(), 23);
    for (problem, row) in problems.iter().zip(text.lines().skip(1)) {
        assert_eq!(results(problem).len(), 68);
        assert_eq!(winner(problem)["index"].to_string(), row.split(", ").nth(column).unwrap());
    }
    for (row, sizes, best, index, ties, granularity) in [
        (0, "(1104,1335,1,4608)", (184.801, 73_500.1, "38.38"), 31, 2, 0.726_918),
        (2, "(4608,1,1,320)", (7.184, 410.512, "0.21"), 19, 1, 0.013_636_4),
        (16, "(10240,512,1,1280)", (154.097, 87_099.4, "45.49"), 65, 2, 0.969_697),
        (22, "(1280,154,1,768)", (13.9842, 21_651.3, "11.31"), 31, 1, 0.291_667),
    ] {
        let problem = &problems[row];
        assert_best(problem, sizes, best);
        assert_close(&problem["peak"], "gflops", 191_488.0);
        assert_eq!([&problem["winner_index"], &problem["within_noise"]], [index, ties]);
        assert_close(winner(problem), "total_granularity", granularity);
    }
}

fn hipblaslt_bench(data: &Path) {
    let [many] = &problems(data, "hipblaslt-bench-mi300x-bf16.log", &[])[..] else { panic!() };
    assert_eq!(results(many).len(), 120);
    assert_best(many, "(8960,8960,1,512)", (176.79, 465_006.0, "35.57"));
    let (best, second) = (winner(many), ranked(many)[1]);
    assert_eq!([&best["index"], &best["library_index"], &second["index"]], [7, 24494, 8]);
    assert_close(second, "time_us", 180.56);

    let [one] = &problems(data, "hipblaslt-bench-mi350x-bf16.log", &[])[..] else { panic!() };
    assert_eq!(results(one).len(), 1);
    assert_best(one, "(128256,32768,1,8192)", (55_881.5, 1_232_200.0, "53.41"));
    assert_close(winner(one), "gb_per_s", 197.63);

    let name = "hipblaslt-bench-gfx942-v600.log";
    let [old] = &problems(data, name, &["--gpu", "MI300X"])[..] else { panic!() };
    assert_best(old, "(896,896,1,896)", (24.54, 58_624.5, "4.48"));
}

/// The problem whose name holds `part` and whose winner has the highest `field`.
fn best<'a>(problems: &'a [Value], part: &str, field: &str) -> (&'a str, &'a Value) {
    let named = problems.iter().map(|it| (it["problem"].as_str().unwrap(), winner(it)));
    let matching = named.filter(|(name, _)| name.contains(part));
    matching.max_by(|a, b| number(a.1, field).total_cmp(&number(b.1, field))).unwrap()
}

fn rocblas_gemm(data: &Path) {
    let name = "rocblas-bench-gfx90a-gemm.log";
    let unnamed = problems(data, name, &[]);
    assert_eq!(unnamed.len(), 64);
    assert!(unnamed.iter().all(|it| winner(it)["efficiency"].is_null()), "104 or 110 CUs");
    for element in ["f32", "f64", "c32", "c64"] {
        let is_of = |it: &&Value| it["problem"].as_str().unwrap().contains(element);
        assert_eq!(unnamed.iter().filter(is_of).count(), 16);
    }
    for (part, sizes, gflops) in [
        ("f32", "(6144,6144,1,6144)", 34_130.4),
        ("f64", "(6144,6144,1,6144)", 33_412.1),
        ("", "(3072,3072,1,3072)", 34_649.8),
    ] {
        let (problem, result) = best(&unnamed, part, "gflops");
        assert_contains(problem, sizes);
        assert_close(result, "gflops", gflops);
    }
    assert_contains(best(&unnamed, "", "gflops").0, "c32");
    for (gpu, percent) in [("MI210", "75.41"), ("MI250X", "71.30")] {
        assert_efficiency(best(&problems(data, name, &["--gpu", gpu]), "f32", "gflops").1, percent);
    }
}

fn rocblas_levels_1_and_2(data: &Path) {
    for (routine, parts, rate, percent) in [
        ("gemv", ["f32", "M=20480 N=20480"], 1363.91, "83.25"),
        ("axpy", ["f64", "N=14336000"], 1300.07, "79.35"),
    ] {
        let name = format!("rocblas-bench-gfx90a-{routine}.log");
        let problems = problems(data, &name, &["--gpu", "MI250X"]);
        assert_eq!(problems.len(), 40);
        let (problem, result) = best(&problems, routine, "gb_per_s");
        parts.iter().for_each(|part| assert_contains(problem, part));
        assert_close(result, "gb_per_s", rate);
        assert_efficiency(result, percent);
        assert_eq!(result["limit"], "memory");
    }
}

fn each_log_is_the_same_as_itself(data: &Path) {
    let project = Project::new(&[]);
    let files = fs::read_dir(capture(data, "")).unwrap().map(|entry| entry.unwrap().path());
    let logs: Vec<_> = files.filter(|path| !path.ends_with("README.md")).collect();
    assert_eq!(logs.len(), 9);
    for log in logs {
        let table = stdout(&project.rocspec(&["perf"]).args([&log, &log]).assert().success());
        assert_contains(&table, " same, 0 faster, 0 slower, 0 unsure");
    }
}

/// The log times each solution twice, on two problems that differ only in the type of their bias.
fn two_passes(data: &Path) -> [Trials; 2] {
    let mut problems = rocspec_perf::read::file(&capture(data, TENSILELITE)).unwrap().problems;
    problems[1].problem = problems[0].problem.clone();
    problems.try_into().unwrap()
}

/// How many problems are found faster or slower, of how many.
fn alarms(runs: [Vec<Trials>; 2], noise: f64) -> (usize, usize) {
    let [old, new] = runs.map(|problems| {
        let run = Run { problems, ..Run::default() };
        let catalogue = rocspec_perf::device::Catalogue::built_in();
        let device = rocspec_perf::device::identify(&catalogue, &run.device, &Default::default());
        Report::new(run, device, Default::default(), 0.01)
    });
    let pairs = Comparison::of(&old, &new, noise).unwrap().pairs;
    let verdicts = pairs.iter().map(|pair| pair.change.verdict.to_string());
    (verdicts.filter(|it| it == "faster" || it == "slower").count(), pairs.len())
}

/// No solution changed between the passes, so each alarm is false. The hardest case is a problem with one
/// solution, so each solution is made a problem of its own.
fn false_alarms(data: &Path) {
    let alone = two_passes(data).map(|Trials { problem, trials, .. }| {
        let timed = trials.into_iter().filter(|trial| trial.validation.may_win()).enumerate();
        let own = |(index, trial)| Trials { index, problem: problem.clone(), trials: vec![trial] };
        timed.map(own).collect::<Vec<_>>()
    });
    assert_eq!(alarms(alone.clone(), 0.05), (5, 110));
    assert_eq!(alarms(alone, 0.01), (19, 110));
}

fn three_percent_on_all_solutions(data: &Path) {
    let [old, mut new] = two_passes(data);
    assert_eq!(alarms([vec![old.clone()], vec![new.clone()]], 0.05), (0, 1));
    new.trials.iter_mut().filter_map(|trial| trial.time_us.as_mut()).for_each(|time| *time *= 1.03);
    assert_eq!(alarms([vec![old], vec![new]], 0.05), (1, 1));
}
