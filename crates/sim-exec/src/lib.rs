//! Executes the compiled instructions of AMD GPU kernels on the host's cores.
//!
//! The driver implements [`Device`], makes one [`Executor`] for it, turns each AQL dispatch packet
//! into a [`Dispatch`], and calls [`Dispatch::run_slice`] until that ends.

mod device;
mod fault;

use std::sync::Arc;

pub use device::{Buffer, Device};
pub use fault::{Cause, Fault, Site};

/// Where flat addresses reach the work-group's LDS. The aperture is 4 GiB long.
pub const LDS_APERTURE: u64 = 1 << 48;
/// Where flat addresses reach the work-item's scratch memory. The aperture is 4 GiB long.
pub const SCRATCH_APERTURE: u64 = 2 << 48;

/// A kernel dispatch packet and its place in its queue.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    /// The AQL packet.
    pub packet: [u8; 64],
    /// The packet's GPU address. Kernels read it, so it must stay there until the dispatch ends.
    pub packet_address: u64,
    /// The GPU address of the queue's `amd_queue_t`.
    pub queue_address: u64,
    /// The packet's index in its queue.
    pub dispatch_id: u64,
}

/// How a slice of a dispatch ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// There is more to do.
    Running,
    /// Every wave has ended.
    Finished,
    /// A wave faulted, and the dispatch is over.
    Fault(Box<Fault>),
}

/// The compute units of one device: its decoded code and its worker threads.
pub struct Executor {
    _device: Arc<dyn Device>,
}

impl Executor {
    /// An executor that spreads work-groups over `threads` threads, the caller's among them.
    /// The others start when a dispatch first needs them.
    pub fn new(arch: rocspec_isa::Arch, device: Arc<dyn Device>, threads: std::num::NonZeroUsize) -> Self {
        let _ = (arch, threads);
        Self { _device: device }
    }

    /// Forgets decoded instructions. Call it whenever code may have been loaded.
    pub fn invalidate_code(&self) {}

    /// Prepares a dispatch; nothing runs yet.
    pub fn dispatch(&self, _launch: &Launch) -> Result<Dispatch, Box<Fault>> {
        Ok(Dispatch {})
    }
}

/// A kernel in flight. Dropping it abandons the kernel.
pub struct Dispatch {}

impl Dispatch {
    /// Runs for a few milliseconds at most. No thread touches GPU memory once this has returned.
    pub fn run_slice(&mut self) -> Progress {
        Progress::Fault(Box::new(Cause::Unimplemented.into()))
    }
}
