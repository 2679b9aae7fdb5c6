//! nvbench's JSON, version 1. It has no samples, so each state's cold GPU mean is taken.

use rocspec_stats::Estimate;
use serde::Deserialize;
use serde_json::Value;

use super::Timing;
use crate::results::Device;

const MEAN: &str = "nv/cold/time/gpu/mean";
const NOISE: &str = "nv/cold/time/gpu/stdev/relative";
const COUNT: &str = "nv/cold/sample_size";

#[derive(Deserialize)]
pub(super) struct File {
    meta: Meta,
    devices: Vec<Card>,
    benchmarks: Vec<Benchmark>,
}

#[derive(Deserialize)]
struct Meta {
    version: Versions,
}

#[derive(Deserialize)]
struct Versions {
    json: Version,
}

#[derive(Deserialize)]
struct Version {
    major: u32,
}

#[derive(Deserialize)]
struct Card {
    id: u32,
    name: String,
    /// 700 for `sm_70`.
    sm_version: u32,
}

#[derive(Deserialize)]
struct Benchmark {
    name: String,
    states: Vec<State>,
}

#[derive(Deserialize)]
struct State {
    name: String,
    device: Option<u32>,
    is_skipped: bool,
    summaries: Option<Vec<Summary>>,
}

#[derive(Deserialize)]
struct Summary {
    tag: String,
    data: Option<Vec<Datum>>,
}

#[derive(Deserialize)]
struct Datum {
    name: String,
    value: Value,
}

impl File {
    /// The time of each state that was not skipped, or what is wrong and where.
    pub fn timings(&self) -> Result<Vec<Timing>, String> {
        let version = self.meta.version.json.major;
        if version != 1 {
            return Err(format!("this rocspec reads version 1 of nvbench's JSON, not {version}"));
        }
        let mut timings = Vec::new();
        for benchmark in &self.benchmarks {
            for state in benchmark.states.iter().filter(|state| !state.is_skipped) {
                let name = format!("{}/{}", benchmark.name, state.name);
                let placed = |cause| format!("in the state {name:?}, {cause}");
                let estimate = state.estimate().map_err(placed)?;
                let device = self.device_of(state).map_err(placed)?;
                let method = "nvbench".into();
                timings.push(Timing {
                    name,
                    device,
                    cold: true,
                    method,
                    throttled: false,
                    estimate,
                });
            }
        }
        Ok(timings)
    }

    fn device_of(&self, state: &State) -> Result<Device, String> {
        let card = self.devices.iter().find(|card| Some(card.id) == state.device);
        let card = card.ok_or("the device is none of `devices`")?;
        Ok(Device { name: card.name.clone(), arch: format!("sm_{}", card.sm_version / 10) })
    }
}

impl State {
    fn estimate(&self) -> Result<Estimate, String> {
        let finite = |tag| match self.number(tag)? {
            Some(number) => Ok(number),
            None => Err(format!("`{tag}` has no finite value")),
        };
        let (mean_us, count) = (finite(MEAN)? * 1e6, finite(COUNT)?);
        Ok(match self.number(NOISE)? {
            Some(noise) => Estimate::of_mean(mean_us, noise, count as u64),
            None => Estimate { value: mean_us, uncertainty: None },
        })
    }

    /// `None` if it is absent or infinite, as the noise of a few samples is.
    fn number(&self, tag: &str) -> Result<Option<f64>, String> {
        let summaries = self.summaries.iter().flatten().filter(|summary| summary.tag == tag);
        let mut data = summaries.flat_map(|summary| summary.data.iter().flatten());
        let Some(Datum { value, .. }) = data.find(|datum| datum.name == "value") else {
            return Ok(None);
        };
        let number = match value {
            Value::Null => return Ok(None),
            Value::String(text) => text.parse().ok(),
            other => other.as_f64(),
        };
        match number {
            Some(number) if number >= 0.0 => Ok(number.is_finite().then_some(number)),
            _ => Err(format!("`{tag}` is {value}, but must be a number of 0 or more")),
        }
    }
}
