//! The result of one benchmark, with all that is needed to judge it.

use std::collections::BTreeMap;

use rocspec_stats::Summary;
use serde::{Deserialize, Serialize};

use super::stored::Stored;

/// The result of one benchmark. Only one with samples, all finite, can be written or read.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Measurement {
    /// Its family and parameters, with `/` between them.
    pub name: String,
    /// Whether the times come from the software GPU, and so say nothing of any card.
    pub simulated: bool,
    /// How it was timed, such as `gated batch`.
    pub method: String,
    /// How many iterations each sample is the mean of, if they were timed in batches.
    pub batch: Option<u64>,
    /// Whether the cache was emptied before each iteration.
    pub cold: bool,
    /// What the method reads for an empty section, in microseconds.
    pub floor_us: Option<f64>,
    /// The time of an iteration, in the order of measuring.
    pub samples: Vec<Sample>,
    /// The bytes that an iteration moves.
    pub bytes: Option<u64>,
    /// The floating-point operations of an iteration.
    pub flops: Option<u64>,
    /// What it ran on.
    pub device: Device,
    /// The device's clocks, where the platform tells them.
    pub clocks: Clocks,
    /// The versions of the driver, the runtime and the like, by name.
    pub versions: BTreeMap<String, String>,
    /// What a reader should know, such as why a method was given up.
    pub notes: Vec<String>,
}

/// One timing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sample {
    /// The time in microseconds.
    pub time_us: f64,
    /// Whether the device was holding its clock down.
    pub throttled: bool,
}

/// A kind of GPU. Times are comparable only on equal ones.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Device {
    /// The product's name.
    pub name: String,
    /// Its architecture, such as `gfx942` or `sm_90`.
    pub arch: String,
}

/// Clock rates in MHz.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clocks {
    /// The highest rate of the compute units.
    pub peak_mhz: Option<u32>,
    /// Their rate during the measurement.
    pub core_mhz: Option<u32>,
    /// The rate of the memory.
    pub memory_mhz: Option<u32>,
}

impl Measurement {
    /// The statistics of all samples, throttled or not, in microseconds.
    pub fn summary(&self) -> Option<Summary> {
        Summary::of(self.samples.iter().map(|sample| sample.time_us))
    }

    /// How many samples were throttled.
    pub fn throttled(&self) -> usize {
        self.samples.iter().filter(|sample| sample.throttled).count()
    }

    /// The bandwidth at the median time.
    pub fn bytes_per_second(&self) -> Option<f64> {
        self.per_second(self.bytes?)
    }

    /// The rate of arithmetic at the median time.
    pub fn flops_per_second(&self) -> Option<f64> {
        self.per_second(self.flops?)
    }

    fn per_second(&self, amount: u64) -> Option<f64> {
        let median_us = self.summary()?.median();
        (median_us > 0.0).then(|| amount as f64 * 1e6 / median_us)
    }
}

impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.name.escape_debug(), self.arch.escape_debug())
    }
}
