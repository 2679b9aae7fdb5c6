//! What a wave and a SIMD remember between instructions.

use std::collections::VecDeque;

use super::fetch::Fetch;
use super::op::{Kind, Op};
use super::timing::SLOT;
use crate::prediction::Cause;

/// A time, and why it is not earlier.
pub(super) type Until = (u64, Cause);

pub(super) fn latest<const N: usize>(now: u64, limits: [Until; N]) -> Until {
    limits.into_iter().fold((now, Cause::Issue), |a, b| if b.0 > a.0 { b } else { a })
}

#[derive(Debug, Default)]
pub(super) struct Wave<'a> {
    /// What it has still to run.
    pub path: &'a [u32],
    /// When the latency of the first of those began.
    pub since: u64,
    /// What last held that one up.
    pub held_by: Option<Cause>,
    /// When it tries that one next.
    pub now: u64,
    /// Whether that one goes to memory.
    pub in_memory: bool,
    pub at_barrier: bool,
    pub fetch: Fetch,
    /// When the vector unit's results allow a scalar instruction, and one for the LDS or memory.
    pub scalar_ready: u64,
    pub memory_ready: u64,
    /// When each operation that a counter counts is done, oldest first.
    pub vm: VecDeque<Until>,
    pub lgkm: VecDeque<Until>,
}

/// When each part of a SIMD is free.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Simd {
    pub scalar: u64,
    pub vector: u64,
    pub matrix: u64,
    /// When the last matrix instruction allows a plain vector one, an exclusive one, and the LDS.
    pub beside_matrix: u64,
    pub after_matrix: u64,
    pub lds_beside_matrix: u64,
}

impl Simd {
    /// When it can take `op`.
    pub fn free(&self, op: Op, now: u64) -> Until {
        let vector = (self.vector, Cause::OtherWaves);
        let matrix = |time| (time, Cause::MatrixPipeline);
        match op.kind {
            Kind::Scalar | Kind::ScalarMemory { .. } => {
                latest(now, [(self.scalar, Cause::OtherWaves)])
            }
            Kind::Vector { exclusive: true, .. } => {
                latest(now, [matrix(self.after_matrix), vector])
            }
            Kind::Vector { .. } => latest(now, [matrix(self.beside_matrix), vector]),
            Kind::Matrix { .. } => {
                latest(now, [matrix(self.matrix.saturating_sub(op.issue - SLOT)), vector])
            }
            Kind::Lds { .. } => latest(now, [matrix(self.lds_beside_matrix)]),
            _ => latest(now, []),
        }
    }
}

/// When no more than `left` of a counter's operations are under way.
pub(super) fn drain(counter: &mut VecDeque<Until>, left: Option<u32>) -> Until {
    let count = left.map_or(0, |left| counter.len().saturating_sub(left as usize));
    counter.drain(..count).max().unwrap_or((0, Cause::Issue))
}
