//! What a ROCTx range costs the program that makes it.

use anyhow::{Result, ensure};

use super::Comparison;
use super::bed::{Bed, printed_pair};
use crate::workspace;

const RANGES: usize = 500_000;
const FLOOR: &str = "two reads of the CPU's counter";
const TRACE: &[&str] = &["trace", "--marker-trace", "-f", "csv", "-o", "out", "--"];

pub fn run(bed: &Bed) -> Result<()> {
    bed.build("xtask/programs/ranges.cpp", "ranges", &["-pthread"])?;
    let ranges = RANGES.to_string();
    for (threads, subject) in [(1, "a traced range"), (2, "a traced range on each of two threads")]
    {
        Comparison { subject, reference: FLOOR, goal: 2.0 }.measure(9, || {
            let pair =
                printed_pair(bed.rocspec(TRACE).args(["./ranges", &ranges, &threads.to_string()]))?;
            let rows = bed.take("out_marker_api_trace.csv")?.lines().count() - 1;
            ensure!(rows == threads * RANGES, "the trace has {rows} rows of {}", threads * RANGES);
            Ok(pair)
        })?;
    }
    Comparison { subject: "an untraced range", reference: FLOOR, goal: 0.25 }
        .measure(9, || printed_pair(&mut bed.rocspec(&["run", "--", "./ranges", "3000000"])))?;

    let script = workspace::root().join("xtask/programs/ranges.py");
    Comparison {
        subject: "a traced `with RoctxRange`",
        reference: "an empty `with` on a Python class",
        goal: 1.0,
    }
    .measure(5, || printed_pair(bed.rocspec(TRACE).arg("python3").arg(&script)))
}
