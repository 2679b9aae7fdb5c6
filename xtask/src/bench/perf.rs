//! What the whole of `rocspec perf` costs on a long log.

use std::fmt::Write;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Comparison;
use super::bed::{self, Bed};

type AddProblem = fn(&mut String, usize) -> std::fmt::Result;

const BYTES: usize = 100_000_000;
const SOLUTIONS: usize = 500;

/// Python times itself, so its start is not counted, and ours is.
const PEER: &str = "
import csv, sys, time
start = time.perf_counter()
with open(sys.argv[1], newline='') as log:
    rows = sum(1 for _ in csv.reader(log))
print(time.perf_counter() - start, rows)
";

pub fn run(bed: &Bed) -> Result<()> {
    let report = |log| bed::seconds(&mut bed.rocspec(&["perf", log, "--gpu", "MI300X"]));
    let formats: [(_, AddProblem); 2] =
        [("Tensile", tensile_problem), ("hipblaslt-bench", hipblaslt_problem)];
    for (format, add_problem) in formats {
        let (mut log, mut problems) = (String::new(), 0);
        while log.len() < BYTES / 10 {
            add_problem(&mut log, problems)?;
            problems += 1;
        }
        bed.write("short.log", &log)?;
        for problem in problems..10 * problems {
            add_problem(&mut log, problem)?;
        }
        bed.write("long.log", &log)?;
        let shown = bed::output(&mut bed.rocspec(&["perf", "long.log", "--gpu", "MI300X"]))?;
        let count = format!("{} problems", 10 * problems);
        ensure!(shown.contains(&count), "the report does not speak of {count}");

        let subject = &format!("a {format} log of {} MB, reported", log.len() / 1_000_000);
        let mut peer = Command::new("python3");
        peer.args(["-c", PEER]).arg(bed.path("long.log"));
        Comparison { subject, reference: "Python's csv.reader", goal: 1.0 }
            .measure(5, || Ok((report("long.log")?, bed::printed_pair(&mut peer)?.0)))?;
        Comparison { subject, reference: "a tenth of its rows", goal: 12.0 }
            .measure(5, || Ok((report("long.log")?, report("short.log")?)))?;
    }
    Ok(())
}

fn size(problem: usize) -> usize {
    10_007 + 8 * problem
}

/// A made-up solution's name, time and speed.
fn trial(problem: usize, solution: usize) -> (String, f64, f64) {
    let (tile, settings) = (32 << (solution % 4), "_AFC1_GRVW8_LPA4_PGR2".repeat(7));
    let name = format!("Cijk_Ailk_Bljk_HHS_BH_MT{tile}x128x32{settings}_WG32_8_1_WGM{solution}");
    let time_us = 900.0 + ((solution * 7919 + problem * 31) % 9973) as f64 / 8.0;
    (name, time_us, 2.0 * size(problem) as f64 * 4096.0 * 2048.0 / time_us / 1e3)
}

fn tensile_problem(log: &mut String, problem: usize) -> std::fmt::Result {
    if problem == 0 {
        log.push_str(
            "run,problem-progress,solution-progress,operation,problem-sizes,solution,validation,\
             time-us,gflops,empty,total-gran,tiles-per-cu,num-cus,tile0-gran,tile1-gran,cu-gran,\
             wave-gran,mem-read-bytes,mem-write-bytes,temp-edge,clock-sys,clock-soc,clock-mem,\
             fan-rpm,hardware-samples,enqueue-time\n",
        );
    }
    for solution in 0..SOLUTIONS {
        let ((name, time_us, gflops), m) = (trial(problem, solution), size(problem));
        writeln!(
            log,
            "0,{problem}/999,{solution}/499,Contraction_l_Ailk_Bljk_Cijk_Dijk,\"({m},4096,1,2048)\",\
             {name},PASSED,{time_us:.2},{gflops:.0},,0.9375,8.4375,304,1,1,0.9375,1,2700000000,\
             82000000,,,,,,,2031-02-03 04:05:06.789012"
        )?;
    }
    Ok(())
}

fn hipblaslt_problem(log: &mut String, problem: usize) -> std::fmt::Result {
    for solution in 0..SOLUTIONS {
        let ((name, time_us, gflops), m) = (trial(problem, solution), size(problem));
        writeln!(
            log,
            "[{solution}]:transA,transB,grouped_gemm,batch_count,m,n,k,alpha,lda,beta,ldb,ldc,ldd,\
             a_type,b_type,c_type,d_type,compute_type,activation_type,bias_vector,hipblaslt-Gflops,\
             us\n    N,N,0,1,{m},4096,2048,1,{m},0,2048,{m},{m},f16_r,f16_r,f16_r,f16_r,f32_r,none,\
             0,{gflops:.0},{time_us:.2}\n    --Solution index: {solution}\n    \
             --Solution name:  {name}\n    --kernel name:    {name}"
        )?;
    }
    Ok(())
}
