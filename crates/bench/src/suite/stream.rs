//! What each call on a stream costs the host.

use rocspec_gpu::{Device, Stream};

use super::verify::{self, Probe};
use crate::results::Measurement;
use crate::{Bench, Result, Run, Suite, Timer};

pub fn add(suite: &mut Suite) {
    suite.add("stream/create", |bench| create(bench, Device::stream));
    suite.add("stream/create non-blocking", |bench| create(bench, Device::non_blocking_stream));
    suite.add("stream/destroy", |bench| {
        measure(bench, |run, idle, probe| {
            let stream = idle.device().stream()?;
            probe.write(&stream)?;
            probe.check(&stream)?;
            run.begin(Timer::Cpu, idle)?;
            drop(stream);
            run.end(idle)
        })
    });
    suite.add("stream/query", |bench| {
        let stream = bench.device().stream()?;
        measure(bench, |run, idle, probe| {
            probe.write(&stream)?;
            probe.check(&stream)?;
            run.time(Timer::Cpu, idle, || verify::done(stream.is_done()?, "stream"))
        })
    });
    suite.add("stream/synchronize", |bench| {
        let stream = bench.device().stream()?;
        measure(bench, |run, idle, probe| {
            probe.write(&stream)?;
            run.time(Timer::Cpu, idle, || stream.synchronize())?;
            probe.check(idle)
        })
    });
    suite.add("stream/wait event", |bench| {
        let device = bench.device();
        let (writer, reader, written) = (device.stream()?, device.stream()?, device.event()?);
        measure(bench, |run, idle, probe| {
            probe.write(&writer)?;
            written.record(&writer)?;
            run.time(Timer::Cpu, idle, || reader.wait_for(&written))?;
            probe.check(&reader)
        })
    });
}

/// `body` gets an idle stream for the timer to wait for, so that it counts only the call.
fn measure(
    bench: Bench<'_>,
    body: impl Fn(&mut Run<'_>, &Stream, &mut Probe) -> Result,
) -> Result<Measurement> {
    let (idle, mut probe) = (bench.device().stream()?, Probe::new(bench.device())?);
    bench.run(|run| body(run, &idle, &mut probe))
}

fn create(
    bench: Bench<'_>,
    make: fn(&Device) -> rocspec_gpu::Result<Stream>,
) -> Result<Measurement> {
    measure(bench, |run, idle, probe| {
        run.begin(Timer::Cpu, idle)?;
        let stream = make(idle.device())?;
        run.end(idle)?;
        probe.write(&stream)?;
        probe.check(&stream)
    })
}
