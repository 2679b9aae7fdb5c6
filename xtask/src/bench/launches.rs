//! What tracing costs a program that does little but launch kernels.

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, output, seconds};

const PROGRAM: [&str; 4] = ["--", "./saxpy", "1", "50000"];

pub fn run(bed: &Bed) -> Result<()> {
    bed.build("bin/hip/saxpy.hip", "saxpy", &[])?;
    let traced = || bed.rocspec(&["trace", "--kernel-trace", "-f", "csv", "-o", "out"]);
    output(traced().args(PROGRAM))?;
    Comparison { subject: "50,000 traced launches", reference: "the untraced run", goal: 1.3 }
        .measure(9, || {
            Ok((seconds(traced().args(PROGRAM))?, seconds(bed.rocspec(&["run"]).args(PROGRAM))?))
        })
}
