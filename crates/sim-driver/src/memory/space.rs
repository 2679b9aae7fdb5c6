//! One GPU's page table, and checked access to memory through it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, MutexGuard, PoisonError, RwLock};

use rocspec_sim_exec::Buffer;

use super::{Allocation, MemoryError};
use crate::fair_mutex::FairMutex;

/// An access that the GPU cannot make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadAccess {
    #[error("access to unmapped address {0:#x}")]
    Unmapped(u64),
    #[error("access to misaligned address {0:#x}")]
    Misaligned(u64),
}

/// What one GPU can reach.
#[derive(Default)]
pub struct AddressSpace {
    /// By first address.
    mapped: RwLock<BTreeMap<u64, Arc<Allocation>>>,
    pin: FairMutex<()>,
}

impl AddressSpace {
    /// Mapping an allocation again changes nothing.
    pub(super) fn map(&self, allocation: &Arc<Allocation>) -> Result<(), MemoryError> {
        let mut mapped = self.mapped.write().unwrap_or_else(PoisonError::into_inner);
        match mapped.range(..allocation.end()).next_back() {
            Some((_, other))
                if other.end() > allocation.address && !Arc::ptr_eq(other, allocation) =>
            {
                Err(MemoryError::Overlap { address: allocation.address, other: other.address })
            }
            _ => {
                mapped.insert(allocation.address, Arc::clone(allocation));
                Ok(())
            }
        }
    }

    /// Returns once the GPU can no longer be using `allocation`.
    pub(super) fn unmap(&self, allocation: &Arc<Allocation>) {
        let mut mapped = self.mapped.write().unwrap_or_else(PoisonError::into_inner);
        if mapped.get(&allocation.address).is_some_and(|found| Arc::ptr_eq(found, allocation)) {
            mapped.remove(&allocation.address);
        }
        drop(mapped);
        drop(self.pin());
    }

    /// The mapping that holds `address`. Its memory may be used only under a [`pin`](Self::pin)
    /// that was taken before this call.
    pub fn translate(&self, address: u64) -> Option<Buffer> {
        let mapped = self.mapped.read().unwrap_or_else(PoisonError::into_inner);
        let (_, found) = mapped.range(..=address).next_back()?;
        (address < found.end()).then(|| Buffer {
            base: found.address,
            len: found.len,
            host: found.host(),
        })
    }

    /// Keeps all memory that is mapped now alive. Unmapping waits for it, so hold it briefly.
    pub fn pin(&self) -> Pinned<'_> {
        Pinned { space: self, _pin: self.pin.lock() }
    }
}

/// Access to GPU memory, none of which can be freed meanwhile.
pub struct Pinned<'a> {
    space: &'a AddressSpace,
    _pin: MutexGuard<'a, ()>,
}

impl Pinned<'_> {
    /// Where `address` is in this process, and how many bytes follow it in the same mapping.
    fn locate(&self, address: u64) -> Result<(*mut u8, u64), BadAccess> {
        let buffer = self.space.translate(address).ok_or(BadAccess::Unmapped(address))?;
        let offset = address - buffer.base;
        Ok((buffer.host.wrapping_add(offset as usize), buffer.len - offset))
    }

    /// Mappings are whole pages, so an aligned word lies within one, and is aligned on the host too.
    fn locate_aligned<T>(&self, address: u64) -> Result<*mut T, BadAccess> {
        if !address.is_multiple_of(size_of::<T>() as u64) {
            return Err(BadAccess::Misaligned(address));
        }
        Ok(self.locate(address)?.0.cast())
    }

    pub fn u32_at(&self, address: u64) -> Result<&AtomicU32, BadAccess> {
        // SAFETY: the word is aligned and mapped, and stays so while `self` lives.
        self.locate_aligned(address).map(|word| unsafe { AtomicU32::from_ptr(word) })
    }

    pub fn u64_at(&self, address: u64) -> Result<&AtomicU64, BadAccess> {
        // SAFETY: the word is aligned and mapped, and stays so while `self` lives.
        self.locate_aligned(address).map(|word| unsafe { AtomicU64::from_ptr(word) })
    }

    /// Calls `visit` with each contiguous piece of a range: its offset, host address and length.
    fn pieces(
        &self,
        address: u64,
        len: u64,
        mut visit: impl FnMut(u64, *mut u8, usize) -> Result<(), BadAccess>,
    ) -> Result<(), BadAccess> {
        let mut done = 0;
        while done < len {
            let (host, room) = self.locate(address + done)?;
            let piece = room.min(len - done);
            visit(done, host, piece as usize)?;
            done += piece;
        }
        Ok(())
    }

    /// Checks that every byte of a range is mapped.
    pub fn check(&self, address: u64, len: u64) -> Result<(), BadAccess> {
        self.pieces(address, len, |_, _, _| Ok(()))
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<(), BadAccess> {
        self.pieces(address, bytes.len() as u64, |offset, host, len| {
            // SAFETY: the piece is mapped, and `bytes` has room for it at its offset.
            unsafe { host.copy_to(bytes.as_mut_ptr().add(offset as usize), len) };
            Ok(())
        })
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<(), BadAccess> {
        self.pieces(address, bytes.len() as u64, |offset, host, len| {
            // SAFETY: the piece is mapped, and `bytes` holds as much at its offset.
            unsafe { host.copy_from(bytes.as_ptr().add(offset as usize), len) };
            Ok(())
        })
    }

    pub fn copy(&self, from: u64, to: u64, len: u64) -> Result<(), BadAccess> {
        self.pieces(from, len, |offset, source, len| {
            self.pieces(to + offset, len as u64, |offset, destination, len| {
                // SAFETY: both pieces are mapped, and the second is no longer than the rest of the first.
                unsafe { destination.copy_from(source.add(offset as usize), len) };
                Ok(())
            })
        })
    }

    /// The first address of the mapping that holds `address`, and its length.
    pub fn mapping(&self, address: u64) -> Option<(u64, u64)> {
        self.space.translate(address).map(|buffer| (buffer.base, buffer.len))
    }
}
