//! Every log here is made up.

mod saved;

use super::{Error, names, stream};
use crate::problem::{Element, Gemm, Problem, Routine};
use crate::run::{Run, Trial};

const TENSILE: &str = "\
# Detected local GPU with ISA: gfx90a
run,problem-progress,solution-progress,operation,problem-sizes,solution,validation,time-us,gflops,num-cus,clock-sys,enqueue-time
0,0/1,0/3, Skip Slow Solution: Cijk_Alik_Bljk_HHS_BH_MT16x16x8
0,0/1,1/3,Contraction_l_Alik_Bljk_Cijk_Dijk,\"(1000,500,2,100)\",Cijk_Alik_Bljk_HHS_BH_MT64x32x8_GSU0_WG16_4_2_WGM8,PASSED,12.5,16000,104,1650,noon
a warning, with, commas
0,0/1,2/3,Contraction_l_Alik_Bljk_Cijk_Dijk,\"(1000,500,2,100)\",Cijk_Alik_Bljk_HHS_BH_MT64x64x8_GSUn1,FAILED,-nan,nan,104,,noon
0,1/1,1/3,Contraction_l_Alik_Bljk_Cijk_Dijk,\"(1000,500,2,100)\",Cijk_Alik_Bljk_HHS_BH_MT64x32x8_GSU0_WG16_4_2_WGM8,NO_CHECK,13.25,15094.3,104,,noon
";

const RESULTS: &str = "\
GFlops, SizeI, SizeJ, SizeK, SizeL, LDD, TotalFlops, Cijk_Ailk_Bjlk_SB_MT32x32x8, Cijk_Ailk_Bjlk_SB_MT64x64x8
0, 1000, 500, 1, 100, 1000, 100000000, -1, 1.25125e+06
1, 1000, 500, 1, 200, 1000, 200000000, 2000.5, 4000.25
";

const HIPBLASLT: &str = "\
Query device success: there are 2 devices. (Target device ID is 1)
Device ID 0 : Small Card gfx1100
with 8.0 GB memory, max. SCLK 900 MHz, max. MCLK 800 MHz
Device ID 1 : Large Card gfx942:sramecc+:xnack-
with 206.1 GB memory, max. SCLK 2100 MHz, max. MCLK 1300 MHz
[0]:transA,transB,batch_count,m,n,k,beta,d_type,hipblaslt-Gflops,hipblaslt-GB/s,us
    T,N,1,1000,500,100,0,f16_r,8113.59,2,12.325
    --Solution index: 700
    --Solution name:  Cijk_Alik_Bljk_HHS_BH_MT64x32x8
Skip solution: 1 (best warm-up = 12 us , warm-up = 90 us, skip ratio = 0.5)
[2]:transA,transB,batch_count,m,n,k,beta,d_type,hipblaslt-Gflops,hipblaslt-GB/s,us
    T,N,1,1000,500,100,0,f16_r,9876.54,3,10.125
    --Solution index: 702
Winner: 
[2]:transA,transB,batch_count,m,n,k,beta,d_type,hipblaslt-Gflops,hipblaslt-GB/s,us
    T,N,1,1000,500,100,0,f16_r,9876.54,3,10.125
    --Solution index: 702
";

const ROCBLAS: &str = "\
function,a_type,transA,transB,M,N,K,alpha,beta,rocblas-Gflops,us
gemm,f32_c,N,C,100,100,100,(1: 0),(0: 0), 653.061, 12.25
function,a_type,N,alpha,incx,incy,batch_count,rocblas-Gflops,rocblas-GB/s,us
axpy_batched,f64_r,1000,2,1,1,3, 2.66667, 32, 2.25
";

const LOGS: [&str; 4] = [TENSILE, RESULTS, HIPBLASLT, ROCBLAS];

fn try_read(text: impl AsRef<[u8]>) -> Result<Run, Error> {
    stream(text.as_ref(), "a.log")
}

fn read(text: impl AsRef<[u8]>) -> Run {
    try_read(text).unwrap()
}

fn refusal(text: &str) -> String {
    try_read(text).unwrap_err().to_string()
}

fn trials(run: &Run) -> impl Iterator<Item = &Trial> {
    run.problems.iter().flat_map(|problem| &problem.trials)
}

/// Each trial's problem, solution, validation and time.
fn outline(run: &Run) -> Vec<String> {
    let lines = run.problems.iter().flat_map(|problem| {
        problem.trials.iter().map(|it| {
            let time = it.time_us.map_or("-".into(), |time| format!("{time:.4}"));
            let index = it.solution.index.unwrap();
            format!("{} {index} {} {time}", problem.index, it.validation.word())
        })
    });
    lines.collect()
}

fn gemm(run: &Run, index: usize) -> &Gemm {
    let Problem::Gemm(gemm) = &run.problems[index].problem else { panic!("not a GEMM: {run:?}") };
    gemm
}

fn routine(run: &Run, index: usize) -> &Routine {
    let Problem::Other(other) = &run.problems[index].problem else { panic!("a GEMM: {run:?}") };
    other
}

#[test]
fn a_tensile_log_keeps_skipped_failed_and_nan_rows() {
    let run = read(TENSILE);
    let expected =
        ["0 0 SKIPPED -", "0 1 PASSED 12.5000", "0 2 FAILED NaN", "1 1 NO_CHECK 13.2500"];
    assert_eq!(outline(&run), expected);
    assert_eq!(run.notes, [""; 0]);
    let Gemm { m, n, batch, k, transposes, .. } = gemm(&run, 0);
    assert_eq!(([*m, *n, *batch, *k], transposes.as_deref()), ([1000, 500, 2, 100], Some("TN")));
    assert_eq!((run.device.arch.as_deref(), run.device.compute_units), (Some("gfx90a"), Some(104)));
    let [_, passed, failed] = &run.problems[0].trials[..] else { panic!() };
    let tiling = passed.solution.tiling.unwrap();
    assert_eq!((tiling.macro_tile, tiling.workgroup), ([64, 32], Some([16, 4, 2])));
    assert_eq!((tiling.global_split, failed.solution.tiling.unwrap().global_split), (0, -1));
    assert_eq!((passed.sensors.clock_mhz, passed.line), (Some(1650.0), Some(4)));
}

#[test]
fn columns_may_come_in_any_order_and_case() {
    let run = read("Time (us),Solution,Problem Sizes\n2.5,\"a \"\"b\"\", c\",\"(4,5,6)\"\n");
    let trial = &run.problems[0].trials[0];
    assert_eq!((&*trial.solution.name, trial.time_us), ("a \"b\", c", Some(2.5)));
    assert_eq!(run.problems[0].problem.flops(), Some(240.0));
}

#[test]
fn each_run_in_a_file_has_problems_of_its_own() {
    for log in LOGS {
        let (once, twice) = (read(log), read(log.repeat(2)));
        assert_eq!(twice.problems.len(), 2 * once.problems.len(), "{log}");
        assert_eq!(trials(&twice).count(), 2 * trials(&once).count(), "{log}");
    }
    assert_eq!(read([ROCBLAS, TENSILE].concat()).origin, "rocblas-bench and Tensile");
}

#[test]
fn a_results_csv_gives_times_from_speeds() {
    let expected =
        ["0 0 INVALID -", "0 1 NO_CHECK 0.0799", "1 0 NO_CHECK 99.9750", "1 1 NO_CHECK 49.9969"];
    assert_eq!(outline(&read(RESULTS)), expected);
    assert!(refusal(&RESULTS.replace("GFlops,", "GFlopsPerCU,")).contains("per compute unit"));
}

#[test]
fn the_winner_is_no_further_result_and_gibibytes_become_bytes() {
    let run = read(HIPBLASLT);
    assert_eq!(outline(&run), ["0 0 NO_CHECK 12.3250", "0 1 SKIPPED -", "0 2 NO_CHECK 10.1250"]);
    let [first, _, last] = &run.problems[0].trials[..] else { panic!() };
    assert_eq!(first.reported_bandwidth, Some(2_147_483_648.0));
    assert_eq!(first.solution.name, "Cijk_Alik_Bljk_HHS_BH_MT64x32x8");
    assert_eq!((first.solution.library_index, &*last.solution.name), (Some(700), "702"));
    let device = &run.device;
    assert_eq!((device.name.as_deref(), device.clock_mhz), (Some("Large Card"), Some(2100.0)));

    let winner = &HIPBLASLT[HIPBLASLT.find("Winner").unwrap()..];
    assert_eq!(read([HIPBLASLT, winner].concat()), run);
    assert_eq!(outline(&read(winner)), ["0 2 NO_CHECK 10.1250"]);
}

#[test]
fn devices_that_differ_give_no_clue() {
    let run = read(HIPBLASLT.replace("(Target device ID is 1)", ""));
    assert_eq!(run.device, Default::default());
    assert!(run.notes[0].contains("devices that differ"));
}

#[test]
fn complex_products_and_other_routines_are_counted() {
    let run = read(ROCBLAS);
    assert_eq!((run.problems[0].problem.flops(), gemm(&run, 0).uses_beta), (Some(8e6), false));
    let axpy = routine(&run, 1);
    assert_eq!((axpy.flops, axpy.bytes), (Some(6000.0), Some(72_000.0)));
    assert_eq!(run.problems[1].trials[0].reported_bandwidth, Some(32e9));

    let old =
        "transA,transB,M,N,K,alpha,rocblas-Gflops,us,CPU-Gflops,us\nN,N,10,10,10,(1,0),4,2,1,8\n";
    let run = read(old);
    assert_eq!(routine(&run, 0).flops, Some(8000.0));
    assert_eq!(outline(&run), ["0 0 NO_CHECK 2.0000"]);
    let run = read(format!("+ ./rocblas-bench -f gemm -r f64_c -m 10\n{old}"));
    assert_eq!(gemm(&run, 0).types.unwrap().d, Element::C64);

    let run = read("function,N,rocblas-GB/s,us\nnew_routine,10,4,2\n");
    assert_eq!((routine(&run, 0).flops, routine(&run, 0).bytes), (None, None));
}

#[test]
fn a_group_counts_all_its_products() {
    let bench = "[0]:grouped_gemm,m,n,k,hipblaslt-Gflops,us\n  2,(10,20),(10,10),(5,5),1,3\n";
    let tensile = "problem-sizes,solution,time-us\n\"((10,10,1,5),(20,10,1,5))\",a,3\n";
    for log in [bench, tensile] {
        assert_eq!(routine(&read(log), 0).flops, Some(3000.0), "{log}");
    }
}

#[test]
fn a_large_group_of_equal_products_is_not_spelt_out() {
    for (count, sizes) in [(2, "(10,20,1,5)+(10,20,1,5)"), (65_536, "(10,20,1,5)*65536")] {
        let run = read(format!("grouped_gemm,m,n,k,hipblaslt-Gflops,us\n{count},10,20,5,1,3\n"));
        let group = routine(&run, 0);
        assert_eq!((&*group.arguments[0].1, group.flops), (sizes, Some(2000.0 * f64::from(count))));
    }
}

#[test]
fn a_wrong_result_is_failed() {
    for (checks, word) in [
        ("1e-5,0.001,0.001", "PASSED"),
        ("0.7,0.001,0.001", "FAILED"),
        ("-nan,0.001,0.001", "FAILED"),
        ("1e-5,failed,failed", "FAILED"),
    ] {
        let run =
            read(format!("m,n,k,hipblaslt-Gflops,us,norm_error,atol,rtol\n1,1,1,1,1,{checks}\n"));
        assert_eq!(run.problems[0].trials[0].validation.word(), word, "{checks}");
    }
}

#[test]
fn names_give_types() {
    use Element::*;
    for (code, a, b, d, uses_beta) in [
        ("SB", F32, F32, F32, true),
        ("D", F64, F64, F64, false),
        ("ZB", C64, C64, C64, true),
        ("HBH", F16, F16, F16, true),
        ("BBH", Bf16, Bf16, Bf16, true),
        ("4xi8BH", I8, I8, I32, true),
        ("I8II_BH", I8, I8, I32, true),
        ("BBS_BH_Bias", Bf16, Bf16, Bf16, true),
        ("HSS_H", F16, F16, F32, false),
        ("F8B8BS_BH", F8, F8, Bf16, true),
        ("F8NH_HHS_BH", F8, F16, F16, true),
        ("S_MX_B", Tf32, Tf32, F32, true),
    ] {
        let (types, beta) = names::types(&format!("Custom_Cijk_Ailk_Bljk_{code}_MT8x8")).unwrap();
        assert_eq!((types.a, types.b, types.d, beta), (a, b, d, uses_beta), "{code}");
    }
}

#[test]
fn types_come_from_any_solution_that_names_them() {
    let log = TENSILE.replace("Cijk_Alik_Bljk_HHS_BH_MT64x32", "mine");
    assert_eq!(gemm(&read(log), 0), gemm(&read(TENSILE), 0));
    let table = RESULTS.replace("Cijk_Ailk_Bjlk_SB_MT32x32x8", "my_own_fast_kernel");
    assert_eq!(gemm(&read(table), 0), gemm(&read(RESULTS), 0));
}
