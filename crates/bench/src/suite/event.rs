//! What each call on an event costs the host.

use rocspec_gpu::{Device, Event, Stream};

use super::verify::{self, Probe};
use crate::results::Measurement;
use crate::{Bench, Error, Result, Run, Suite, Timer};

pub fn add(suite: &mut Suite) {
    suite.add("event/create", |bench| create(bench, Device::event));
    suite.add("event/create untimed", |bench| create(bench, Device::untimed_event));
    suite.add("event/destroy", |bench| {
        measure(bench, |run, scene| {
            let event = scene.idle.device().event()?;
            scene.probe.hand_over(&scene.busy, &event, &scene.idle)?;
            run.begin(Timer::Cpu, &scene.idle)?;
            drop(event);
            run.end(&scene.idle)
        })
    });
    suite.add("event/record", |bench| {
        measure(bench, |run, Scene { busy, idle, stop, probe, .. }| {
            probe.write(busy)?;
            run.time(Timer::Cpu, idle, || stop.record(busy))?;
            idle.wait_for(stop)?;
            probe.check(idle)
        })
    });
    suite.add("event/query", |bench| {
        measure(bench, |run, Scene { busy, idle, stop, probe, .. }| {
            probe.hand_over(busy, stop, idle)?;
            run.time(Timer::Cpu, idle, || verify::done(stop.is_done()?, "event"))
        })
    });
    suite.add("event/synchronize", |bench| {
        measure(bench, |run, Scene { busy, idle, stop, probe, .. }| {
            probe.write(busy)?;
            stop.record(busy)?;
            run.time(Timer::Cpu, idle, || stop.synchronize())?;
            probe.check(idle)
        })
    });
    suite.add("event/elapsed", |bench| {
        measure(bench, |run, Scene { busy, idle, start, stop, probe }| {
            start.record(busy)?;
            probe.hand_over(busy, stop, idle)?;
            run.time(Timer::Cpu, idle, || match stop.since(start)?.is_zero() {
                true => {
                    Err(Error::Failed("no time passed between two events around a memset".into()))
                }
                false => Ok(()),
            })
        })
    });
}

/// What an iteration works with.
struct Scene {
    /// Runs the probe.
    busy: Stream,
    /// The one that the timer waits for, so that it counts the call and not the probe.
    idle: Stream,
    start: Event,
    stop: Event,
    probe: Probe,
}

fn measure(
    bench: Bench<'_>,
    body: impl Fn(&mut Run<'_>, &mut Scene) -> Result,
) -> Result<Measurement> {
    let device = bench.device();
    let mut scene = Scene {
        busy: device.stream()?,
        idle: device.stream()?,
        start: device.event()?,
        stop: device.event()?,
        probe: Probe::new(device)?,
    };
    bench.run(|run| body(run, &mut scene))
}

fn create(
    bench: Bench<'_>,
    make: fn(&Device) -> rocspec_gpu::Result<Event>,
) -> Result<Measurement> {
    measure(bench, |run, Scene { busy, idle, probe, .. }| {
        run.begin(Timer::Cpu, idle)?;
        let event = make(idle.device())?;
        run.end(idle)?;
        probe.hand_over(busy, &event, idle)
    })
}
