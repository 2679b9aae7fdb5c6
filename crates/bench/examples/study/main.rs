//! The studies behind docs/figures.md. They need an NVIDIA card.

mod workload;

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use rocspec_bench::compare::compare;
use rocspec_bench::gpu::{Device, Platform};
use rocspec_bench::results::Measurement;
use rocspec_bench::{Bench, Options};
use rocspec_stats::Summary;
use serde_json::json;

use crate::workload::Workload;

/// Each kernel with its usual amount of work, and with 3% more.
const COMPARED: [(&str, [u64; 2]); 2] =
    [("triad", [16_000_000, 16_480_000]), ("gemm", [3200, 3296])];

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["time", kernel, amount] => time(kernel, amount.parse()?),
        ["suite"] => suite(),
        ["verdicts", rounds] => verdicts(rounds.parse()?),
        ["measure", which @ ("usual" | "slow")] => measure(which == "slow"),
        _ => bail!("usage: study time KERNEL AMOUNT | suite | verdicts ROUNDS"),
    }
}

/// Prints what the default method and hip-tests' read for a kernel, for `accuracy.py`.
fn time(kernel: &str, amount: u64) -> Result<()> {
    let device = Device::open(Platform::Cuda)?;
    let workload = Workload::new(&device, &device.compile(workload::SOURCE)?, kernel, amount)?;
    let mut timings = Vec::new();
    for bench in [Bench::new(&device, kernel), Bench::new(&device, kernel).configure(1000, 100)] {
        let began = Instant::now();
        let result = workload.measure(bench)?;
        timings.push(json!({ "seconds": began.elapsed().as_secs_f64(), "result": result }));
    }
    let (blocks, floats) = (workload.blocks, workload.floats);
    println!("{}", json!({ "blocks": blocks, "floats": floats, "timings": timings }));
    Ok(())
}

/// Prints the built-in suite as a Markdown table.
fn suite() -> Result<()> {
    let (device, mut failures) = (Device::open(Platform::Cuda)?, 0);
    println!("| benchmark | median, us | known to | GB/s | method |\n|---|---|---|---|---|");
    for benchmark in rocspec_bench::suite::built_in().matching("") {
        let name = benchmark.name();
        let result = benchmark.run(&device, Options::default());
        let Ok(result) = result.inspect_err(|error| eprintln!("error: {name}: {error}")) else {
            failures += 1;
            continue;
        };
        let summary = result.summary().context("no samples")?;
        let (median, method) = (summary.median(), &result.method);
        let percent = 100.0 * summary.median_uncertainty().context("too few samples")?;
        let rate = result.bytes_per_second().map(|it| format!("{:.1}", it / 1e9));
        let rate = rate.unwrap_or_default();
        println!("| {name} | {median:.2} | {percent:.1}% | {rate} | {method} |");
    }
    ensure!(failures == 0, "{failures} benchmarks failed");
    Ok(())
}

fn measure(is_slow: bool) -> Result<()> {
    let device = Device::open(Platform::Cuda)?;
    let module = device.compile(workload::SOURCE)?;
    let mut results = Vec::new();
    for (kernel, amounts) in COMPARED {
        let workload = Workload::new(&device, &module, kernel, amounts[usize::from(is_slow)])?;
        results.push(workload.measure(Bench::new(&device, kernel))?);
    }
    Ok(serde_json::to_writer(std::io::stdout(), &results)?)
}

fn in_a_new_process(which: &str) -> Result<Vec<Measurement>> {
    let output = Command::new(std::env::current_exe()?).args(["measure", which]).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Each round compares a slowed process and an unchanged one with the last round's unchanged one.
fn verdicts(rounds: usize) -> Result<()> {
    let mut changes = BTreeMap::<_, Vec<_>>::new();
    let mut baseline = in_a_new_process("usual")?;
    for round in 1..=rounds {
        let (slow, usual) = (in_a_new_process("slow")?, in_a_new_process("usual")?);
        for (code, results) in [("3% more work", &slow), ("unchanged", &usual)] {
            for (old, new) in baseline.iter().zip(results) {
                let change = compare(old, new)?;
                let (verdict, percent) =
                    (change.verdict, 100.0 * change.fraction.context("no time")?);
                eprintln!("{round} {} {code}: {percent:+.3}% {verdict}", new.name);
                changes.entry((code, new.name.clone())).or_default().push((verdict, percent));
            }
        }
        baseline = usual;
    }
    println!("| kernel | code | same | unsure | faster | slower | change: least, median, most |");
    println!("|---|---|---|---|---|---|---|");
    for ((code, kernel), changes) in changes {
        let count =
            |name| changes.iter().filter(|(it, _)| it.to_string() == name).count().to_string();
        let counts = ["same", "unsure", "faster", "slower"].map(count).join(" | ");
        let all = Summary::of(changes.iter().map(|change| change.1)).context("no rounds")?;
        let spread = [all.min(), all.median(), all.max()].map(|it| format!("{it:+.2}%")).join(", ");
        println!("| {kernel} | {code} | {counts} | {spread} |");
    }
    Ok(())
}
