//! A safe device API on HIP and on CUDA, both loaded at run time.
//!
//! A process on HIP is started by a `Launcher`, which puts ROCm on its search path and may attach the
//! software GPU. A [`Device`] and all that it makes belong to the thread that opened it. Only what
//! runs foreign code or takes a foreign handle is `unsafe`.
//!
//! ```standalone_crate
//! use rocspec_gpu::{Device, Grid, Memory, Platform};
//! use rocspec_launch::{Launcher, Target};
//!
//! // ROCm is chosen when a process starts, so this one starts itself again.
//! if std::env::args().len() == 1 {
//!     let launcher = Launcher::new(&Target::simulated("gfx942")?)?;
//!     assert!(launcher.command(std::env::current_exe()?).arg("again").status()?.success());
//!     return Ok(());
//! }
//!
//! let device = Device::open(Platform::Hip)?;
//! let source = r#"extern "C" __global__ void count(unsigned* to) { to[threadIdx.x] = threadIdx.x; }"#;
//! let count = device.compile(source)?.kernel("count")?;
//! let numbers = device.buffer(Memory::Device, 64 * 4)?;
//! // SAFETY: the kernel takes one pointer, and writes 64 words there.
//! unsafe { count.launch(&device.null_stream(), Grid::linear(1, 64), &[&numbers])? };
//! assert_eq!(numbers.read::<u32>()?[63], 63);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod device;
mod driver;
mod error;
mod kernel;
mod memory;
mod sensors;
mod stream;
mod transfer;

pub use device::{Clocks, Device, DeviceInfo, Platform, nvidia_card_present, on_software_gpu};
pub use driver::graph::{Graph, GraphRecorder};
pub use error::{Error, Result};
pub use kernel::{Argument, Grid, Kernel, Module};
pub use memory::{Buffer, Flags, Memory};
pub use sensors::{Reading, Sensors};
pub use stream::{Event, Stream};
pub use transfer::{Pattern, Rows};
