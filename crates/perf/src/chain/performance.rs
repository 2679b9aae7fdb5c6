//! The reporter that applies the performance model.

use std::io;

use super::{Key, Outcome, Reporter, Start, Value};
use crate::device::{self, Catalogue, Device, DeviceOptions, identify};
use crate::model::{Figures, ModelOptions};
use crate::run::DeviceClues;

/// Derives the model's figures for each solution, for the other reporters to write.
#[derive(Debug)]
pub struct PerformanceModel {
    catalogue: Catalogue,
    device_options: DeviceOptions,
    options: ModelOptions,
    start: Start,
    /// The latest clues, and the device that they gave.
    identified: Option<(DeviceClues, Option<Device>)>,
}

impl PerformanceModel {
    /// Reads the device table. The device is found from it and from what the run reports.
    pub fn new(device: &DeviceOptions, options: ModelOptions) -> Result<Self, device::Error> {
        let (catalogue, device_options) = (device.catalogue()?, device.clone());
        Ok(Self { catalogue, device_options, options, start: Start::default(), identified: None })
    }
}

impl Reporter for PerformanceModel {
    fn pre_run(&mut self, start: &Start) -> io::Result<()> {
        self.start = start.clone();
        Ok(())
    }

    fn derive(&mut self, outcome: &Outcome<'_>) -> Vec<(Key, Value)> {
        let clues = outcome.clues(&self.start.device);
        self.identified.take_if(|(known, _)| *known != clues);
        let (clues, device) = self.identified.get_or_insert_with(|| {
            let device = identify(&self.catalogue, &clues, &self.device_options).ok();
            (clues, device)
        });
        let is_real = !self.start.simulated;
        let figures = Figures::of(
            outcome.problem,
            outcome.solution,
            outcome.values.number(Key::TIME_US).filter(|_| is_real),
            &outcome.sensors(),
            device.as_ref(),
            clues.compute_units,
            &self.options,
        );
        let (shares, traffic) = (figures.granularity, figures.traffic);
        let numbers = [
            (Key::GFLOPS, figures.gflops),
            (Key::GFLOPS_PER_CU, figures.gflops_per_cu),
            (Key::BANDWIDTH_GBS, figures.bandwidth_gbs),
            (Key::TOTAL_GRAN, shares.and_then(|it| it.total)),
            (Key::TILES_PER_CU, shares.and_then(|it| it.tiles_per_cu)),
            (Key::TILE0_GRAN, shares.map(|it| it.tile0)),
            (Key::TILE1_GRAN, shares.map(|it| it.tile1)),
            (Key::CU_GRAN, shares.and_then(|it| it.cu)),
            (Key::WAVE_GRAN, shares.and_then(|it| it.wave)),
            (Key::MEM_READ_BYTES, traffic.map(|it| it.read_bytes)),
            (Key::MEM_WRITE_BYTES, traffic.map(|it| it.write_bytes)),
            (Key::PEAK_GFLOPS, figures.peak_gflops),
            (Key::EFFICIENCY, figures.efficiency),
            (Key::EFFICIENCY_AT_CLOCK, figures.efficiency_at_clock),
            (Key::ROOFLINE_GFLOPS, figures.roofline_gflops),
            (Key::PREDICTED_US, figures.predicted_us),
        ];
        let numbers = numbers.into_iter().filter_map(|(key, number)| Some((key, number?.into())));
        numbers.chain(figures.bound.map(|bound| (Key::BOUND, bound.word().into()))).collect()
    }
}
