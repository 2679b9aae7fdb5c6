//! Which instructions each wave ran, and beside whom. It holds no time, so that a model sees none.

use std::sync::Arc;

/// The waves of one dispatch.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Schedule {
    /// In the order of their places.
    pub waves: Vec<Wave>,
}

/// One wave.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Wave {
    /// Where it ran.
    pub place: Place,
    /// How many waves held that slot before it.
    pub turn: u32,
    /// The most waves that its SIMD held at once, itself included. `None` without a trace.
    pub waves_on_simd: Option<u32>,
    /// The same for its compute unit, whose LDS and memory path they share, if all of it was traced.
    pub waves_on_unit: Option<u32>,
    /// The positions in the listing that it ran, in order. Waves that ran alike share one.
    pub path: Arc<[u32]>,
}

/// A wave's place on the chip.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The shader engine.
    pub engine: u32,
    /// The compute unit in it.
    pub unit: u32,
    /// The SIMD in that.
    pub simd: u32,
    /// The slot in that.
    pub slot: u32,
}
