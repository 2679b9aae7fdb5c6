//! The sums that are kept while a dispatch runs.

use std::ops::{AddAssign, Index, IndexMut};

/// The size of a cache line, which is that of the L2 cache on every modelled chip.
pub const LINE_BYTES: u64 = 128;

/// One sum. [`COUNTERS`](crate::COUNTERS) says what each means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the table of counters describes them")]
pub enum Count {
    Waves,
    Instructions,
    Valu,
    Matrix,
    Salu,
    Smem,
    Lds,
    VmemReads,
    VmemWrites,
    Flat,
    Branches,
    Messages,
    ValuLanes,
    /// The lanes of those instructions, active or not.
    ValuSlots,
    Barriers,
    GlobalBytesRead,
    GlobalBytesWritten,
    GlobalAtomics,
    LinesRead,
    LinesWritten,
    ScalarBytesRead,
    LdsBytesRead,
    LdsBytesWritten,
    BankConflicts,
    ScratchBytesRead,
    ScratchBytesWritten,
}

/// A value of each [`Count`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Counts([u64; Count::ScratchBytesWritten as usize + 1]);

impl Index<Count> for Counts {
    type Output = u64;

    fn index(&self, count: Count) -> &u64 {
        &self.0[count as usize]
    }
}

impl IndexMut<Count> for Counts {
    fn index_mut(&mut self, count: Count) -> &mut u64 {
        &mut self.0[count as usize]
    }
}

impl AddAssign<&Counts> for Counts {
    fn add_assign(&mut self, other: &Counts) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, part)| *sum += part);
    }
}
