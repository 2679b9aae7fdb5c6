//! The clocks that the driver reports. They time the interpreter, and say nothing of a real GPU.

use std::time::Duration;

/// The rate of [`system_ticks`].
pub const SYSTEM_HZ: u64 = 1_000_000_000;
/// The rate of the GPU's counter.
pub const GPU_HZ: u64 = 100_000_000;

/// The system's counter: `CLOCK_BOOTTIME`, as with the real driver.
pub fn system_ticks() -> u64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_BOOTTIME, &mut now) };
    now.tv_sec as u64 * SYSTEM_HZ + now.tv_nsec as u64
}

/// What the GPU's counter reads when the system's reads `system_ticks`.
pub fn gpu_ticks_at(system_ticks: u64) -> u64 {
    system_ticks / (SYSTEM_HZ / GPU_HZ)
}

/// The GPU's counter.
pub fn gpu_ticks() -> u64 {
    gpu_ticks_at(system_ticks())
}

/// The time since the GPU's counter read `ticks`.
pub fn since(ticks: u64) -> Duration {
    Duration::from_nanos(gpu_ticks().saturating_sub(ticks) * (SYSTEM_HZ / GPU_HZ))
}
