//! The backend `nvidia`, which runs no ROCm program and so serves only benchmarks.

use rocspec_gpu::{Device, Platform};
use rocspec_launch::CardId;
use rocspec_manifest::{Machine, Plan, Workload};
use rocspec_trace::rows::kinds;

use crate::Error;

pub(crate) const NAME: &str = "nvidia";
pub(crate) const ONLY_BENCHMARKS: &str = "backend nvidia runs only benchmarks that need no ROCm";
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

/// That card, for the pool.
pub(crate) fn card() -> CardId {
    CardId { identity: NAME.to_owned(), index: 0 }
}

pub(crate) fn can_run(plan: &Plan) -> bool {
    let needs_rocm =
        !plan.build.is_empty() || matches!(plan.workload.value, Workload::Compiled { .. });
    !needs_rocm && (plan.is_benchmark || plan.kinds().contains(&&kinds::BENCH))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rocspec_manifest::{Folders, Manifest};

    use super::*;

    #[test]
    fn only_benchmarks_that_need_no_rocm_run() {
        let text = "test = [
          { name = 'suite', bench = ['memset'] },
          { name = 'own', cargo = 'p', expect = [{ bench = '*' }] },
          { name = 'compiled', hip = 'a.hip', expect = [{ bench = '*' }] },
          { name = 'other', command = ['true'] },
        ]";
        let machine = Machine {
            backend: NAME.into(),
            arch: "sm_90".into(),
            gpu: "H200".into(),
            gpus: 1,
            wave: 32,
        };
        let cases = Manifest::parse("m.toml".into(), "m", text)
            .cases(&[Arc::new(machine)], |_| true)
            .unwrap();
        let runs = cases.iter().map(|case| can_run(&case.plan(&Folders::placeholders()).unwrap()));
        assert_eq!(Vec::from_iter(runs), [true, true, false, false]);
    }
}
