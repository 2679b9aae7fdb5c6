//! What the model assumes of the memory system.

use clap::Args;
use serde::Serialize;

/// The four options of TensileLite's client, with its names and defaults.
#[derive(Debug, Clone, Copy, PartialEq, Args, Serialize)]
pub struct ModelOptions {
    /// For the predicted time: the share of reads that hit L2, from 0 to 1
    #[arg(long = "perf-l2-read-hits", alias = "l2-read-hits", value_name = "SHARE")]
    #[arg(default_value_t = Self::default().l2_read_hits, value_parser = share)]
    pub l2_read_hits: f64,
    /// For the predicted time: the share of writes that hit L2, from 0 to 1
    #[arg(long = "perf-l2-write-hits", alias = "l2-write-hits", value_name = "SHARE")]
    #[arg(default_value_t = Self::default().l2_write_hits, value_parser = share)]
    pub l2_write_hits: f64,
    /// For the predicted time: L2's bandwidth, as a multiple of the memory's
    #[arg(long = "perf-l2-read-bw-mul", alias = "l2-read-bw-mul", value_name = "TIMES")]
    #[arg(default_value_t = Self::default().l2_read_bw_mul, value_parser = positive)]
    pub l2_read_bw_mul: f64,
    /// For the predicted time: the share of the bandwidth that reads reach, above 0 and up to 1
    #[arg(long = "perf-read-efficiency", alias = "read-efficiency", value_name = "SHARE")]
    #[arg(default_value_t = Self::default().read_efficiency)]
    #[arg(value_parser = |text: &str| positive(text).and(share(text)))]
    pub read_efficiency: f64,
}

impl Default for ModelOptions {
    fn default() -> Self {
        Self { l2_read_hits: 0.0, l2_write_hits: 0.5, l2_read_bw_mul: 2.0, read_efficiency: 0.85 }
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=1.0).contains(it)).ok_or("it must be a number from 0 to 1")
}

pub(crate) fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().and_then(super::usable).ok_or("it must be a number above 0")
}
