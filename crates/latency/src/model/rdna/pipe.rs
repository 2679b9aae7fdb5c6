//! An ALU with a queue before it. A wave issues ahead of the ALU until the queue is full.

use std::collections::VecDeque;

use crate::prediction::Cause;

#[derive(Default)]
pub(super) struct Pipe {
    /// When the latest instructions start, and what held each until then.
    starts: VecDeque<(u64, Cause)>,
    /// When the ALU can take another.
    pub free: u64,
    /// Whether a matrix instruction holds it until then.
    pub holds_matrix: bool,
}

impl Pipe {
    /// Queues an instruction whose operands are there at `ready`, and gives its start.
    pub fn push(&mut self, ready: u64, busy: u64, is_matrix: bool) -> u64 {
        let start = ready.max(self.free);
        let cause = match (self.holds_matrix || is_matrix, ready > self.free) {
            (true, _) => Cause::MatrixPipeline,
            (false, true) => Cause::Dependency,
            (false, false) => Cause::Issue,
        };
        self.starts.push_back((start, cause));
        (self.free, self.holds_matrix) = (start + busy, is_matrix);
        start
    }

    /// When a queue of `depth` has room again, if it has been full.
    pub fn room(&mut self, depth: u64) -> Option<(u64, Cause)> {
        (self.starts.len() as u64 >= depth).then(|| self.starts.pop_front()).flatten()
    }
}
