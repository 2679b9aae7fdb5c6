//! What follows from cutting a product into tiles: idle lanes, and operands that are read again.

use serde::Serialize;

use crate::device::Device;
use crate::problem::{Gemm, Types};
use crate::solution::Tiling;

/// Lanes in a compute unit of every Instinct card: four SIMD units, with waves of 64.
const INSTINCT_LANES: f64 = 256.0;

/// How well the work fills the device. Each share is 1 when nothing idles.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Granularity {
    /// The share of the tiles' rows that lie within D.
    pub tile0: f64,
    /// The share of the tiles' columns that lie within D.
    pub tile1: f64,
    /// Tiles, with each part of a split sum counted.
    pub tiles: f64,
    /// Tiles for each compute unit, if their number is known.
    pub tiles_per_cu: Option<f64>,
    /// The share of the compute units that are busy, over all rounds of tiles.
    pub cu: Option<f64>,
    /// The share of a compute unit's SIMD units that get a wave, if the work-group is known.
    pub wave: Option<f64>,
    /// The product of the four shares, if all are known.
    pub total: Option<f64>,
}

impl Granularity {
    /// Nothing for an empty product or tile.
    pub fn of(
        gemm: &Gemm,
        tiling: &Tiling,
        compute_units: Option<u32>,
        device: Option<&Device>,
    ) -> Option<Self> {
        let [rows, columns] = tiling.macro_tile.map(f64::from);
        let (down, across) = (gemm.m as f64 / rows, gemm.n as f64 / columns);
        let local_split = tiling.workgroup.map_or(1.0, |[_, _, z]| f64::from(z));
        let tiles = gemm.batch as f64 * down.ceil() * across.ceil() * split(tiling) * local_split;
        let tiles = super::usable(tiles)?;
        let tiles_per_cu = compute_units.filter(|&it| it > 0).map(|it| tiles / f64::from(it));
        let lanes = device
            .map_or(INSTINCT_LANES, |it| f64::from(it.wave_size) * f64::from(it.simds_per_cu));
        let wave = tiles_per_cu.zip(tiling.workgroup).map(|(tiles, group)| {
            let work_items: f64 = group.map(f64::from).iter().product();
            ((tiles + 1.0).floor() * work_items / lanes).min(1.0)
        });
        let filled = |count: f64| count / count.ceil();
        let (tile0, tile1, cu) = (filled(down), filled(across), tiles_per_cu.map(filled));
        let total = cu.zip(wave).map(|(cu, wave)| tile0 * tile1 * cu * wave);
        Some(Self { tile0, tile1, tiles, tiles_per_cu, cu, wave, total })
    }

    /// The product of the shares that are known.
    pub fn known(&self) -> f64 {
        self.tile0 * self.tile1 * self.cu.unwrap_or(1.0) * self.wave.unwrap_or(1.0)
    }
}

/// The bytes that the work-groups ask for, whether a cache or the memory answers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Traffic {
    /// A and B once for each tile that needs them, and C.
    pub read_bytes: f64,
    /// D, and the partial sums of a split product.
    pub write_bytes: f64,
}

impl Traffic {
    /// Nothing if the types are not known, or the tile is empty.
    pub fn of(gemm: &Gemm, tiling: &Tiling) -> Option<Self> {
        let Types { a, b, c, d } = gemm.types?;
        let [rows, columns] = tiling.macro_tile.map(f64::from);
        let results = gemm.batch as f64 * gemm.m as f64 * gemm.n as f64;
        let operands = results * gemm.k as f64 * (a.bytes() / columns + b.bytes() / rows);
        let (c_bytes, passes) = match (split(tiling) > 1.0, gemm.uses_beta) {
            (false, true) => (c.bytes(), 1.0),
            (false, false) => (0.0, 1.0),
            (true, true) => (0.0, 3.0),
            (true, false) => (0.0, 4.0),
        };
        operands.is_finite().then(|| Self {
            read_bytes: operands + results * c_bytes,
            write_bytes: results * d.bytes() * passes,
        })
    }
}

/// GSU 0 turns splitting off, and -1 leaves it to the library, which logs do not record. Both count
/// as one part.
fn split(tiling: &Tiling) -> f64 {
    tiling.global_split.max(1).into()
}
