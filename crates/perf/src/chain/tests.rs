use std::cell::RefCell;

use super::*;
use crate::device::DeviceOptions;
use crate::model::ModelOptions;
use crate::problem::{Element, Gemm, Routine, Types};
use crate::read;
use crate::run::{DeviceClues, Sensors, Trials, Validation};

fn gemm(size: u64) -> Problem {
    let types = Some(Types { a: Element::F16, b: Element::F16, c: Element::F32, d: Element::F32 });
    let (transposes, variant) = (Some("TN".into()), String::new());
    Problem::Gemm(Gemm {
        m: size,
        n: size,
        batch: 1,
        k: size,
        transposes,
        types,
        uses_beta: true,
        variant,
    })
}

fn trial(index: u64, name: &str, word: &str, time_us: Option<f64>) -> Trial {
    let (name, library_index) = (name.into(), Some(index + 70));
    Trial {
        solution: Solution { name, index: Some(index), library_index, tiling: None }.into(),
        validation: Validation::from_word(word),
        time_us,
        uncertainty: None,
        reported_gflops: None,
        reported_bandwidth: None,
        sensors: Sensors { clock_mhz: Some(1050.0), ..Sensors::default() },
        line: None,
    }
}

/// A made-up run whose two fastest solutions may not win, and whose next two tie.
fn run() -> Run {
    let trials = vec![
        trial(0, "wrong", "FAILED", Some(4.0)),
        trial(1, "above the peak", "PASSED", Some(0.5)),
        trial(2, "=first, \"a\"", "PASSED", Some(10.0)),
        trial(3, "second", "NO_CHECK", Some(10.0)),
        trial(4, "left out", "SKIPPED", None),
    ];
    let hopeless = Trials { index: 1, problem: gemm(10), trials: trials[..1].into() };
    let (name, arch) = (Some("AMD Instinct MI300X".into()), Some("gfx942".into()));
    Run {
        origin: "test".into(),
        device: DeviceClues { name, arch, compute_units: Some(304), ..DeviceClues::default() },
        problems: vec![Trials { index: 0, problem: gemm(1000), trials }, hopeless],
        notes: vec!["made up".into()],
        ..Run::default()
    }
}

fn modelled<'a>() -> Chain<'a> {
    let model = PerformanceModel::new(&DeviceOptions::default(), ModelOptions::default());
    Chain::default().with(model.expect("the table is shipped"))
}

/// The log, the results CSV, the library update and the JSON.
fn files(run: &Run) -> [String; 4] {
    let mut files = [const { Vec::new() }; 4];
    let [log, csv, yaml, json] = &mut files;
    let chain = modelled().with(Log::new(log)).with(ResultsCsv::new(csv));
    replay(run, &mut chain.with(LibraryUpdate::new(yaml)).with(Json::new(json)))
        .expect("memory takes it");
    files.map(|bytes| String::from_utf8(bytes).expect("it is text"))
}

struct Listener<'a>(char, &'a RefCell<Vec<String>>);

impl Listener<'_> {
    fn hear(&self, what: &str) -> io::Result<()> {
        self.1.borrow_mut().push(format!("{}:{what}", self.0));
        Ok(())
    }
}

impl Reporter for Listener<'_> {
    fn pre_solution(&mut self, _: &Solution) -> io::Result<()> {
        self.hear("pre")
    }

    fn report(&mut self, key: Key, value: &Value) {
        let _ = self.hear(&format!("{}={value}", key.0));
    }

    fn post_solution(&mut self, _: &Outcome<'_>) -> io::Result<()> {
        self.hear("post")
    }
}

#[test]
fn hooks_run_forward_and_then_backward_and_only_in_order() -> io::Result<()> {
    let (heard, solution) = (RefCell::default(), trial(0, "a", "PASSED", None).solution);
    let mut chain = Chain::default().with(Listener('a', &heard)).with(Listener('b', &heard));
    assert!(chain.pre_solution(&solution).is_err() && chain.post_problem().is_err());
    chain.pre_problem(0, &gemm(1))?;
    chain.pre_solution(&solution)?;
    chain.report(Key("own"), vec![1, 2]);
    assert!(chain.post_problem().is_err() && chain.post_run().is_err());
    chain.post_solution()?;
    assert_eq!(heard.take(), ["a:pre", "b:pre", "a:own=(1,2)", "b:own=(1,2)", "b:post", "a:post"]);
    Ok(())
}

#[test]
fn the_model_hears_numbers_of_any_type_and_forgets_a_solutions_own() -> io::Result<()> {
    let mut json = Vec::new();
    let mut chain = modelled().with(Json::new(&mut json));
    chain.pre_run(&Start::default())?;
    chain.report(Key::NUM_CUS, 110);
    chain.pre_problem(0, &gemm(4000))?;
    for clock in [Some(850), None] {
        chain.pre_solution(&trial(0, "a", "PASSED", None).solution)?;
        chain.report(Key::TIME_US, 2000_u64);
        clock.into_iter().for_each(|clock| chain.report(Key::CLOCK_SYS, clock));
        chain.post_solution()?;
    }
    chain.post_problem()?;
    chain.post_run()?;
    drop(chain);
    let json: serde_json::Value = serde_json::from_slice(&json)?;
    let percent =
        |at: usize, key| json["results"][at]["values"][key].as_f64().map(|it| (it * 100.0).round());
    assert_eq!(
        [percent(0, "efficiency"), percent(0, "efficiency-at-clock")],
        [Some(33.0), Some(67.0)]
    );
    assert_eq!([percent(1, "efficiency"), percent(1, "efficiency-at-clock")], [Some(33.0), None]);
    Ok(())
}

#[test]
fn the_collector_gives_back_the_run() -> io::Result<()> {
    let collector = Collector::default();
    replay(&run(), &mut modelled().with(collector.clone()))?;
    assert_eq!(collector.into_run(), run());
    Ok(())
}

#[test]
fn the_first_of_the_fastest_valid_solutions_wins() {
    let [_, csv, yaml, _] = files(&run());
    let expected = "  - - [1000, 1000, 1, 1000]\n    - [72, 200000.000]\n  # [10, 10, 1, 10] has no valid solution\n";
    assert_eq!(yaml, expected);
    let rows: Vec<_> = csv.lines().skip(1).collect();
    let first =
        r#"0,1000,1000,1,1000,2000000000,,,200000,10,2,"'=first, ""a""",-1,-1,200000,200000,"#;
    assert_eq!(rows, [first, "1,10,10,1,10,2000,,,,,,,-1,,,,"]);
}

#[test]
fn the_log_and_the_results_are_read_back() {
    let (run, [log, csv, ..]) = (run(), files(&run()));
    let mut again = read::stream(log.as_bytes(), "log").expect("it is a log");
    for trial in again.problems.iter_mut().flat_map(|problem| &mut problem.trials) {
        (trial.line, trial.reported_gflops) = (None, None);
    }
    assert_eq!((again.device, again.problems), (run.device, run.problems));
    let again = read::stream(csv.as_bytes(), "csv").expect("it is a results CSV");
    let times: Vec<_> = again.problems[0].trials.iter().map(|trial| trial.time_us).collect();
    assert_eq!(times, [None, None, Some(10.0), Some(10.0), None]);
}

#[test]
fn a_simulated_run_gets_no_speed_and_no_winner() {
    let [_, _, yaml, json] = files(&Run { simulated: true, ..run() });
    assert!(!json.contains("\"gflops\"") && !yaml.contains("- -"), "{json}{yaml}");
}

#[test]
fn tensiles_files_refuse_other_routines() {
    let name = Some("gemv".into());
    let gemv = Routine { name, element: None, arguments: Vec::new(), flops: None, bytes: None };
    let mut run = run();
    run.problems[0].problem = Problem::Other(gemv);
    let error = replay(&run, &mut modelled().with(Log::new(io::sink()))).expect_err("no sizes");
    assert!(error.to_string().contains("only plain GEMMs, and the run has gemv"), "{error}");
}
