//! Turns the medians of several scenarios into a best value and a range.

use super::op::{Kind, Op};
use super::timing::{SLOT, Timing};
use super::unit::Sample;
use crate::prediction::{Cause, Prediction};

/// For so many instructions after memory or a barrier, the waves of a SIMD often collide.
const SETTLING: usize = 2;

/// What an instruction comes after, and who else is there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Setting<'a> {
    /// The instructions before it in the listing.
    pub before: &'a [Op],
    pub waves_on_simd: u32,
    pub alone: bool,
}

/// The range holds every scenario's median, and a margin for what none of them simulates.
pub(super) fn predict(
    op: Op,
    best: Sample,
    others: impl Iterator<Item = Sample>,
    setting: Setting,
    timing: &Timing,
) -> Prediction {
    let (mut min, mut worst) = (best.cycles, best);
    for other in others {
        min = min.min(other.cycles);
        worst = if other.cycles > worst.cycles { other } else { worst };
    }
    let near = |count, wanted: fn(Kind) -> bool| {
        setting.before.iter().rev().take(count).any(|op| wanted(op.kind))
    };
    let after_matrix = near(1, |kind| matches!(kind, Kind::Matrix { .. }));
    let after_memory = near(SETTLING, |kind| {
        matches!(kind, Kind::Memory { .. } | Kind::Barrier | Kind::Wait { vm: Some(_), .. })
    });
    let after_lds = near(1, |kind| matches!(kind, Kind::Lds { .. } | Kind::Barrier));
    let crowded = setting.waves_on_simd > 1;
    let narrow = op.issue + 4 * SLOT;
    let (least, most, risk) = match op.kind {
        Kind::Memory { .. } => (op.issue, timing.memory_latency, Cause::MemoryQueue),
        Kind::Wait { vm: Some(_), .. } if worst.cycles > op.issue => {
            (op.issue, timing.memory_worst_latency, Cause::MemoryWait)
        }
        Kind::Wait { .. } if worst.cycles > op.issue => {
            (min.saturating_sub(2 * SLOT), worst.cycles + 2 * SLOT, worst.cause)
        }
        Kind::Barrier if !setting.alone => (op.issue, timing.memory_worst_latency, Cause::Barrier),
        Kind::End => (op.issue, timing.memory_worst_latency, Cause::MemoryWait),
        Kind::Lds { sent: 1.., .. } if worst.cycles > op.issue => {
            (op.issue, worst.cycles + 2 * op.issue, Cause::LdsQueue)
        }
        Kind::Lds { .. } if worst.cycles > op.issue || (crowded && after_lds) => {
            (op.issue, narrow, Cause::LdsQueue)
        }
        Kind::Matrix { .. } => {
            (min.saturating_sub(SLOT), worst.cycles + 2 * SLOT, Cause::MatrixPipeline)
        }
        Kind::Vector { .. } if after_matrix || best.cause == Cause::MatrixPipeline => {
            (op.issue, narrow.max(best.cycles + SLOT), Cause::MatrixPipeline)
        }
        Kind::Vector { .. } if crowded && (after_memory || op.issue > SLOT) => {
            (op.issue, narrow, Cause::OtherWaves)
        }
        _ => (min, best.cycles, if crowded { Cause::OtherWaves } else { Cause::Issue }),
    };
    Prediction {
        best: best.cycles,
        min: min.min(least.max(op.issue)),
        max: worst.cycles.max(most),
        cause: best.cause,
        risk: if worst.cycles > most { worst.cause } else { risk },
    }
}
