//! What the whole of `rocspec trace` costs, in time and memory, for each format that it writes.

use std::io::{self, Read};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::Comparison;
use super::bed::Bed;

const MILLION: u32 = 1_000_000;
const MOST_MIB: f64 = 128.0;

/// Each format, with its goal in counter reads for a range.
const FORMATS: [(&str, f64); 4] =
    [("csv", 30.0), ("json", 50.0), ("pftrace", 50.0), ("rocpd", 200.0)];

pub fn run(bed: &Bed) -> Result<()> {
    bed.build("xtask/programs/ranges.cpp", "ranges", &[])?;
    for (format, goal) in FORMATS {
        let subject = &format!("each of 1 million ranges, recorded and written as {format}");
        let mut peak = 0.0;
        Comparison { subject, reference: "two reads of the CPU's counter", goal }.measure(
            3,
            || {
                let cost = trace(bed, format, MILLION)?;
                peak = cost.peak_mib.max(peak);
                Ok((cost.seconds / f64::from(MILLION), cost.floor))
            },
        )?;
        show_memory(format, 1, peak);
        // A writer that held its events would need three times as much here.
        if format != "csv" {
            show_memory(format, 3, trace(bed, format, 3 * MILLION)?.peak_mib);
        }
    }

    let mut peak = 0.0;
    Comparison { subject: "10 million ranges as csv", reference: "1 million", goal: 12.0 }
        .measure(3, || {
            let long = trace(bed, "csv", 10 * MILLION)?;
            peak = long.peak_mib.max(peak);
            Ok((long.seconds, trace(bed, "csv", MILLION)?.seconds))
        })?;
    show_memory("csv", 10, peak);
    Ok(())
}

fn show_memory(format: &str, millions: u32, peak: f64) {
    let verdict = if peak <= MOST_MIB { "met" } else { "MISSED" };
    let subject = format!("peak resident memory for {millions} million ranges as {format}");
    println!("  {peak:>5.0} MiB  goal {MOST_MIB:<5} {verdict:<6}  {subject}");
}

struct Cost {
    seconds: f64,
    /// The seconds of two counter reads, as the workload measured them.
    floor: f64,
    /// The profiler's and the workload's, added. The kernel gives only the greater of the two for
    /// the profiler, so a workload that outgrew it would count twice.
    peak_mib: f64,
}

fn trace(bed: &Bed, format: &str, ranges: u32) -> Result<Cost> {
    let out = tempfile::tempdir()?;
    let mut command = bed.rocspec(&["trace", "--marker-trace", "-f", format, "-o", "out", "-d"]);
    command.arg(out.path()).args(["--", "./ranges", &ranges.to_string()]);
    let (mut output, input) = io::pipe()?;
    // A child starts with its parent's peak, which earlier benchmarks have raised.
    std::fs::write("/proc/self/clear_refs", "5").context("cannot reset our own peak of memory")?;
    let start = Instant::now();
    let child = command.stdout(input).stderr(Stdio::null()).spawn()?.id();
    // Only `wait4` tells the peak of one command, with that of the descendants that it waited for.
    // SAFETY: `rusage` is plain numbers, for which zero is valid.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    let waited = unsafe { libc::wait4(child.cast_signed(), &mut status, 0, &mut usage) };
    let seconds = start.elapsed().as_secs_f64();
    ensure!(waited > 0 && status == 0, "{command:?} failed");
    drop(command);

    let mut written = 0;
    for file in out.path().read_dir()? {
        written += file?.metadata()?.len();
    }
    ensure!(written > 40 * u64::from(ranges), "{written} bytes cannot hold {ranges} ranges");
    let mut printed = String::new();
    output.read_to_string(&mut printed)?;
    let [_, floor, workload_kib] = Vec::from_iter(printed.split_whitespace())[..] else {
        bail!("expected three numbers from the workload: {printed}");
    };
    let workload_kib: f64 = workload_kib.parse()?;
    ensure!(workload_kib > 0.0, "the workload could not read its peak of memory");
    let peak_mib = (usage.ru_maxrss as f64 + workload_kib) / 1024.0;
    Ok(Cost { seconds, floor: floor.parse()?, peak_mib })
}
