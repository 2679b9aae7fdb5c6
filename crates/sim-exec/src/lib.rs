//! Executes the compiled instructions of AMD GPU kernels on the host's cores.
//!
//! The driver implements [`Device`], makes one [`Executor`] for it, turns each AQL dispatch packet
//! into a [`Dispatch`], and calls [`Dispatch::run_slice`] until that ends.
//!
//! Code is decoded a block at a time, when a wave first reaches it, and each instruction is lowered
//! to a few *steps*: closures with their operands bound (`code`, `step`). The meaning of the
//! instructions is in `scalar`, `vector` and `memory`; `schedule` decides which wave runs where.
//! A step runs for several waves of a work-group in a row, and a *short cut* before it may do its
//! work more quickly (`host`). Observers have steps of their own, which no short cut passes over.
//! Every access completes at once, so waits and cache controls lower to nothing or to a fence.

mod check;
mod code;
mod count;
mod device;
mod fault;
mod host;
mod launch;
mod memory;
mod observe;
mod scalar;
mod schedule;
mod step;
mod vector;
mod wave;

pub use check::{Allocation, Allocations, Bug, Checker, Finding, KernelTraits, Note};
pub use count::Tally;
pub use device::{Buffer, Device};
pub use fault::{Cause, Fault, Site};
pub use host::Simd;
pub use launch::Launch;
pub use memory::{LDS_APERTURE, SCRATCH_APERTURE};
pub use observe::{Access, AccessKind, GroupObserver, Moment, Observer, Place, WorkGroup};
pub use schedule::{Dispatch, Executor, Progress};
pub use step::runs;
