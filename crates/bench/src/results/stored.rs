//! A measurement as JSON: its samples, and statistics that are written for readers but never
//! read back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer, ser::Error as _};

use super::{Clocks, Device, Measurement, Sample};

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a benchmark's result")]
pub(super) struct Stored {
    name: String,
    simulated: bool,
    method: String,
    batch: Option<u64>,
    cold: bool,
    floor_us: Option<f64>,
    bytes: Option<u64>,
    flops: Option<u64>,
    device: Device,
    #[serde(default)]
    clocks: Clocks,
    #[serde(default)]
    versions: BTreeMap<String, String>,
    #[serde(default)]
    notes: Vec<String>,
    samples_us: Vec<f64>,
    /// Indices into `samples_us`.
    #[serde(default)]
    throttled_samples: Vec<usize>,
}

#[derive(Serialize)]
struct WithStatistics {
    #[serde(flatten)]
    stored: Stored,
    samples: usize,
    median_us: f64,
    median_interval_us: Option<[f64; 2]>,
    mean_us: f64,
    deviation_us: f64,
    min_us: f64,
    max_us: f64,
    bytes_per_second: Option<f64>,
    flops_per_second: Option<f64>,
}

impl Serialize for Measurement {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let unusable = || format!("{:?} has no samples, or one that is no number", self.name);
        let summary = self.summary().ok_or_else(|| S::Error::custom(unusable()))?;
        let Self { name, method, device, versions, notes, samples, .. } = self.clone();
        let Self { simulated, batch, cold, floor_us, bytes, flops, clocks, .. } = *self;
        let stored = Stored {
            name,
            simulated,
            method,
            batch,
            cold,
            floor_us,
            bytes,
            flops,
            device,
            clocks,
            versions,
            notes,
            samples_us: samples.iter().map(|sample| sample.time_us).collect(),
            throttled_samples: (0..samples.len()).filter(|&at| samples[at].throttled).collect(),
        };
        let written = WithStatistics {
            stored,
            samples: summary.count(),
            median_us: summary.median(),
            median_interval_us: summary.median_interval().map(|range| [range.low, range.high]),
            mean_us: summary.mean(),
            deviation_us: summary.deviation(),
            min_us: summary.min(),
            max_us: summary.max(),
            bytes_per_second: self.bytes_per_second(),
            flops_per_second: self.flops_per_second(),
        };
        written.serialize(serializer)
    }
}

impl TryFrom<Stored> for Measurement {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let Stored { simulated, batch, cold, floor_us, bytes, flops, clocks, .. } = stored;
        let Stored { name, method, device, versions, notes, .. } = stored;
        let sample = |&time_us| Sample { time_us, throttled: false };
        let mut samples: Vec<_> = stored.samples_us.iter().map(sample).collect();
        if samples.is_empty() {
            return Err(format!("{name:?} has no samples"));
        }
        for at in stored.throttled_samples {
            let absent = || format!("{name:?} calls sample {at} throttled, but has no such sample");
            samples.get_mut(at).ok_or_else(absent)?.throttled = true;
        }
        Ok(Self {
            name,
            simulated,
            method,
            batch,
            cold,
            floor_us,
            samples,
            bytes,
            flops,
            device,
            clocks,
            versions,
            notes,
        })
    }
}
