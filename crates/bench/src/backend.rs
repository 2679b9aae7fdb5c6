//! Chooses the GPU for benchmarks, and starts the process again under it where that is needed.

use std::os::unix::process::CommandExt;

use rocspec_gpu::{Device, Platform};
pub use rocspec_launch::BackendChoice;
use rocspec_launch::{Launcher, Target};

/// Tells a process that it was started again, and need not choose.
const RESTARTED: &str = "ROCSPEC_BENCH_RESTARTED";

/// Why there is no GPU to measure on.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The backend cannot be had.
    #[error(transparent)]
    Launch(#[from] rocspec_launch::Error),
    /// Its device cannot be opened.
    #[error(transparent)]
    Gpu(#[from] rocspec_gpu::Error),
    /// The process cannot be started again.
    #[error("cannot start this program again under ROCm: {0}")]
    Restart(#[from] std::io::Error),
    /// An architecture was asked of an NVIDIA card.
    #[error("`--arch` chooses among AMD's architectures, so it does not go with backend nvidia")]
    ArchOnNvidia,
}

/// Opens the device of a backend. [`BackendChoice::Auto`] takes an AMD card, else an NVIDIA one,
/// else the software GPU, and says which on standard error.
///
/// ROCm is chosen when a process starts. So for `amd` and `sim` this replaces the process by a new
/// one with the same arguments, in which it then returns: call it before anything that must not
/// happen twice.
pub fn open(choice: BackendChoice, arch: Option<&str>) -> Result<Device, Error> {
    if rocspec_gpu::on_software_gpu() || std::env::var_os(RESTARTED).is_some() {
        return Ok(Device::open(Platform::Hip)?);
    }
    match (choice, arch) {
        (BackendChoice::Nvidia, Some(_)) => Err(Error::ArchOnNvidia),
        (BackendChoice::Nvidia, None) => Ok(Device::open(Platform::Cuda)?),
        (BackendChoice::Auto, None) if has_only_nvidia() => {
            let device = Device::open(Platform::Cuda)?;
            eprintln!("rocspec: no AMD card, so using backend nvidia ({})", device.info().name);
            Ok(device)
        }
        _ => {
            let launcher = Launcher::new(&Target::resolve_one(choice, arch)?)?;
            let mut command = launcher.command(std::env::current_exe()?);
            Err(command.args(std::env::args_os().skip(1)).env(RESTARTED, "1").exec().into())
        }
    }
}

fn has_only_nvidia() -> bool {
    let amd = Target::resolve(BackendChoice::Amd, &[]);
    matches!(amd, Err(rocspec_launch::Error::NoCard)) && rocspec_gpu::nvidia_card_present()
}
