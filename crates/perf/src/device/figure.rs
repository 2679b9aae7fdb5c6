//! Which source gives a figure of the device: the user, the run, or the table of cards.

use std::num::NonZeroU32;

use rocspec_devices::catalogue::{Arch, Card};

use super::{DeviceOptions, cus_per_reported};
use crate::run::DeviceClues;

/// How the source of an unverified figure ends.
pub(super) const UNVERIFIED: &str = " (unverified)";

/// A figure of a card, and the three places that can give it.
pub(super) struct Figure {
    pub name: &'static str,
    pub flag: &'static str,
    pub given: Option<f64>,
    pub reported: Option<f64>,
    listed: fn(&Card) -> Option<NonZeroU32>,
}

impl Figure {
    pub fn all(clues: &DeviceClues, options: &DeviceOptions, arch: Option<&Arch>) -> [Self; 4] {
        let figure = |name, flag, given, reported: Option<f64>, listed| {
            let reported = reported.filter(|it| it.is_finite() && *it > 0.0);
            Self { name, flag, given, reported, listed }
        };
        let real = |count: Option<u32>| count.map(f64::from);
        let scale = f64::from(arch.map_or(1, cus_per_reported));
        let (cus, bits) =
            (real(clues.compute_units).map(|it| it * scale), real(clues.memory_bus_bits));
        let (clock, memory) = (clues.clock_mhz, clues.memory_clock_mhz);
        [
            figure("compute_units", "--compute-units", real(options.compute_units), cus, |it| {
                it.compute_units
            }),
            figure("clock_mhz", "--clock-mhz", options.clock_mhz, clock, |it| it.clock_mhz),
            figure("memory_bus_bits", "--bus-bits", real(options.bus_bits), bits, |it| {
                it.memory_bus_bits
            }),
            figure(
                "memory_clock_mhz",
                "--memory-clock-mhz",
                options.memory_clock_mhz,
                memory,
                |it| it.memory_clock_mhz,
            ),
        ]
    }

    fn of(&self, card: &Card) -> Option<f64> {
        (self.listed)(card).map(|it| it.get().into())
    }

    /// An unverified figure rules nothing out.
    pub fn allows(&self, value: Option<f64>, card: &Card) -> bool {
        let differs = value.zip(self.of(card)).is_some_and(|(a, b)| (a / b - 1.0).abs() > 0.002);
        !differs || !card.provenance().is_verified(self.name)
    }

    /// The value on `card`, and its source. The run is trusted over the table, unless the user
    /// named the card.
    pub fn resolve(&self, card: Option<&Card>, is_named: bool) -> Option<(f64, String)> {
        let reported = self.reported.map(|value| (value, "the run".to_owned()));
        let listed = card.and_then(|card| {
            let provenance = card.provenance();
            let mark = if provenance.is_verified(self.name) { "" } else { UNVERIFIED };
            Some((self.of(card)?, format!("{}{mark}", provenance.source(self.name))))
        });
        let given = self.given.map(|value| (value, self.flag.to_owned()));
        given.or(if is_named { listed.or(reported) } else { reported.or(listed) })
    }
}
