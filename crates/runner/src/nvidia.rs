//! The backend `nvidia`, which runs no ROCm program and so serves only benchmarks and tuning runs.

use rocspec_gpu::{Device, Platform};
use rocspec_manifest::{Instrument, Machine, Plan, Workload};
use rocspec_trace::rows::kinds;

use crate::Error;

pub(crate) const NAME: &str = "nvidia";
pub(crate) const NO_ROCM: &str =
    "backend nvidia runs only benchmarks and tuning runs that need no ROCm";
pub(crate) const NO_TRACE: &str = "backend nvidia cannot trace";

/// The first card. Only CUDA can describe it, so here even a listing opens the GPU.
pub(crate) fn machine(archs: &[String]) -> Result<Machine, Error> {
    let info = Device::open(Platform::Cuda)?.info().clone();
    if let Some(other) = archs.iter().find(|&arch| *arch != info.arch && arch != "all") {
        return Err(Error::NotThisCard { asked: other.clone(), present: info.arch });
    }
    Ok(Machine {
        backend: NAME.to_owned(),
        arch: info.arch,
        gpu: info.name,
        gpus: 1,
        wave: info.wave_size,
    })
}

pub(crate) fn can_run(plan: &Plan) -> bool {
    let needs_rocm =
        !plan.build.is_empty() || matches!(plan.workload.value, Workload::Compiled { .. });
    !needs_rocm
        && (plan.is_benchmark
            || plan.readings.iter().any(|one| one.instrument == Instrument::Perf)
            || plan.kinds().contains(&&kinds::BENCH))
}

#[cfg(test)]
mod tests {
    use rocspec_manifest::testing;

    use super::*;

    #[test]
    fn only_benchmarks_and_tuning_runs_that_need_no_rocm_run() {
        for (keys, runs) in [
            ("bench = ['memset']", true),
            ("cargo = 'p'\nexpect = [{ bench = '*' }]", true),
            ("hip = 'a.hip'\nexpect = [{ bench = '*' }]", false),
            ("perf = ['sweep.toml']", true),
            ("command = ['tune']\nexpect = [{ solution = '*' }]", true),
            ("command = ['true']", false),
        ] {
            assert_eq!(can_run(&testing::plan(keys)), runs, "{keys}");
        }
    }
}
