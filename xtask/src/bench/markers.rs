//! What a ROCTx range costs the program that makes it.

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, printed_pair};

pub fn run(bed: &Bed) -> Result<()> {
    bed.build("xtask/programs/ranges.cpp", "ranges", &[])?;
    Comparison { subject: "a traced range", reference: "two reads of the CPU's counter", goal: 2.0 }
        .measure(9, || {
            printed_pair(&mut bed.rocspec(&[
                "trace",
                "--marker-trace",
                "-o",
                "out",
                "--",
                "./ranges",
                "500000",
            ]))
        })
}
