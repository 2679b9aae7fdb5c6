//! A benchmark while it runs: what its body sees, and the result at the end.

use std::time::{Duration, Instant};

use rocspec_gpu::{Device, Stream};

use super::sampler::{Clock, Reading, Sampler};
use super::stopwatch::{Lap, Stopwatch};
use super::{Bench, Method, Timer};
use crate::results::{self, Clocks, Measurement};
use crate::{Error, Result};

/// A benchmark while it runs. Its body times sections with this, and reads where it stands.
pub struct Run<'a> {
    bench: Bench<'a>,
    sampler: Sampler<DeviceClock<'a>>,
    stopwatch: Stopwatch<'a>,
    /// The sections of this iteration; `None` outside one.
    laps: Option<Vec<Lap>>,
    /// Those of the last whole iteration.
    last_laps: Vec<Lap>,
    /// Set while a section is open, and left set by one that fails.
    is_in_section: bool,
    clocks: Clocks,
}

impl<'a> Run<'a> {
    pub(super) fn new(mut bench: Bench<'a>) -> Result<Self> {
        let device = bench.device;
        bench.options.method = bench.options.method.on(device.info().simulated);
        let stopwatch = Stopwatch::new(device, bench.options)?;
        let sampler = Sampler::new(DeviceClock { device, began: Instant::now() }, bench.options)?;
        let (laps, last_laps, clocks) = (None, Vec::new(), Clocks::default());
        Ok(Self { bench, sampler, stopwatch, laps, last_laps, is_in_section: false, clocks })
    }

    /// Times `work`, which queues its work on `stream`, and adds that to the iteration's time.
    ///
    /// With [`Timer::Event`], short work is called many times in a row and counted once, unless
    /// the benchmark is [`unbatched`](Bench::unbatched), cold or plain.
    pub fn time<E>(
        &mut self,
        timer: Timer,
        stream: &Stream,
        mut work: impl FnMut() -> Result<(), E>,
    ) -> Result
    where
        Error: From<E>,
    {
        self.enter()?;
        let lap = self.stopwatch.time(timer, stream, self.sampler.step, &mut || Ok(work()?))?;
        self.leave(lap);
        Ok(())
    }

    /// Begins a section that lasts until [`Run::end`]. Such a section is never batched.
    pub fn begin(&mut self, timer: Timer, stream: &Stream) -> Result {
        self.enter()?;
        self.stopwatch.start(timer, stream, self.sampler.step.gated)
    }

    /// Ends the section that [`Run::begin`] began on `stream`.
    pub fn end(&mut self, stream: &Stream) -> Result {
        let lap = self.stopwatch.stop(stream)?;
        self.leave(lap);
        Ok(())
    }

    /// The sum of this iteration's sections so far, in microseconds.
    pub fn time_us(&self) -> f64 {
        self.laps.iter().flatten().fold(0.0, |sum, lap| sum + lap.time_us)
    }

    /// The number of this iteration, from 0; `None` in warm-up.
    pub fn current(&self) -> Option<usize> {
        self.sampler.current()
    }

    /// How many iterations there are, if that is fixed.
    pub fn iterations(&self) -> Option<usize> {
        match self.bench.options.method {
            Method::Plain { iterations, .. } => Some(iterations),
            Method::Auto | Method::Gated => None,
        }
    }

    /// How many warm-ups there are, if that is fixed.
    pub fn warmups(&self) -> Option<usize> {
        match self.bench.options.method {
            Method::Plain { warmups, .. } => Some(warmups),
            Method::Auto | Method::Gated => None,
        }
    }

    /// Ends the iteration, if one is under way, and begins the next. False if there is none.
    pub fn advance(&mut self) -> Result<bool> {
        if self.is_in_section {
            return Err(Error::Sections("a timed section failed, or did not end"));
        }
        let time_us = self.time_us();
        if let Some(laps) = self.laps.take() {
            if laps.is_empty() {
                return Err(Error::NoTimedSection);
            }
            let repeatable = laps.iter().filter(|lap| lap.is_repeatable).map(|lap| lap.time_us);
            let repeatable_us = repeatable.reduce(|sum, time_us| sum + time_us);
            let missed_gate = laps.iter().any(|lap| lap.missed_gate);
            let reading = Reading { time_us, repeatable_us, missed_gate };
            self.sampler.record(reading, &mut self.bench.modifier)?;
            self.last_laps = laps;
            if self.sampler.is_done() {
                self.clocks = clocks_of(self.bench.device);
            }
        }
        self.laps = (!self.sampler.is_done()).then(Vec::new);
        Ok(self.laps.is_some())
    }

    /// The result, once [`Run::advance`] has said that no iteration is left.
    pub fn finish(mut self) -> Result<Measurement> {
        if !self.sampler.is_done() {
            return Err(Error::Unfinished);
        }
        let mut methods: Vec<_> = self.last_laps.iter().map(Lap::method).collect();
        methods.sort_unstable();
        methods.dedup();
        let batch = self.last_laps.iter().map(|lap| lap.batch as u64).max();
        let floors = self.last_laps.iter().map(|lap| self.stopwatch.floor_us(lap));
        let floor_us = floors.sum::<Result<f64>>()?;
        let info = self.bench.device.info();
        Ok(Measurement {
            name: self.bench.name,
            simulated: info.simulated,
            method: methods.join(" + "),
            batch: batch.filter(|&batch| batch > 1),
            cold: self.bench.options.cold,
            floor_us: Some(floor_us),
            samples: self.sampler.samples,
            bytes: self.bench.bytes,
            flops: self.bench.flops,
            device: results::Device { name: info.name.clone(), arch: info.arch.clone() },
            clocks: self.clocks,
            versions: info.versions.iter().map(|(of, it)| (of.to_string(), it.clone())).collect(),
            notes: self.sampler.notes,
        })
    }

    fn enter(&mut self) -> Result {
        if self.laps.is_none() {
            return Err(Error::Sections("a timed section began outside an iteration"));
        }
        if std::mem::replace(&mut self.is_in_section, true) {
            return Err(Error::Sections("a timed section began before the last one had ended"));
        }
        Ok(())
    }

    fn leave(&mut self, lap: Lap) {
        self.is_in_section = false;
        self.laps.get_or_insert_default().push(lap);
    }
}

fn clocks_of(device: &Device) -> Clocks {
    let now = device.clocks();
    Clocks {
        peak_mhz: Some(device.info().clock_mhz),
        core_mhz: now.as_ref().map(|now| now.core_mhz),
        memory_mhz: Some(now.map_or(device.info().memory_clock_mhz, |now| now.memory_mhz)),
    }
}

struct DeviceClock<'a> {
    device: &'a Device,
    began: Instant,
}

impl Clock for DeviceClock<'_> {
    fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    fn is_throttled(&mut self) -> bool {
        self.device.clocks().is_some_and(|clocks| !clocks.throttled_by.is_empty())
    }
}
