use clap::{Args, FromArgMatches};

use super::*;
use crate::device::{Catalogue, DeviceOptions, identify};
use crate::problem::{Gemm, Routine, Types};
use crate::run::DeviceClues;
use crate::solution::Tiling;

/// Round figures: 204,800 GFLOP/s in half precision, and 1,000 GB/s.
fn device() -> Device {
    let options = DeviceOptions {
        gpu: Some("gfx942".into()),
        compute_units: Some(100),
        clock_mhz: Some(1000.0),
        memory_clock_mhz: Some(1000.0),
        bus_bits: Some(2000),
        devices: None,
    };
    identify(&Catalogue::built_in(), &DeviceClues::default(), &options).expect("all is given")
}

fn gemm(m: u64, n: u64, k: u64) -> Problem {
    let half = Element::F16;
    let types = Some(Types { a: half, b: half, c: half, d: half });
    let variant = String::new();
    Problem::Gemm(Gemm { m, n, batch: 1, k, transposes: None, types, uses_beta: false, variant })
}

fn solution(tile: u32, global_split: i32) -> Solution {
    let tiling = Tiling { macro_tile: [tile; 2], workgroup: Some([16, 4, 1]), global_split };
    Solution { name: "made up".into(), index: None, library_index: None, tiling: Some(tiling) }
}

fn figures(problem: &Problem, solution: &Solution, time_us: f64) -> Figures {
    let sensors =
        Sensors { clock_mhz: Some(800.0), memory_clock_mhz: Some(500.0), temperature: None };
    Figures::of(
        problem,
        solution,
        Some(time_us),
        &sensors,
        Some(&device()),
        None,
        &ModelOptions::default(),
    )
}

fn options(flags: &[&str]) -> Result<ModelOptions, clap::Error> {
    let command = ModelOptions::augment_args(clap::Command::new("test").no_binary_name(true));
    ModelOptions::from_arg_matches(&command.try_get_matches_from(flags)?)
}

#[track_caller]
fn assert_near<const N: usize>(found: [Option<f64>; N], expected: [f64; N]) {
    let is_near = |(a, b): (&Option<f64>, f64)| a.is_some_and(|a| (a / b - 1.0).abs() < 1e-9);
    assert!(found.iter().zip(expected).all(is_near), "{found:?} is not {expected:?}");
}

#[test]
fn a_product_worked_by_hand() {
    let found = figures(&gemm(950, 1500, 1024), &solution(100, 1), 28.5);
    let (shares, traffic) = (found.granularity.expect("tiled"), found.traffic.expect("tiled"));
    assert_near(
        [Some(shares.tile0), shares.tiles_per_cu, shares.cu, shares.wave],
        [0.95, 1.5, 0.75, 0.5],
    );
    assert_near([shares.total, found.gflops, found.gflops_per_cu], [0.35625, 102_400.0, 1024.0]);
    assert_near([found.efficiency, found.efficiency_at_clock], [0.5, 0.625]);
    assert_eq!(traffic, Traffic { read_bytes: 58_368_000.0, write_bytes: 2_850_000.0 });
    assert_eq!((found.bound, found.roofline_gflops), (Some(Bound::Compute), Some(204_800.0)));
}

#[test]
fn each_option_acts_on_the_predicted_time() {
    // 40 MB are read and 2 MB written, at 1 MB a microsecond; the arithmetic takes 19.5 µs.
    let (problem, solution, device) = (gemm(1000, 1000, 1000), solution(100, 1), device());
    let predicted = |flags: &[&str]| {
        let options = options(flags).expect("they are in range");
        Figures::of(&problem, &solution, None, &Sensors::default(), Some(&device), None, &options)
            .predicted_us
    };
    assert_near([predicted(&[])], [40.0 / 0.85 + 1.5]);
    assert_near([predicted(&["--perf-l2-read-hits=0.5"])], [30.0 / 0.85 + 1.5]);
    assert_near([predicted(&["--perf-l2-write-hits=0"])], [40.0 / 0.85 + 2.0]);
    assert_near([predicted(&["--perf-l2-read-bw-mul=4"])], [40.0 / 0.85 + 1.25]);
    assert_near([predicted(&["--perf-read-efficiency=0.5"])], [80.0 + 1.5]);
    assert_near([predicted(&["--l2-read-hits=1", "--l2-read-bw-mul=10"])], [19.53125 + 1.1]);
    for wrong in
        ["--perf-l2-read-hits=1.1", "--perf-l2-read-bw-mul=nan", "--perf-read-efficiency=0"]
    {
        assert!(options(&[wrong]).is_err(), "{wrong}");
    }
}

#[test]
fn a_split_of_zero_or_minus_one_is_no_split() {
    let split = |parts| figures(&gemm(1000, 1000, 1000), &solution(100, parts), 50.0);
    assert_eq!([split(0), split(-1)], [split(1); 2]);
    let halves = split(2);
    let written = halves.traffic.map(|it| it.write_bytes);
    assert_near([halves.granularity.and_then(|it| it.tiles_per_cu), written], [2.0, 8e6]);
}

#[test]
fn only_a_routine_other_than_gemm_is_rated_against_memory() {
    let routine = |flops| {
        let (element, bytes) = (Some(Element::F32), Some(8e5));
        Problem::Other(Routine { name: None, element, arguments: Vec::new(), flops, bytes })
    };
    for flops in [Some(2e5), Some(0.0), None] {
        let found = figures(&routine(flops), &solution(1, 1), 2.0);
        assert_eq!(found.rated_against, Some(Bound::Memory));
        assert_near([found.efficiency, found.efficiency_at_clock], [0.4, 0.8]);
    }
    let thin = figures(&gemm(1024, 1, 1000), &solution(100, 1), 10.0);
    assert_eq!((thin.bound, thin.rated_against), (Some(Bound::Memory), Some(Bound::Compute)));
    assert_near([thin.efficiency], [0.001]);
}

#[test]
fn empty_sizes_and_impossible_times_give_no_figure_rather_than_nan() {
    for time_us in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let found = figures(&gemm(64, 64, 64), &solution(16, 1), time_us);
        assert_eq!((found.gflops, found.efficiency), (None, None));
    }
    for (size, tile) in [(0, 16), (64, 0), (0, 0), (u64::MAX, 1)] {
        let shown =
            format!("{:?}", figures(&gemm(size, size, size), &solution(tile, i32::MAX), 1.0));
        assert!(!shown.contains("NaN") && !shown.contains("inf"), "{shown}");
    }
}
