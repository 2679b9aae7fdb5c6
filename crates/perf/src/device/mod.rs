//! The device of a run, and its peaks.

mod figure;
mod identify;
mod options;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

pub use identify::{Unidentified, identify};
pub use options::{DeviceOptions, Error};
pub use rocspec_devices::Catalogue;
use rocspec_devices::catalogue::Arch;
use serde::Serialize;

use crate::problem::Element;

/// A device, as far as it is known. Where several cards fit a run, it has the figures they share.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Device {
    /// Such as `MI300X`, or `MI300X or MI325X`.
    pub name: String,
    /// The architecture, such as `gfx942`.
    pub arch: String,
    /// Compute units.
    pub compute_units: Option<u32>,
    /// The top clock of the compute units.
    pub clock_mhz: Option<f64>,
    /// The top clock of the memory.
    pub memory_clock_mhz: Option<f64>,
    /// Width of the memory bus.
    pub memory_bus_bits: Option<u32>,
    /// The memory's peak, in 10⁹ bytes a second.
    pub bandwidth_gbs: Option<f64>,
    /// Work-items in a wave.
    pub wave_size: u32,
    /// SIMD units in a compute unit.
    pub simds_per_cu: u32,
    /// Where each figure came from, by its name.
    pub sources: BTreeMap<&'static str, String>,
    /// What every report should say: what is missing and what to pass, and what is unverified.
    pub notes: Vec<String>,
    #[serde(skip)]
    rates: Arch,
    /// Compute units times GHz, over the cards that fit.
    #[serde(skip)]
    gigacycles: Option<Span>,
    #[serde(skip)]
    bandwidths: Option<Span>,
}

/// The least and the most that a figure can be, over the cards that fit a run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// On the slowest card.
    pub least: f64,
    /// On the fastest card.
    pub most: f64,
}

impl Span {
    /// The figure, if the cards agree on it.
    pub fn exact(self) -> Option<f64> {
        (self.least == self.most).then_some(self.least)
    }

    fn over(figures: impl Iterator<Item = Option<f64>>) -> Option<Self> {
        let figures: Vec<_> = figures.collect::<Option<_>>()?;
        let least = figures.iter().copied().reduce(f64::min)?;
        Some(Self { least, most: figures.into_iter().fold(least, f64::max) })
    }
}

/// The highest speed of arithmetic on one type, at the top clock.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Peak<'a> {
    /// The speed.
    pub gflops: f64,
    /// `matrix`, or `vector` where the matrix unit lacks the type.
    pub unit: &'static str,
    /// The type in which the unit computes, such as `f32` for a pair of them.
    pub element: &'static str,
    /// Operations for each cycle and compute unit.
    pub per_cycle: u32,
    /// Where `per_cycle` comes from.
    pub source: &'a str,
    /// Whether a primary source confirms `per_cycle`.
    pub verified: bool,
}

impl Device {
    /// The peak for products of `element`, with what it rests on.
    pub fn peak(&self, element: Element) -> Option<Peak<'_>> {
        let (unit, per_cycle) = self.rate(element)?;
        let (provenance, figure) = (self.rates.provenance(), format!("{unit}.{}", real(element)));
        Some(Peak {
            gflops: self.peak_gflops(element)?,
            unit,
            element: real(element),
            per_cycle,
            source: provenance.source(&figure),
            verified: provenance.is_verified(&figure),
        })
    }

    /// The peak for products of `element`, if it is certain.
    pub fn peak_gflops(&self, element: Element) -> Option<f64> {
        self.possible_gflops(element)?.exact()
    }

    /// What the peak for `element` can be. A speed above its most is impossible on any card that fits.
    pub fn possible_gflops(&self, element: Element) -> Option<Span> {
        let (Span { least, most }, rate) = (self.gigacycles?, f64::from(self.rate(element)?.1));
        Some(Span { least: least * rate, most: most * rate })
    }

    /// What the memory's peak can be, in 10⁹ bytes a second.
    pub fn possible_bandwidth_gbs(&self) -> Option<Span> {
        self.bandwidths
    }

    /// Compute units as the runtime counts them, which is how work-groups are shared out.
    pub fn reported_compute_units(&self) -> Option<u32> {
        Some(self.compute_units?.div_ceil(cus_per_reported(&self.rates)))
    }

    fn rate(&self, element: Element) -> Option<(&'static str, u32)> {
        [("matrix", &self.rates.matrix), ("vector", &self.rates.vector)]
            .into_iter()
            .find_map(|(unit, rates)| Some((unit, rates.get(real(element))?.get())))
    }
}

fn cus_per_reported(arch: &Arch) -> u32 {
    arch.cus_per_reported.map_or(1, NonZeroU32::get)
}

/// The table's name for the type in which `element` is computed.
fn real(element: Element) -> &'static str {
    match element {
        Element::F64 | Element::C64 => "f64",
        Element::F32 | Element::C32 => "f32",
        Element::Tf32 => "tf32",
        Element::F16 => "f16",
        Element::Bf16 => "bf16",
        Element::F8 => "f8",
        Element::F6 => "f6",
        Element::F4 => "f4",
        Element::I32 => "i32",
        Element::I8 => "i8",
    }
}
