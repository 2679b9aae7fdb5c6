//! The performance model: pure functions from a problem, a solution, a time and a device.

mod options;
#[cfg(test)]
mod tests;
mod tiles;

pub use options::ModelOptions;
pub(crate) use options::positive;
use serde::Serialize;
pub use tiles::{Granularity, Traffic};

use crate::device::{Device, Span};
use crate::problem::{Element, Problem};
use crate::run::Sensors;
use crate::solution::Solution;

/// What the model makes of one trial. A figure is absent if one that it needs is; none is NaN.
/// Efficiencies are fractions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Figures {
    /// The speed, from the sizes and the time.
    pub gflops: Option<f64>,
    /// The speed of each compute unit that has a tile.
    pub gflops_per_cu: Option<f64>,
    /// The least traffic over the time, in 10⁹ bytes a second.
    pub bandwidth_gbs: Option<f64>,
    /// How well the tiles fill the device.
    pub granularity: Option<Granularity>,
    /// What the tiles read and write.
    pub traffic: Option<Traffic>,
    /// The bytes moved if each operand is read or written once.
    pub least_bytes: Option<f64>,
    /// Operations for each of `least_bytes`.
    pub intensity: Option<f64>,
    /// The peak of arithmetic for the problem's type, at the top clock.
    pub peak_gflops: Option<f64>,
    /// The peak that `efficiency` is a share of: arithmetic's, except for a routine other than GEMM
    /// that memory limits.
    pub rated_against: Option<Bound>,
    /// The share of that peak which was reached.
    pub efficiency: Option<f64>,
    /// The same, with the peak at the clock that was measured meanwhile.
    pub efficiency_at_clock: Option<f64>,
    /// The share of the memory's peak which was reached.
    pub memory_efficiency: Option<f64>,
    /// Which roof is lower for this problem.
    pub bound: Option<Bound>,
    /// The speed at that roof.
    pub roofline_gflops: Option<f64>,
    /// The time that the model expects.
    pub predicted_us: Option<f64>,
}

/// One of the roofline's two roofs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bound {
    /// The peak of arithmetic.
    Compute,
    /// The memory's bandwidth.
    Memory,
}

impl Bound {
    /// `compute` or `memory`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Compute => "compute",
            Self::Memory => "memory",
        }
    }

    /// The lower roof, if it is the same on every card that fits the run.
    fn of(intensity: f64, peak: Span, bandwidth: Span) -> Option<Self> {
        if intensity * bandwidth.least >= peak.most {
            Some(Self::Compute)
        } else {
            (intensity * bandwidth.most < peak.least).then_some(Self::Memory)
        }
    }
}

impl Figures {
    /// Models one trial. `compute_units` is the count that the run gave, if any; tiles are shared
    /// among those, or else among the device's. A time that is not above zero counts as none.
    pub fn of(
        problem: &Problem,
        solution: &Solution,
        time_us: Option<f64>,
        sensors: &Sensors,
        device: Option<&Device>,
        compute_units: Option<u32>,
        options: &ModelOptions,
    ) -> Self {
        let (flops, least_bytes) = (problem.flops(), problem.least_bytes());
        let per_nanosecond = |amount: Option<f64>| ratio(amount, time_us.map(|us| us * 1e3));
        let (gflops, bandwidth_gbs) = (per_nanosecond(flops), per_nanosecond(least_bytes));
        let intensity = ratio(flops, least_bytes);

        let compute_units = compute_units.or_else(|| device?.reported_compute_units());
        let (granularity, traffic) = match (problem, &solution.tiling) {
            (Problem::Gemm(gemm), Some(tiling)) => {
                (Granularity::of(gemm, tiling, compute_units, device), Traffic::of(gemm, tiling))
            }
            _ => (None, None),
        };
        let busy = granularity.zip(compute_units).map(|(it, all)| it.tiles.min(all.into()));
        let mut figures = Self {
            gflops,
            gflops_per_cu: ratio(gflops, busy),
            bandwidth_gbs,
            granularity,
            traffic,
            least_bytes,
            intensity,
            ..Self::default()
        };
        if let Some(device) = device {
            figures.rate(problem, sensors, device, options);
        }
        figures
    }

    /// Fills in what needs the device's peaks.
    fn rate(
        &mut self,
        problem: &Problem,
        sensors: &Sensors,
        device: &Device,
        options: &ModelOptions,
    ) {
        let peaks = computed_in(problem).and_then(|element| device.possible_gflops(element));
        let (peak, bandwidth) = (peaks.and_then(Span::exact), device.bandwidth_gbs);
        let at = |peak: Option<f64>, measured: Option<f64>, top| {
            Some(peak? * ratio(measured.and_then(usable), top)?)
        };
        let peak_at_clock = at(peak, sensors.clock_mhz, device.clock_mhz);
        let bandwidth_at_clock = at(bandwidth, sensors.memory_clock_mhz, device.memory_clock_mhz);

        self.peak_gflops = peak;
        self.memory_efficiency = ratio(self.bandwidth_gbs, bandwidth);
        self.bound = match (self.intensity, peaks, device.possible_bandwidth_gbs()) {
            (Some(intensity), Some(peak), Some(bandwidth)) => Bound::of(intensity, peak, bandwidth),
            // A routine such as `copy` only moves bytes.
            _ => self.least_bytes.filter(|_| problem.flops().is_none()).map(|_| Bound::Memory),
        };
        self.roofline_gflops = self.bound.and_then(|bound| match bound {
            Bound::Compute => peak,
            Bound::Memory => Some(self.intensity? * bandwidth?),
        });

        let (roof, speed, top, measured) = match (problem, self.bound) {
            (Problem::Other(_), Some(Bound::Memory)) => {
                (Bound::Memory, self.bandwidth_gbs, bandwidth, bandwidth_at_clock)
            }
            _ => (Bound::Compute, self.gflops, peak, peak_at_clock),
        };
        self.rated_against = top.map(|_| roof);
        (self.efficiency, self.efficiency_at_clock) = (ratio(speed, top), ratio(speed, measured));
        let (peak, bandwidth) = (peak_at_clock.or(peak), bandwidth_at_clock.or(bandwidth));
        self.predicted_us = self.predict(problem, peak, bandwidth, options);
    }

    /// Reads overlap with arithmetic, and the results are written after both.
    fn predict(
        &self,
        problem: &Problem,
        peak: Option<f64>,
        bandwidth: Option<f64>,
        options: &ModelOptions,
    ) -> Option<f64> {
        let Traffic { read_bytes, write_bytes } = self.traffic.or_else(|| {
            let write_bytes = match problem {
                Problem::Gemm(it) => {
                    it.batch as f64 * it.m as f64 * it.n as f64 * it.types?.d.bytes()
                }
                Problem::Other(_) => 0.0,
            };
            Some(Traffic { read_bytes: self.least_bytes? - write_bytes, write_bytes })
        })?;
        let filled = self.granularity.map_or(1.0, |it| it.known());
        let compute_ns = ratio(Some(problem.flops().unwrap_or(0.0)), Some(peak? * filled))?;
        let moving_ns = |bytes: f64, hits: f64| {
            ratio(Some(bytes * (hits / options.l2_read_bw_mul + 1.0 - hits)), bandwidth)
        };
        let read_ns = moving_ns(read_bytes / options.read_efficiency, options.l2_read_hits)?;
        Some((compute_ns.max(read_ns) + moving_ns(write_bytes, options.l2_write_hits)?) / 1e3)
    }
}

/// The type whose peak applies. Operands of two types are multiplied at the wider one's rate.
pub fn computed_in(problem: &Problem) -> Option<Element> {
    match problem {
        Problem::Gemm(gemm) => {
            gemm.types.map(|it| if it.b.bytes() > it.a.bytes() { it.b } else { it.a })
        }
        Problem::Other(routine) => routine.element,
    }
}

fn usable(number: f64) -> Option<f64> {
    (number.is_finite() && number > 0.0).then_some(number)
}

fn ratio(amount: Option<f64>, whole: Option<f64>) -> Option<f64> {
    Some(amount? / usable(whole?)?).filter(|it| it.is_finite())
}
