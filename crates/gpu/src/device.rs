//! Opens a GPU, and says what it is.

use std::fmt;
use std::path::Path;
use std::rc::Rc;

use crate::driver::{self, Driver, call};
use crate::{Result, Sensors};

/// The software through which a GPU is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// AMD's HIP, on a card or on the software GPU.
    Hip,
    /// NVIDIA's driver API.
    Cuda,
}

/// Whether NVIDIA's kernel driver is here, on Linux or under WSL. It loads no library.
pub fn nvidia_card_present() -> bool {
    ["/dev/nvidiactl", "/usr/lib/wsl/lib/nvidia-smi"].iter().any(|path| Path::new(path).exists())
}

/// Whether this process was started on the software GPU. It does not start HIP.
pub fn on_software_gpu() -> bool {
    std::env::var_os(rocspec_devices::SIM_ARCH_VARIABLE).is_some()
}

/// What does not change about a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    /// How it is reached.
    pub platform: Platform,
    /// The product's name.
    pub name: String,
    /// The architecture without its features: `gfx942`, `sm_90`.
    pub arch: String,
    /// Compute units (pairs of them on RDNA), or multiprocessors.
    pub compute_units: u32,
    /// Lanes in a wave or warp.
    pub wave_size: u32,
    /// The size of device memory.
    pub memory_bytes: usize,
    /// The size of the L2 cache, as the platform reports it.
    pub l2_bytes: usize,
    /// The top clock of the cores.
    pub clock_mhz: u32,
    /// The top clock of the memory.
    pub memory_clock_mhz: u32,
    /// The width of the memory bus.
    pub memory_bus_bits: u32,
    /// Each piece of software with its version, such as `("HIP", "6.3.42134")`.
    pub versions: Vec<(&'static str, String)>,
    /// Whether this is the software GPU, whose times mean nothing.
    pub simulated: bool,
}

/// How fast a device runs at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clocks {
    /// The clock of the cores.
    pub core_mhz: u32,
    /// The clock of the memory.
    pub memory_mhz: u32,
    /// What holds the clocks down, such as `power cap`. Being idle does not count.
    pub throttled_by: Vec<&'static str>,
}

/// A GPU. Clones are cheap, and share it.
#[derive(Clone)]
pub struct Device {
    pub(crate) driver: Rc<Driver>,
}

impl Device {
    /// Opens this thread's current HIP device, or the first visible CUDA device.
    pub fn open(platform: Platform) -> Result<Self> {
        let driver = match platform {
            Platform::Hip => driver::hip::open()?,
            Platform::Cuda => driver::cuda::open()?,
        };
        Ok(Self { driver: Rc::new(driver) })
    }

    /// What the device is.
    pub fn info(&self) -> &DeviceInfo {
        &self.driver.info
    }

    /// The clocks now, where the platform tells them: on CUDA with NVML, and not on HIP.
    pub fn clocks(&self) -> Option<Clocks> {
        self.driver.vendor.clocks()
    }

    /// The card's sensors, if NVML or amdgpu offers them. The software GPU has none.
    pub fn sensors(&self) -> Option<Sensors> {
        if self.info().simulated { None } else { self.driver.vendor.sensors() }
    }

    /// Waits for the work of every stream.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the call takes nothing.
        unsafe { call!(self, synchronize()) }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ({})", self.info().name, self.info().arch)
    }
}
