//! The performance model against the columns that Tensile's own model wrote into real logs.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use rocspec_perf::device::{Catalogue, Device, DeviceOptions, identify};
use rocspec_perf::model::{Bound, Figures, ModelOptions};
use rocspec_perf::read;
use rocspec_perf::run::{Run, Trial, Trials};

pub const TESTS: &[super::Test] = &[
    ("perf_model::agrees_with_the_columns_of_both_logs", agrees_with_the_columns_of_both_logs),
    ("perf_model::agrees_with_the_winners_columns", agrees_with_the_winners_columns),
    ("perf_model::gives_the_known_efficiencies", gives_the_known_efficiencies),
    ("perf_model::does_not_guess_a_device", does_not_guess_a_device),
];

/// Logs print six digits.
const TOLERANCE: f64 = 1e-5;

struct Capture {
    run: Run,
    device: Option<Device>,
    lines: Vec<Vec<String>>,
}

impl Capture {
    fn open(data: &Path, name: &str, gpu: Option<&str>) -> Self {
        let path = data.join("captures/perf").join(name);
        let run = read::file(&path).unwrap();
        let options = DeviceOptions { gpu: gpu.map(Into::into), ..DeviceOptions::default() };
        let device = identify(&Catalogue::built_in(), &run.device, &options).ok();
        // Not through the product's reader. The only quoted cell is the list of sizes.
        let cells = |line: &str| {
            let unquoted: String = line.split('"').step_by(2).collect();
            unquoted.split(',').map(|cell| cell.trim().to_owned()).collect()
        };
        Self { run, device, lines: fs::read_to_string(path).unwrap().lines().map(cells).collect() }
    }

    fn figures(&self, trials: &Trials, trial: &Trial) -> Figures {
        let Trial { solution, time_us, sensors, .. } = trial;
        let (device, cus) = (self.device.as_ref(), self.run.device.compute_units);
        Figures::of(
            &trials.problem,
            solution,
            *time_us,
            sensors,
            device,
            cus,
            &ModelOptions::default(),
        )
    }

    fn timed(&self) -> impl Iterator<Item = (&Trial, Figures)> {
        self.run.problems.iter().flat_map(move |trials| {
            let timed = trials.trials.iter().filter(|trial| trial.time_us.is_some());
            timed.map(move |trial| (trial, self.figures(trials, trial)))
        })
    }

    /// The cells of a trial's line, under the header that starts with `first`.
    fn row(&self, first: &str, trial: &Trial) -> HashMap<&str, &str> {
        let header = self.lines.iter().find(|cells| cells[0] == first).unwrap();
        let cells = &self.lines[trial.line.unwrap() as usize - 1];
        header.iter().zip(cells).map(|(name, cell)| (&**name, &**cell)).collect()
    }
}

#[track_caller]
fn agree(row: &HashMap<&str, &str>, column: &str, ours: Option<f64>) {
    let (theirs, ours): (f64, _) = (row[column].parse().unwrap(), ours.unwrap());
    assert!((ours / theirs - 1.0).abs() < TOLERANCE, "{column}: {ours}, against {row:?}");
}

fn agrees_with_the_columns_of_both_logs(data: &Path) {
    let logs = [("tensile-gfx942-f16.log", (448, 0)), ("tensilelite-mi350x-bf16.log", (110, 110))];
    for (name, expected) in logs {
        let capture = Capture::open(data, name, None);
        let (mut whole, mut without_split) = (0, 0);
        for (trial, figures) in capture.timed() {
            let row = capture.row("run", trial);
            let (shares, traffic) = (figures.granularity.unwrap(), figures.traffic.unwrap());
            agree(&row, "gflops", figures.gflops);
            agree(&row, "tile0-gran", Some(shares.tile0));
            agree(&row, "tile1-gran", Some(shares.tile1));
            if trial.solution.tiling.unwrap().global_split == 0 {
                // The log has no tiles here, and takes the product for a split one.
                assert!(row["total-gran"].ends_with("nan") && shares.total.unwrap() > 0.9);
                agree(&row, "mem-write-bytes", Some(3.0 * traffic.write_bytes));
                agree(&row, "mem-read-bytes", Some(traffic.read_bytes - traffic.write_bytes));
                without_split += 1;
                continue;
            }
            agree(&row, "tiles-per-cu", shares.tiles_per_cu);
            agree(&row, "cu-gran", shares.cu);
            agree(&row, "wave-gran", shares.wave);
            agree(&row, "total-gran", shares.total);
            agree(&row, "mem-read-bytes", Some(traffic.read_bytes));
            agree(&row, "mem-write-bytes", Some(traffic.write_bytes));
            whole += 1;
        }
        assert_eq!((whole, without_split), expected, "{name}");
    }
}

fn agrees_with_the_winners_columns(data: &Path) {
    let capture = Capture::open(data, "tensilelite-mi250x-f16-winners.csv", Some("MI250X GCD"));
    let mut winners = 0;
    for (trial, figures) in capture.timed() {
        let row = capture.row("GFlops", trial);
        if trial.solution.index == row["WinnerIdx"].parse().ok() {
            agree(&row, "WinnerGFlops", figures.gflops);
            agree(&row, "WinnerTimeUS", trial.time_us);
            agree(&row, "TilesPerCu", figures.granularity.unwrap().tiles_per_cu);
            agree(&row, "TotalGranularity", figures.granularity.unwrap().total);
            winners += 1;
        }
    }
    assert_eq!(winners, 23);
}

fn gives_the_known_efficiencies(data: &Path) {
    let (compute, memory) = (Bound::Compute, Bound::Memory);
    for (name, gpu, speed, percent, roof) in [
        ("tensile-gfx942-f16.log", None, 519_238.0, "39.71", compute),
        ("tensilelite-mi350x-bf16.log", Some("mi350x"), 1_338_220.0, "58.01", compute),
        ("tensilelite-mi250x-f16-winners.csv", Some("MI250X"), 410.512, "0.21", compute),
        ("hipblaslt-bench-mi300x-bf16.log", None, 465_006.0, "35.57", compute),
        ("hipblaslt-bench-mi350x-bf16.log", None, 1_232_200.0, "53.41", compute),
        ("hipblaslt-bench-gfx942-v600.log", Some("MI300X"), 58_624.5, "4.48", compute),
        ("rocblas-bench-gfx90a-gemm.log", Some("MI210"), 34_130.4, "75.41", compute),
        ("rocblas-bench-gfx90a-gemm.log", Some("MI250X"), 34_130.4, "71.30", compute),
        ("rocblas-bench-gfx90a-gemv.log", None, 1363.91, "83.25", memory),
        ("rocblas-bench-gfx90a-axpy.log", None, 1300.07, "79.35", memory),
    ] {
        let capture = Capture::open(data, name, gpu);
        let distance = |figures: &Figures| {
            let ours = if roof == compute { figures.gflops } else { figures.bandwidth_gbs };
            ours.map_or(f64::INFINITY, |ours| (ours / speed - 1.0).abs())
        };
        let all = capture.timed().map(|(_, figures)| figures);
        let found = all.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap();
        assert!(distance(&found) < TOLERANCE, "{name}: {found:?}");
        let efficiency = format!("{:.2}", found.efficiency.unwrap() * 100.0);
        assert_eq!((&*efficiency, found.rated_against), (percent, Some(roof)), "{name}");
    }
}

fn does_not_guess_a_device(data: &Path) {
    for name in [
        "tensilelite-mi350x-bf16.log",
        "hipblaslt-bench-gfx942-v600.log",
        "rocblas-bench-gfx90a-gemm.log",
    ] {
        let capture = Capture::open(data, name, None);
        let efficiencies: Vec<_> = capture.timed().map(|(_, it)| it.efficiency).collect();
        assert!(!efficiencies.is_empty() && efficiencies.iter().all(Option::is_none), "{name}");
    }
}
