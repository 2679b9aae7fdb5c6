//! Allocations, and the count of each GPU's memory. The runtime picks every GPU address.

mod backing;
mod space;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use rocspec_hooks::lock;

pub use backing::{Backing, Extent};
pub use space::{AddressSpace, BadAccess, Pinned};

pub const PAGE: u64 = 4096;
/// The GPU addresses that the runtime may use.
pub const ADDRESSES: std::ops::Range<u64> = 0x1_0000..1 << 47;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum MemoryError {
    #[error("out of memory")]
    Exhausted,
    #[error("{len:#x} bytes at {address:#x} are not whole pages of the GPU's address range")]
    BadRange { address: u64, len: u64 },
    #[error("{0:#x} does not start mapped pages of the program")]
    BadHostMemory(u64),
    #[error("no allocation has the handle {0:#x}")]
    UnknownHandle(u64),
    #[error("the allocation at {address:#x} overlaps the one mapped at {other:#x}")]
    Overlap { address: u64, other: u64 },
}

/// Where the bytes of an allocation come from.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    /// The memory of the GPU at this index, which can run out.
    Vram(usize),
    /// Host memory that the driver supplies.
    System,
    /// The program's own memory at this address, which need not be its GPU address.
    User(u64),
}

enum Storage {
    Owned(Extent),
    User(usize),
}

struct Allocation {
    address: u64,
    len: u64,
    source: Source,
    storage: Storage,
}

impl Allocation {
    fn end(&self) -> u64 {
        self.address + self.len
    }

    fn host(&self) -> *mut u8 {
        match &self.storage {
            Storage::Owned(extent) => extent.host() as *mut u8,
            Storage::User(address) => *address as *mut u8,
        }
    }
}

/// A new allocation.
#[derive(Debug, PartialEq, Eq)]
pub struct Allocated {
    pub handle: u64,
    /// Where the runtime maps the device file to reach it; none for the program's own memory.
    pub file_offset: Option<u64>,
}

struct Ledger {
    allocations: BTreeMap<u64, Arc<Allocation>>,
    last_handle: u64,
    free_vram: Vec<u64>,
}

/// The memory of one process, over all of its GPUs.
pub struct Memory {
    backing: Arc<Backing>,
    ledger: Mutex<Ledger>,
    spaces: Vec<Arc<AddressSpace>>,
}

impl Memory {
    pub fn new(gpus: usize, vram_bytes: u64) -> io::Result<Self> {
        let ledger = Ledger {
            allocations: BTreeMap::new(),
            last_handle: 0,
            free_vram: vec![vram_bytes; gpus],
        };
        let spaces = (0..gpus).map(|_| Arc::default()).collect();
        Ok(Self { backing: Backing::new()?, ledger: Mutex::new(ledger), spaces })
    }

    pub fn backing(&self) -> &Arc<Backing> {
        &self.backing
    }

    pub fn space(&self, gpu: usize) -> &Arc<AddressSpace> {
        &self.spaces[gpu]
    }

    pub fn free_vram(&self, gpu: usize) -> u64 {
        lock(&self.ledger).free_vram[gpu]
    }

    /// Sets memory aside for `address`. No GPU can reach it until it is mapped.
    ///
    /// # Safety
    /// The memory of a [`Source::User`] must stay valid for as long as a GPU may use it.
    pub unsafe fn allocate(
        &self,
        address: u64,
        len: u64,
        source: Source,
    ) -> Result<Allocated, MemoryError> {
        let fits = |len: &u64| {
            ADDRESSES.contains(&address)
                && address.is_multiple_of(PAGE)
                && (1..=ADDRESSES.end - address).contains(len)
        };
        let len = len
            .checked_next_multiple_of(PAGE)
            .filter(fits)
            .ok_or(MemoryError::BadRange { address, len })?;
        let mut ledger = lock(&self.ledger);
        if matches!(source, Source::Vram(gpu) if ledger.free_vram[gpu] < len) {
            return Err(MemoryError::Exhausted);
        }
        let (storage, file_offset) = match source {
            Source::User(host) if is_mapped(host, len) => (Storage::User(host as usize), None),
            Source::User(host) => return Err(MemoryError::BadHostMemory(host)),
            Source::Vram(_) | Source::System => {
                let extent = self.backing.take(len).map_err(|_| MemoryError::Exhausted)?;
                let offset = extent.offset();
                (Storage::Owned(extent), Some(offset))
            }
        };
        if let Source::Vram(gpu) = source {
            ledger.free_vram[gpu] -= len;
        }
        ledger.last_handle += 1;
        let handle = ledger.last_handle;
        ledger.allocations.insert(handle, Arc::new(Allocation { address, len, source, storage }));
        Ok(Allocated { handle, file_offset })
    }

    /// Frees an allocation, first unmapping it wherever it is still mapped.
    pub fn free(&self, handle: u64) -> Result<(), MemoryError> {
        let mut ledger = lock(&self.ledger);
        let allocation =
            ledger.allocations.remove(&handle).ok_or(MemoryError::UnknownHandle(handle))?;
        if let Source::Vram(gpu) = allocation.source {
            ledger.free_vram[gpu] += allocation.len;
        }
        drop(ledger);
        self.spaces.iter().for_each(|space| space.unmap(&allocation));
        Ok(())
    }

    pub fn map(&self, handle: u64, gpu: usize) -> Result<(), MemoryError> {
        self.spaces[gpu].map(&self.allocation(handle)?)
    }

    pub fn unmap(&self, handle: u64, gpu: usize) -> Result<(), MemoryError> {
        self.allocation(handle).map(|allocation| self.spaces[gpu].unmap(&allocation))
    }

    fn allocation(&self, handle: u64) -> Result<Arc<Allocation>, MemoryError> {
        lock(&self.ledger)
            .allocations
            .get(&handle)
            .cloned()
            .ok_or(MemoryError::UnknownHandle(handle))
    }
}

/// Whether `host` starts a page, and this process has `len` bytes mapped there.
fn is_mapped(host: u64, len: u64) -> bool {
    // SAFETY: an asynchronous `msync` only checks its range.
    unsafe { libc::msync(host as *mut _, len as usize, libc::MS_ASYNC) == 0 }
}
