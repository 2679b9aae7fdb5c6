//! Guesses at what no listing says: how fast memory is, where lanes point, how waves meet.

use super::cast::{Cast, SIMDS};
use super::timing::Timing;
use crate::model::lds::Service;

#[derive(Debug, Clone, Copy)]
pub(super) struct Scenario {
    /// How many of the cast's waves run.
    pub waves: usize,
    pub memory_latency: u64,
    /// How many times longer than for neighbouring addresses the addresser takes.
    pub scatter: u64,
    /// The first load from a line of the scalar cache.
    pub scalar_miss: u64,
    /// How many lanes need the same bank, where their addresses are unknown.
    pub conflict: u64,
}

impl Scenario {
    pub fn typical(cast: &Cast, timing: &Timing) -> Self {
        let (memory_latency, scatter, scalar_miss) = match cast.streaming {
            true => (timing.memory_busy_latency, timing.memory_busy_scatter, 0),
            false => (timing.memory_latency, 1, timing.scalar_miss),
        };
        Self { waves: cast.paths.len(), memory_latency, scatter, scalar_miss, conflict: 1 }
    }

    /// The typical one, but for a work-group that meets no other.
    pub fn apart(cast: &Cast, timing: &Timing) -> Self {
        Self { waves: cast.paths.len().min(SIMDS), ..Self::typical(cast, timing) }
    }

    /// One wave, whose every access hits.
    pub fn fastest(timing: &Timing) -> Self {
        let memory_latency = timing.memory_hit;
        Self { waves: 1, memory_latency, scatter: 1, scalar_miss: 0, conflict: 1 }
    }

    pub fn slowest(cast: &Cast, timing: &Timing) -> Self {
        Self {
            waves: cast.paths.len(),
            memory_latency: timing.memory_worst_latency,
            scatter: timing.memory_worst_scatter,
            scalar_miss: timing.memory_worst_latency,
            conflict: timing.lds_worst_conflict,
        }
    }

    /// Where the hints give addresses, `most` is `cycles`, and this changes nothing.
    pub fn load_banks(&self, service: Service) -> Service {
        let loaded = u32::try_from(u64::from(service.least) * self.conflict);
        let cycles = loaded.unwrap_or(u32::MAX).min(service.most).max(service.cycles);
        Service { cycles, ..service }
    }
}
