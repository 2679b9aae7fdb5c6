//! One solution on one problem, judged.

use serde::Serialize;

use super::Report;
use crate::device::Span;
use crate::model::{Bound, Figures, computed_in};
use crate::problem::Problem;
use crate::run::Trial;

/// Logs print six digits, so rounding explains far less than this.
const AGREEMENT: f64 = 0.01;
/// MI300X's. Operands that stay there from call to call come faster than memory could bring them.
const LARGEST_CACHE: f64 = 256.0 * 1024.0 * 1024.0;
/// A loss is named if it leaves less than this share of the roof.
const NOTABLE: f64 = 0.85;

/// Why a result's speed is not to be believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    /// The time is missing, zero, negative, infinite or NaN.
    ImpossibleTime,
    /// The speed is above the device's peak.
    OverPeak,
    /// The run's own speed does not follow from its sizes and time.
    SpeedDisagrees,
}

impl Flag {
    /// As reports spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::ImpossibleTime => "impossible time",
            Self::OverPeak => "over the peak",
            Self::SpeedDisagrees => "reported speed disagrees",
        }
    }

    /// Whether the result cannot have happened, and so cannot win.
    pub fn is_impossible(self) -> bool {
        self != Self::SpeedDisagrees
    }
}

/// A result. Its fields are those of the JSON, and a figure that is there is finite.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Entry<'a> {
    /// The solution's name, with its number after it if another of the problem has that name.
    pub solution: &'a str,
    /// Its place in the run's list of solutions.
    pub index: Option<u64>,
    /// Its number in the library.
    pub library_index: Option<u64>,
    /// The log's word, or `SKIPPED`.
    pub validation: &'a str,
    /// Whether it won.
    pub winner: bool,
    /// Whether it is the winner, or within noise of it.
    pub within_noise: bool,
    /// The word of its [`Flag`].
    pub flag: Option<&'static str>,
    /// The time of one call.
    pub time_us: Option<f64>,
    /// The speed, from the sizes and the time.
    pub gflops: Option<f64>,
    /// The speed that the run itself gave.
    pub reported_gflops: Option<f64>,
    /// The least traffic over the time, in 10^9 bytes a second.
    pub gb_per_s: Option<f64>,
    /// The share of the peak at the top clock, from 0 to 1.
    pub efficiency: Option<f64>,
    /// The same at the clock that was measured meanwhile.
    pub efficiency_at_clock: Option<f64>,
    /// The share of the lower of the two roofs.
    pub roofline_efficiency: Option<f64>,
    /// The speed at that roof.
    pub roofline_gflops: Option<f64>,
    /// Which roof it is: `compute` or `memory`.
    pub bound: Option<&'static str>,
    /// What holds it back most: a fault of its tiling, the clock, or else its roof.
    pub limit: Option<&'static str>,
    /// The time that the model expects.
    pub predicted_us: Option<f64>,
    /// Tiles for each compute unit.
    pub tiles_per_cu: Option<f64>,
    /// The share of the device that its tiles keep usefully busy.
    pub total_granularity: Option<f64>,
    /// The bytes that its tiles read, each time that they read them.
    pub read_bytes: Option<f64>,
    /// The bytes that its tiles write.
    pub write_bytes: Option<f64>,
    /// The mean clock meanwhile.
    pub clock_mhz: Option<f64>,
    /// The mean temperature meanwhile, in degrees Celsius.
    pub temperature: Option<f64>,
    /// The line of the log.
    pub line: Option<u64>,
}

pub(super) fn flag(report: &Report, problem: &Problem, trial: &Trial) -> Option<Flag> {
    let Some(time_us) = trial.time_us.filter(|time| time.is_normal() && *time > 0.0) else {
        let needs_time = trial.validation.may_win() && !report.run.simulated;
        return needs_time.then_some(Flag::ImpossibleTime);
    };
    let gflops = problem.flops().map(|flops| flops / time_us / 1e3);
    let exceeds = |speed: Option<f64>, peak: Option<Span>| {
        speed.zip(peak).is_some_and(|(speed, peak)| speed > peak.most)
    };
    let is_over_peak = report.device.as_ref().is_some_and(|device| {
        let uncached = problem.least_bytes().map(|bytes| (bytes - LARGEST_CACHE) / time_us / 1e3);
        exceeds(gflops, computed_in(problem).and_then(|it| device.possible_gflops(it)))
            || exceeds(uncached, device.possible_bandwidth_gbs())
    });
    if is_over_peak {
        return Some(Flag::OverPeak);
    }
    ((trial.reported_gflops? - gflops?).abs() > AGREEMENT * gflops?).then_some(Flag::SpeedDisagrees)
}

fn limit(figures: &Figures) -> Option<&'static str> {
    if figures.memory_efficiency.is_some_and(|share| share > 1.0) {
        return Some("cache");
    }
    let tiles = figures.granularity;
    let shares = [
        ("tile padding", tiles.map(|it| it.tile0 * it.tile1)),
        ("idle CUs", tiles.and_then(|it| it.cu)),
        ("few waves", tiles.and_then(|it| it.wave)),
        ("clock", figures.efficiency.zip(figures.efficiency_at_clock).map(|(top, at)| top / at)),
    ];
    // These waste arithmetic, which a problem that memory bounds has to spare.
    let bound = figures.bound?;
    let needed = match bound {
        Bound::Compute => 1.0,
        Bound::Memory => {
            figures.roofline_gflops.zip(figures.peak_gflops).map_or(0.0, |(a, b)| a / b)
        }
    };
    let known = shares.into_iter().filter_map(|(name, share)| Some((name, share?)));
    let left: f64 = known.clone().map(|(_, share)| share).product();
    let worst = known.min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| left < NOTABLE * needed);
    Some(worst.map_or(bound.word(), |(name, _)| name))
}

impl<'a> Entry<'a> {
    pub(super) fn of(report: &Report, problem: &Problem, trial: &'a Trial) -> Self {
        let finite = |number: Option<f64>| number.filter(|it| it.is_finite());
        let Trial { solution, sensors, .. } = trial;
        let time_us = finite(trial.time_us).filter(|_| !report.run.simulated);
        let (device, cus) = (report.device.as_ref(), report.run.device.compute_units);
        let figures = Figures::of(problem, solution, time_us, sensors, device, cus, &report.model);
        let flag = flag(report, problem, trial);
        let is_real = time_us.is_some() && !flag.is_some_and(Flag::is_impossible);
        let share = |share: Option<f64>| share.filter(|it| is_real && *it <= 1.0);
        let of_roof = match figures.bound {
            Some(Bound::Memory) => figures.memory_efficiency,
            Some(Bound::Compute) => figures.efficiency,
            None => None,
        };
        // Of a routine whose formula is unknown, the run's own figures are all there is.
        let reported = |figure| finite(figure).filter(|_| is_real);
        Self {
            solution: &solution.name,
            index: solution.index,
            library_index: solution.library_index,
            validation: trial.validation.word(),
            winner: false,
            within_noise: false,
            flag: flag.map(Flag::word),
            time_us,
            gflops: figures.gflops.or(reported(trial.reported_gflops)),
            reported_gflops: finite(trial.reported_gflops),
            gb_per_s: figures
                .bandwidth_gbs
                .or(reported(trial.reported_bandwidth.map(|it| it / 1e9))),
            efficiency: share(figures.efficiency),
            efficiency_at_clock: share(figures.efficiency_at_clock),
            roofline_efficiency: share(of_roof),
            roofline_gflops: figures.roofline_gflops,
            bound: figures.bound.map(Bound::word),
            limit: limit(&figures).filter(|_| is_real && trial.validation.may_win()),
            predicted_us: figures.predicted_us,
            tiles_per_cu: figures.granularity.and_then(|it| it.tiles_per_cu),
            total_granularity: figures.granularity.and_then(|it| it.total),
            read_bytes: figures.traffic.map(|it| it.read_bytes),
            write_bytes: figures.traffic.map(|it| it.write_bytes),
            clock_mhz: finite(sensors.clock_mhz),
            temperature: finite(sensors.temperature),
            line: trial.line,
        }
    }
}
