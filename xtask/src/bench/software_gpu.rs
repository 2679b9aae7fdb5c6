//! The software GPU against the processor that it runs on.

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, printed_pair};

pub fn run(bed: &Bed) -> Result<()> {
    bed.build("xtask/programs/matmul.hip", "matmul", &["-O3", "-Xarch_host", "-march=native"])?;
    Comparison {
        subject: "a tiled 512 x 512 matrix product",
        reference: "one native vectorised core",
        goal: 12.0,
    }
    .measure(9, || printed_pair(&mut bed.rocspec(&["run", "--", "./matmul"])))
}
