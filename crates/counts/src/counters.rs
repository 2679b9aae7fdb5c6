//! The counters that users can name. `docs/counters.md` shows this table.

use self::Formula::{Of, PerWave, Percent, Sum};
use crate::Count::{self, *};
use crate::Counts;

/// A counter of the software GPU.
#[derive(Debug, PartialEq, Eq)]
pub struct Counter {
    /// AMD's name for it, or else one that begins with [`Counter::OWN_PREFIX`].
    pub name: &'static str,
    /// What it counts.
    pub meaning: &'static str,
    formula: Formula,
}

#[derive(Debug, PartialEq, Eq)]
enum Formula {
    Of(Count),
    Sum(Count, Count),
    PerWave(Count),
    Percent(Count, Count),
}

impl Counter {
    /// How the names begin that no card knows.
    pub const OWN_PREFIX: &str = "SIM_";

    /// The counter with exactly this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        COUNTERS.iter().find(|counter| counter.name == name)
    }

    /// Its value for a dispatch. A share of nothing is 0.
    pub fn value(&self, counts: &Counts) -> f64 {
        let ratio = |part: u64, whole| part as f64 / counts[whole].max(1) as f64;
        match self.formula {
            Of(count) => counts[count] as f64,
            Sum(first, second) => (counts[first] + counts[second]) as f64,
            PerWave(count) => ratio(counts[count], Waves),
            Percent(part, whole) => ratio(100 * counts[part], whole),
        }
    }
}

const fn counter(name: &'static str, formula: Formula, meaning: &'static str) -> Counter {
    Counter { name, meaning, formula }
}

/// Every counter: AMD's, and then our own.
#[rustfmt::skip]
pub const COUNTERS: &[Counter] = &[
    counter("SQ_WAVES", Of(Waves), "waves"),
    counter("SQ_INSTS", Of(Instructions), "instructions of any kind, with waits and barriers"),
    counter("SQ_INSTS_VALU", Of(Valu), "vector arithmetic instructions, with matrix ones; a dual one is one"),
    counter("SQ_INSTS_MFMA", Of(Matrix), "matrix instructions: MFMA, and on RDNA WMMA"),
    counter("SQ_INSTS_SALU", Of(Salu), "scalar arithmetic instructions"),
    counter("SQ_INSTS_SMEM", Of(Smem), "scalar memory instructions"),
    counter("SQ_INSTS_LDS", Of(Lds), "LDS instructions; on gfx90a also flat ones that reach the LDS"),
    counter("SQ_INSTS_VMEM", Sum(VmemReads, VmemWrites), "flat, global, scratch and buffer accesses"),
    counter("SQ_INSTS_VMEM_RD", Of(VmemReads), "those that load, or are atomics that return a value"),
    counter("SQ_INSTS_VMEM_WR", Of(VmemWrites), "those that store, or are atomics that return none"),
    counter("SQ_INSTS_FLAT", Of(Flat), "flat, global and scratch accesses"),
    counter("SQ_INSTS_BRANCH", Of(Branches), "branches, taken or not, calls and returns"),
    counter("SQ_INSTS_SENDMSG", Of(Messages), "messages, of which the end of a wave is one"),
    counter("SQ_WAVES_sum", Of(Waves), "waves"),
    counter("Wavefronts", Of(Waves), "waves"),
    counter("VALUInsts", PerWave(Valu), "vector arithmetic instructions of the average wave"),
    counter("SALUInsts", PerWave(Salu), "scalar arithmetic instructions of the average wave"),
    counter("SFetchInsts", PerWave(Smem), "scalar memory instructions of the average wave"),
    counter("SIM_GLOBAL_BYTES_READ", Of(GlobalBytesRead), "bytes that lanes read from global memory"),
    counter("SIM_GLOBAL_BYTES_WRITTEN", Of(GlobalBytesWritten), "bytes that lanes wrote there"),
    counter("SIM_GLOBAL_ATOMICS", Of(GlobalAtomics), "atomic operations of lanes there"),
    counter("SIM_CACHE_LINES_READ", Of(LinesRead), "lines of 128 bytes that each of those reads touched"),
    counter("SIM_CACHE_LINES_WRITTEN", Of(LinesWritten), "lines of 128 bytes that each of those writes touched"),
    counter("SIM_SCALAR_BYTES_READ", Of(ScalarBytesRead), "bytes of scalar loads, such as those of a kernel's arguments"),
    counter("SIM_LDS_BYTES_READ", Of(LdsBytesRead), "bytes that lanes read from the LDS"),
    counter("SIM_LDS_BYTES_WRITTEN", Of(LdsBytesWritten), "bytes that lanes wrote there"),
    counter("SIM_LDS_BANK_CONFLICTS", Of(BankConflicts), "extra turns that the LDS took because lanes needed one bank"),
    counter("SIM_SCRATCH_BYTES_READ", Of(ScratchBytesRead), "bytes that lanes read from scratch memory: the stack and spills"),
    counter("SIM_SCRATCH_BYTES_WRITTEN", Of(ScratchBytesWritten), "bytes that lanes wrote there"),
    counter("SIM_ACTIVE_LANES", Of(ValuLanes), "active lanes of vector arithmetic instructions"),
    counter("SIM_ACTIVE_LANES_PERCENT", Percent(ValuLanes, ValuSlots), "their share of all lanes of those instructions"),
    counter("SIM_BARRIERS", Of(Barriers), "barriers that work-groups passed"),
];
