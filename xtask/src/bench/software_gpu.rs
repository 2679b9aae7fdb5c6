//! The software GPU against the processor that it runs on.

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, output, printed_pair, seconds};

/// A program that times a kernel and its peer, what that computes, and the goal.
const KERNELS: [(&str, &str, f64); 2] =
    [("matmul", "a tiled 512 x 512 matrix product", 5.0), ("saxpy", "saxpy on 4M floats", 6.0)];

pub fn run(bed: &Bed) -> Result<()> {
    for (name, subject, goal) in KERNELS {
        let source = format!("xtask/programs/{name}.hip");
        bed.build(&source, name, &["-O3", "-Xarch_host", "-march=native"])?;
        Comparison { subject, reference: "one native vectorised core", goal }
            .measure(9, || printed_pair(&mut bed.rocspec(&["run", "--", &format!("./{name}")])))?;
    }

    bed.build("bin/hip/saxpy.hip", "one-kernel", &[])?;
    bed.build("xtask/programs/query.hip", "query", &[])?;
    let one_kernel = || bed.rocspec(&["run", "--", "./one-kernel", "1000"]);
    // The first run on a machine compiles HIP's own kernels.
    output(&mut one_kernel())?;
    Comparison { subject: "a one-kernel HIP process", reference: "a device query", goal: 2.0 }
        .measure(15, || {
            Ok((seconds(&mut one_kernel())?, seconds(&mut bed.rocspec(&["run", "--", "./query"]))?))
        })
}
