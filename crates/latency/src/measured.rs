//! What a thread trace says of one instruction.

/// The cycles of one instruction, over all its executions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Measured {
    /// How often it ran.
    pub hits: u64,
    /// The lower median of its latencies. A stats file has only sums.
    pub median: Option<u64>,
    /// The sum of its latencies: stall and issue.
    pub latency: u64,
    /// The sum of the cycles in which it could not issue.
    pub stall: u64,
    /// The sum of the cycles before its first attempt, which lie outside the latency.
    pub idle: u64,
}

impl Measured {
    /// The mean latency, if it ran.
    pub fn mean(&self) -> Option<f64> {
        (self.hits > 0).then(|| self.latency as f64 / self.hits as f64)
    }
}
