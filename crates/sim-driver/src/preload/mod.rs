//! The symbols that this library exports into the program, and the driver behind them.
//!
//! Until the program opens `/dev/kfd`, each exported function only passes its call on.

mod checking;
mod comgr;
mod drm;
mod ending;
mod files;
mod hsa;
mod openmp;
mod real;

use std::sync::{Arc, OnceLock};

use rocspec_devices::{Chip, MAX_SIMULATED_GPUS, SIM_ARCH_VARIABLE};
use rocspec_sim_exec::Simd;

pub use self::ending::refuse;
use crate::kfd::Driver;
use crate::target::{Mismatch, Target};
use crate::topology::Topology;

const GPUS_VARIABLE: &str = "ROCSPEC_SIM_GPUS";
const SIMD_VARIABLE: &str = "ROCSPEC_SIM_SIMD";
const RUNNING_VARIABLE: &str = "ROCSPEC_SIM_RUNNING";

static DRIVER: OnceLock<Driver> = OnceLock::new();

/// The driver, if the program has opened it.
fn driver() -> Option<&'static Driver> {
    DRIVER.get()
}

fn open_driver() -> &'static Driver {
    ending::refuse_forked_child();
    DRIVER.get_or_init(|| {
        // SAFETY: `sysconf` has no preconditions.
        let setting = |name| unsafe { libc::sysconf(name) } as u64;
        let topology = Topology {
            chip: chip(),
            gpus: gpus(),
            host_cores: setting(libc::_SC_NPROCESSORS_ONLN),
            host_memory_bytes: setting(libc::_SC_PHYS_PAGES) * setting(libc::_SC_PAGESIZE),
            host_simd: simd(),
        };
        let notices = std::env::var_os(RUNNING_VARIABLE).map(Into::into);
        ending::watch_forks();
        Driver::new(topology, Arc::new(|halt| ending::abort(halt)), notices)
            .unwrap_or_else(|error| ending::refuse(format_args!("cannot start: {error}")))
    })
}

/// The chip to model.
fn chip() -> &'static Chip {
    let name = std::env::var_os(SIM_ARCH_VARIABLE).filter(|name| !name.is_empty());
    let Some(name) = name else { return Chip::DEFAULT };
    name.to_str().and_then(Chip::named).unwrap_or_else(|| {
        let known = Chip::names().collect::<Vec<_>>().join(", ");
        ending::refuse(format_args!(
            "{SIM_ARCH_VARIABLE} is {name:?}, but the architectures are: {known}"
        ))
    })
}

/// How many of it there are.
fn gpus() -> u32 {
    let Some(text) = std::env::var_os(GPUS_VARIABLE) else { return 1 };
    let count = text.to_str().and_then(|text| text.parse().ok());
    count.filter(|&count| (1..=MAX_SIMULATED_GPUS).contains(&(count as usize))).unwrap_or_else(
        || {
            ending::refuse(format_args!(
                "{GPUS_VARIABLE} is {text:?}, which is no number from 1 to {MAX_SIMULATED_GPUS}"
            ))
        },
    )
}

/// The host's vector instructions that run its kernels.
fn simd() -> Simd {
    let name = std::env::var_os(SIMD_VARIABLE).filter(|name| !name.is_empty());
    let Some(name) = name else { return Simd::detect() };
    Simd::available().find(|simd| name == simd.name()).unwrap_or_else(|| {
        let known = Simd::available().map(Simd::name).collect::<Vec<_>>().join(", ");
        ending::refuse(format_args!("{SIMD_VARIABLE} is {name:?}, but this processor has: {known}"))
    })
}

fn device_target() -> Target {
    Target::of(driver().map_or_else(chip, |driver| driver.topology().chip))
}

/// Ends a program that is about to use code which the GPU cannot run.
fn refuse_foreign_code(built_for: Vec<Target>) -> ! {
    ending::refuse(Mismatch { built_for, device: device_target() })
}
