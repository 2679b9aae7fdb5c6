//! The rows of the table, as its files spell them.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;

/// The types for which a rate can be given.
const TYPES: [&str; 10] = ["f64", "f32", "tf32", "f16", "bf16", "f8", "f6", "f4", "i32", "i8"];

/// What the cards of one architecture share.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arch {
    /// Such as `gfx942` or `sm_90`.
    pub name: String,
    /// Work-items in a wave.
    pub wave_size: NonZeroU32,
    /// SIMD units in a compute unit.
    pub simds_per_cu: NonZeroU32,
    /// Compute units in each that the runtime counts, if more than one: on Radeon it counts pairs.
    pub cus_per_reported: Option<NonZeroU32>,
    /// Transfers on each line of the bus, for each cycle of the memory clock that the driver reports.
    pub transfers_per_clock: Option<NonZeroU32>,
    /// The vector unit's operations for each cycle and compute unit, by type.
    #[serde(default)]
    pub vector: BTreeMap<String, NonZeroU32>,
    /// The matrix unit's dense operations for each cycle and compute unit, by type.
    #[serde(default)]
    pub matrix: BTreeMap<String, NonZeroU32>,
    source: String,
    #[serde(default)]
    sources: BTreeMap<String, String>,
    #[serde(default)]
    unverified: Vec<String>,
}

/// A model of card, as the runtime shows it.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    /// Such as `MI300X`.
    pub name: String,
    /// Its other names.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The name of its [`Arch`].
    pub arch: String,
    /// The AMD PCI device ids that manifests know by its name.
    #[serde(default)]
    pub pci_ids: Vec<u16>,
    /// Whether its figures are too few, or too common, to recognise it by.
    #[serde(default)]
    pub only_by_name: bool,
    /// Compute units.
    pub compute_units: Option<NonZeroU32>,
    /// The top clock of the compute units.
    pub clock_mhz: Option<NonZeroU32>,
    /// Width of the memory bus.
    pub memory_bus_bits: Option<NonZeroU32>,
    /// The top clock of the memory, as the driver reports it.
    pub memory_clock_mhz: Option<NonZeroU32>,
    /// Replaces [`Arch::transfers_per_clock`], for a card with another kind of memory.
    pub transfers_per_clock: Option<NonZeroU32>,
    source: String,
    #[serde(default)]
    sources: BTreeMap<String, String>,
    #[serde(default)]
    unverified: Vec<String>,
}

/// Where a row's figures come from. A figure is named by its key, as `clock_mhz` or `matrix.f16`.
#[derive(Debug, Clone, Copy)]
pub struct Provenance<'a> {
    row: &'a str,
    figures: &'a BTreeMap<String, String>,
    unverified: &'a [String],
}

impl<'a> Provenance<'a> {
    /// Where `figure` comes from.
    pub fn source(&self, figure: &str) -> &'a str {
        self.figures.get(figure).map_or(self.row, String::as_str)
    }

    /// Whether a primary source confirms `figure`.
    pub fn is_verified(&self, figure: &str) -> bool {
        !self.unverified.iter().any(|it| it == figure)
    }

    /// A misspelt name would let an unverified figure pass for a verified one.
    fn check(&self, figures: &[String]) -> Result<(), String> {
        match self.figures.keys().chain(self.unverified).find(|name| !figures.contains(name)) {
            Some(name) => {
                Err(format!("`{name}` is not one of its figures: {}", figures.join(", ")))
            }
            None => Ok(()),
        }
    }
}

impl Arch {
    /// Where its figures come from.
    pub fn provenance(&self) -> Provenance<'_> {
        Provenance { row: &self.source, figures: &self.sources, unverified: &self.unverified }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let plain = ["wave_size", "simds_per_cu", "cus_per_reported", "transfers_per_clock"];
        let mut figures = plain.map(String::from).to_vec();
        for (unit, rates) in [("vector", &self.vector), ("matrix", &self.matrix)] {
            for name in rates.keys() {
                if !TYPES.contains(&name.as_str()) {
                    return Err(format!("`{name}` is not a type: {}", TYPES.join(", ")));
                }
                figures.push(format!("{unit}.{name}"));
            }
        }
        self.provenance().check(&figures)
    }
}

impl Card {
    /// Where its figures come from.
    pub fn provenance(&self) -> Provenance<'_> {
        Provenance { row: &self.source, figures: &self.sources, unverified: &self.unverified }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let figures = [
            "compute_units",
            "clock_mhz",
            "memory_bus_bits",
            "memory_clock_mhz",
            "transfers_per_clock",
        ];
        self.provenance().check(&figures.map(String::from))
    }
}
