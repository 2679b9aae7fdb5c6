//! The software GPU against the processor that it runs on.

use anyhow::Result;

use super::Comparison;
use super::bed::{Bed, output, printed_pair, seconds};
use crate::workspace;

/// A program that times a kernel and its peer, what that computes, and the goal.
const KERNELS: [(&str, &str, f64); 2] =
    [("matmul", "a tiled 512 x 512 matrix product", 5.0), ("saxpy", "saxpy on 4M floats", 6.0)];

/// The architecture, and whether both sides are held to AVX2 on a processor that has more.
const SETTINGS: [(&str, bool); 3] = [("gfx942", false), ("gfx942", true), ("gfx1100", false)];

pub fn run(bed: &Bed) -> Result<()> {
    for (arch, only_avx2) in SETTINGS {
        if only_avx2 && !is_x86_feature_detected!("avx512f") {
            continue;
        }
        let (host, simd, note) = match only_avx2 {
            true => ("-march=x86-64-v3", "avx2", ", both with AVX2"),
            false => ("-march=native", "", ""),
        };
        for (name, subject, goal) in KERNELS {
            let source = workspace::root().join(format!("xtask/programs/{name}.hip"));
            let mut build = bed.rocspec(&["build", "--arch", arch, "-o", name]);
            output(build.arg(source).args(["--", "-O3", "-Xarch_host", host]))?;
            let mut program = bed.rocspec(&["run", "--arch", arch, "--", &format!("./{name}")]);
            program.env("ROCSPEC_SIM_SIMD", simd);
            let subject = &format!("{subject} on {arch}");
            Comparison { subject, reference: &format!("one native vectorised core{note}"), goal }
                .measure(9, || printed_pair(&mut program))?;
        }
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
