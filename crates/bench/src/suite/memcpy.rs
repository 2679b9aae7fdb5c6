//! Copies in each direction. The bytes of a copy count once.

use rocspec_gpu::Memory;

use super::{rows_of, sizes, verify};
use crate::results::Measurement;
use crate::{Axis, Bench, Result, Suite, Timer};

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Blocking,
    Async,
    Async2d,
}

pub fn add(suite: &mut Suite) {
    let device = Memory::Device;
    let mut routes = Vec::new();
    for host in [Memory::Pageable, Memory::Pinned] {
        routes.push((format!("H2D/{host}"), (host, device)));
        routes.push((format!("D2H/{host}"), (device, host)));
        routes.push((format!("H2H/{host}"), (host, host)));
    }
    routes.push((format!("D2D/{device}"), (device, device)));
    let calls = [("sync", Call::Blocking), ("async", Call::Async), ("2D", Call::Async2d)];
    let axis = Axis::labelled(calls).by(Axis::labelled(routes)).by(sizes());
    suite.add_each("memcpy", axis, |bench, ((call, route), bytes)| copy(bench, call, route, bytes));
}

fn copy(
    bench: Bench<'_>,
    call: Call,
    route: (Memory, Memory),
    bytes: usize,
) -> Result<Measurement> {
    let (device, rows) = (bench.device(), rows_of(bytes));
    let span = if call == Call::Async2d { rows.pitch * rows.height } else { bytes };
    // The period is prime, so that a shifted row or page shows.
    let mut data = Vec::from_iter(1..=251_u8).repeat(span.div_ceil(251));
    data.truncate(span);
    let from = device.buffer_from(route.0, &data)?;
    let to = device.buffer_from(route.1, &vec![0_u8; span])?;

    // Where the host does the copying, the call blocks whatever its name, and events would miss it.
    let memories = [route.0, route.1];
    let is_queued = memories.contains(&Memory::Device) && !memories.contains(&Memory::Pageable);
    let (timer, stream) = match call {
        Call::Blocking => (Timer::Cpu, device.null_stream()),
        _ => (if is_queued { Timer::Event } else { Timer::Cpu }, device.stream()?),
    };
    let measurement = bench.bytes(bytes as u64).run(|run| {
        run.time(timer, &stream, || match call {
            Call::Blocking => device.copy(&to, &from),
            Call::Async => stream.copy(&to, &from),
            Call::Async2d => stream.copy_2d(&to, &from, rows),
        })
    })?;
    let expected = if call == Call::Async2d { verify::without_gaps(data, rows) } else { data };
    verify::same(&to.read()?, &expected)?;
    Ok(measurement)
}
