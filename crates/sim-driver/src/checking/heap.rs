//! Red zones around the program's allocations, and a quarantine for those that it frees.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use rocspec_hooks::lock;
use rocspec_sim_exec::{Allocation, Allocations};

/// On each side. Whole pages keep the alignment, and cost no host memory until they are touched.
const RED_ZONE: u64 = 64 << 10;
/// An allocation of this size is aligned to it, which device-side `malloc` relies on.
const HUGE_PAGE: u64 = 2 << 20;
const PAGE: u64 = 4096;
/// How much freed memory is held back, besides the allocation that was freed last.
const QUARANTINE_BYTES: u64 = 256 << 20;

/// Stands between the program and the runtime, whose blocks are allocations with their red zones.
#[derive(Default)]
pub struct Heap {
    allocations: Arc<Allocations>,
    quarantine: Mutex<Quarantine>,
    /// The program's own memory that it has had mapped, with its address on the host.
    registered: Mutex<Vec<(u64, Allocation)>>,
}

#[derive(Default)]
struct Quarantine {
    /// The oldest first.
    held: VecDeque<Allocation>,
    bytes: u64,
}

fn block_bytes(allocation: &Allocation) -> u64 {
    allocation.reserved.end - allocation.reserved.start
}

impl Heap {
    pub fn allocations(&self) -> Arc<Allocations> {
        Arc::clone(&self.allocations)
    }

    /// The address of `bytes` new bytes. Where memory runs short, the quarantine goes first and then
    /// the red zones, so that what fits without checking still fits.
    pub fn allocate<E>(
        &self,
        bytes: u64,
        mut take_block: impl FnMut(u64) -> Result<u64, E>,
        free_block: impl Fn(u64),
    ) -> Result<u64, E> {
        let mut with_zones = |zone: u64| {
            let total = bytes.saturating_add(2 * zone);
            let block = take_block(total)?;
            let (bytes, reserved) = (block + zone..block + zone + bytes, block..block + total);
            self.allocations.insert(Allocation { bytes, reserved, is_freed: false });
            Ok(block + zone)
        };
        let zone = match bytes {
            0 => 0,
            1..HUGE_PAGE => RED_ZONE,
            _ => HUGE_PAGE,
        };
        with_zones(zone).or_else(|_: E| {
            self.empty_quarantine(free_block);
            with_zones(zone).or_else(|_| with_zones(0))
        })
    }

    /// The runtime's block for the allocation that starts at `address`.
    pub fn block_of(&self, address: u64) -> Option<u64> {
        Some(self.live(address)?.reserved.start)
    }

    fn live(&self, address: u64) -> Option<Allocation> {
        self.allocations.around(address).filter(|it| it.bytes.start == address && !it.is_freed)
    }

    /// False if no allocation starts at `address`.
    pub fn free(&self, address: u64, free_block: impl Fn(u64)) -> bool {
        let Some(live) = self.live(address) else { return false };
        let freed = Allocation { is_freed: true, ..live };
        self.allocations.insert(freed.clone());
        self.shrink_to(QUARANTINE_BYTES, free_block);
        let mut quarantine = lock(&self.quarantine);
        quarantine.bytes += block_bytes(&freed);
        quarantine.held.push_back(freed);
        true
    }

    /// The memory at `host` is now at `bytes` for the GPU. The rest of its pages are its red zones.
    pub fn register(&self, host: u64, bytes: Range<u64>) {
        let reserved = bytes.start / PAGE * PAGE..bytes.end.next_multiple_of(PAGE);
        // It may lie in an allocation, or share pages that are mapped at the host's own addresses.
        if bytes.start != host && self.allocations.around(bytes.start).is_none() {
            let allocation = Allocation { bytes, reserved, is_freed: false };
            self.allocations.insert(allocation.clone());
            lock(&self.registered).push((host, allocation));
        }
    }

    /// `address` is the host's or the GPU's.
    pub fn unregister(&self, address: u64) {
        let is_meant =
            |(host, it): &mut (u64, Allocation)| [*host, it.bytes.start].contains(&address);
        for (_, allocation) in lock(&self.registered).extract_if(.., is_meant) {
            self.allocations.remove(&allocation);
        }
    }

    pub fn empty_quarantine(&self, free_block: impl Fn(u64)) {
        self.shrink_to(0, free_block);
    }

    /// For a runtime that has shut down, and so freed every block.
    pub fn forget(&self) {
        self.empty_quarantine(|_| {});
        lock(&self.registered).clear();
        self.allocations.clear();
    }

    fn shrink_to(&self, limit: u64, free_block: impl Fn(u64)) {
        let oldest = || {
            let mut quarantine = lock(&self.quarantine);
            let oldest = (quarantine.bytes > limit).then(|| quarantine.held.pop_front())??;
            quarantine.bytes -= block_bytes(&oldest);
            Some(oldest)
        };
        for allocation in std::iter::from_fn(oldest) {
            self.allocations.remove(&allocation);
            free_block(allocation.reserved.start);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn freed_blocks_are_held_until_there_are_too_many() {
        let (heap, freed) = (Heap::default(), RefCell::new(Vec::new()));
        let free = |block| freed.borrow_mut().push(block);
        let blocks = [1 << 32, 2 << 32, 3 << 32];
        let [first, second, third] = blocks.map(|block| {
            heap.allocate(QUARANTINE_BYTES / 2, |_| Ok::<_, ()>(block), free).unwrap()
        });
        assert_eq!(heap.block_of(first), Some(blocks[0]));
        assert!(heap.free(first, free) && heap.free(second, free) && !heap.free(first, free));
        assert!(heap.allocations.around(first).unwrap().is_freed);
        assert!(heap.free(third, free));
        assert_eq!(*freed.borrow(), blocks[..1]);
        assert_eq!(heap.allocations.around(first), None);
    }

    #[test]
    fn what_fits_without_checking_still_fits() {
        let (heap, room) = (Heap::default(), RefCell::new(1 << 20));
        let take = |bytes| {
            let left = u64::checked_sub(*room.borrow(), bytes).ok_or("out of memory")?;
            room.replace(left);
            Ok(1 << 32)
        };
        let free = |_| _ = room.replace(1 << 20);
        assert!(heap.free(heap.allocate(100, take, free).unwrap(), free));
        assert_eq!(heap.allocate(1 << 20, take, free), Ok(1 << 32));
        assert_eq!(heap.allocate(1, take, free), Err("out of memory"));
    }
}
