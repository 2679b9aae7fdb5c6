//! What a comparison needs of a result, be it ours or nvbench's.

use rocspec_stats::Estimate;

use super::Error;
use crate::results::{Device, Measurement};

/// A measured time in microseconds. A simulated one cannot become this.
#[derive(Debug, Clone)]
pub(super) struct Timing {
    pub name: String,
    pub device: Device,
    pub cold: bool,
    pub method: String,
    pub throttled: bool,
    pub estimate: Estimate,
}

/// What tells the results of a baseline apart: device, name, and whether the cache was cold.
pub(super) type Key<'a> = (&'a Device, &'a str, bool);

impl Timing {
    pub fn of(measurement: &Measurement) -> Result<Self, Error> {
        let Measurement { name, device, method, .. } = measurement;
        if measurement.simulated {
            return Err(Error::Simulated(format!("{name:?}")));
        }
        let summary = measurement.summary().ok_or_else(|| Error::NoSamples(name.clone()))?;
        Ok(Self {
            name: name.clone(),
            device: device.clone(),
            cold: measurement.cold,
            method: method.clone(),
            // Fewer than half cannot carry the median with them.
            throttled: 2 * measurement.throttled() >= summary.count(),
            estimate: Estimate::of_median(&summary),
        })
    }

    pub fn of_all(measurements: &[Measurement]) -> Result<Vec<Self>, Error> {
        measurements.iter().map(Self::of).collect()
    }

    pub fn key(&self) -> Key<'_> {
        (&self.device, &self.name, self.cold)
    }
}
