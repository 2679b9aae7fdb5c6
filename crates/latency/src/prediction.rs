//! What a model says of one instruction, and what a user can tell it.

use std::collections::BTreeMap;

/// The median latency that an instruction should have, in cycles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Prediction {
    /// The likeliest value.
    pub best: u64,
    /// The least that would be no surprise.
    pub min: u64,
    /// The most that would be no surprise.
    pub max: u64,
    /// What decides `best`.
    pub cause: Cause,
    /// What could take it to `max`, or beyond.
    pub risk: Cause,
}

/// Why an instruction takes its cycles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    /// Its own issue.
    Issue,
    /// An operand that is not ready.
    Dependency,
    /// An earlier matrix instruction.
    MatrixPipeline,
    /// A full queue to the LDS.
    LdsQueue,
    /// Lanes that need the same LDS bank.
    BankConflict,
    /// Waiting for the LDS.
    LdsWait,
    /// A full queue to memory.
    MemoryQueue,
    /// Waiting for memory.
    MemoryWait,
    /// Waiting for the rest of the work-group.
    Barrier,
    /// Other waves on the SIMD.
    OtherWaves,
}

/// What no trace holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hints {
    /// How many accesses apart neighbouring lanes are in the LDS.
    pub lds_stride: Option<u32>,
    /// By position: each lane's LDS byte address, `None` where it is inactive. Outranks the stride.
    pub lds_addresses: BTreeMap<u32, Vec<Option<u32>>>,
}
