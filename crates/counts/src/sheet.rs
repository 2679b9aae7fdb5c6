//! How the preloaded tool asks the software GPU to count one dispatch.
//!
//! The two are separate libraries of one process. The tool puts a sheet's [ticket](Sheet::ticket)
//! into the dispatch packet, in the word that HSA reserves, and the driver fills the sheet in before
//! it completes the packet. A packet without a ticket is not counted.

use std::cell::UnsafeCell;
use std::collections::BTreeMap;

use crate::Counts;

/// In the top bits, which no address uses. HIP may keep a small number in the same word.
const TAG: u64 = 0xc0a7 << 48;
const ADDRESS: u64 = (1 << 48) - 1;

/// The addresses of a typical execution of one LDS instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C)]
pub struct LdsPattern {
    /// The bytes from the kernel's first instruction to this one, wrapping around.
    pub distance: u64,
    /// The active lanes.
    pub mask: u64,
    /// Each active lane's address, without the instruction's own offsets.
    pub addresses: [u32; 64],
}

/// One kernel's patterns as read back: by their distance, the address of each lane that is active.
pub type KernelLdsAddresses = BTreeMap<u64, Vec<Option<u32>>>;

/// Where the counts of one dispatch go.
#[derive(Default)]
#[repr(C)]
pub struct Sheet {
    counts: UnsafeCell<Counts>,
    kernel: u64,
    take_pattern: Option<extern "C" fn(u64, &LdsPattern)>,
}

impl Sheet {
    /// A sheet that also asks for LDS patterns. `take` gets `kernel` and each, on the driver's thread.
    pub fn with_patterns(kernel: u64, take: extern "C" fn(u64, &LdsPattern)) -> Self {
        Self { kernel, take_pattern: Some(take), ..Self::default() }
    }

    /// The word for the packet. The sheet must not move, nor be read, until the packet is complete.
    pub fn ticket(&self) -> u64 {
        TAG | std::ptr::from_ref(self).expose_provenance() as u64
    }

    /// The sheet that a packet's reserved word names, if it is a ticket.
    ///
    /// # Safety
    /// The word is from a packet that stays incomplete while the result is in use.
    pub unsafe fn of_ticket<'a>(word: u64) -> Option<&'a Self> {
        if word & !ADDRESS != TAG {
            return None;
        }
        let sheet = std::ptr::with_exposed_provenance::<Self>((word & ADDRESS) as usize);
        // SAFETY: whoever wrote the ticket keeps its sheet until the packet is complete.
        unsafe { sheet.as_ref() }
    }

    /// Whether it asks for LDS patterns.
    pub fn wants_patterns(&self) -> bool {
        self.take_pattern.is_some()
    }

    /// Delivers what was counted.
    pub fn fill(&self, counts: &Counts, patterns: &[LdsPattern]) {
        // SAFETY: the driver alone uses the sheet until it completes the packet.
        unsafe { self.counts.get().write(*counts) };
        if let Some(take) = self.take_pattern {
            patterns.iter().for_each(|pattern| take(self.kernel, pattern));
        }
    }

    /// What was delivered.
    pub fn counts(&self) -> Counts {
        // SAFETY: the packet is complete, so the driver has let go of the sheet.
        unsafe { self.counts.get().read() }
    }
}
