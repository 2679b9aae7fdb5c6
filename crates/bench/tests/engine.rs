//! Runs the engine on the software GPU. The ignored test does the same on an NVIDIA card.

#![allow(clippy::unwrap_used)]

use std::time::Duration;

use rocspec_bench::gpu::{Device, Grid, Memory, Pattern, Platform};
use rocspec_bench::{Bench, Error, Method, Options, Result, Run, Timer};

#[test]
#[cfg(feature = "launch")]
fn on_the_software_gpu() {
    use rocspec_launch::{Launcher, Target};

    if !rocspec_gpu::on_software_gpu() {
        let launcher = Launcher::new(&Target::simulated("gfx942").unwrap()).unwrap();
        let mut again = launcher.command(std::env::current_exe().unwrap());
        let output = again.args(["--exact", "on_the_software_gpu"]).output().unwrap();
        let [out, err] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
        return assert!(output.status.success() && out.contains("1 passed"), "{out}{err}");
    }
    let device = Device::open(Platform::Hip).unwrap();
    let stream = device.null_stream();
    let result = Bench::new(&device, "a").run(|run| run.time(Timer::Event, &stream, nothing));
    let result = result.unwrap();
    assert_eq!((result.simulated, &*result.method), (true, "plain events"));
    assert_eq!((result.samples.len(), &*result.device.arch), (3, "gfx942"));
    exercise(&device);
}

#[test]
#[ignore = "needs an NVIDIA card"]
fn on_an_nvidia_card() {
    let device = Device::open(Platform::Cuda).unwrap();
    exercise(&device);

    let source = r#"extern "C" __global__ void count(unsigned* calls) { ++*calls; }"#;
    let kernel = device.compile(source).unwrap().kernel("count").unwrap();
    let (own, null) = (device.stream().unwrap(), device.null_stream());
    for (stream, fills, method) in
        [(&own, false, "gated graph"), (&own, true, "gated batch"), (&null, false, "gated batch")]
    {
        let [counter, other] =
            [(); 2].map(|()| device.buffer_from(Memory::Device, &[0u32]).unwrap());
        let mut calls = 0;
        let result = Bench::new(&device, "count").run(|run| {
            run.time(Timer::Event, stream, || {
                calls += 1;
                if fills {
                    stream.fill(&other, Pattern::D32(1))?;
                }
                // SAFETY: the kernel takes a pointer to one word.
                unsafe { kernel.launch(stream, Grid::linear(1, 1), &[&counter]) }
            })
        });
        assert_eq!(result.unwrap().method, method);
        assert_eq!(counter.read::<u32>().unwrap(), [calls], "{method}");
    }
}

fn nothing() -> Result {
    Ok(())
}

fn gated(device: &Device) -> Bench<'_> {
    let time_limit = Duration::from_millis(200);
    Bench::new(device, "a").options(Options {
        method: Method::Gated,
        time_limit,
        ..Options::default()
    })
}

fn exercise(device: &Device) {
    sections_add_up_and_the_body_sees_where_it_is(device);
    the_gate_holds_work_back(device);
    a_body_that_synchronises_is_timed_plainly(device);
    mistakes_give_a_message(device);
}

fn sections_add_up_and_the_body_sees_where_it_is(device: &Device) {
    let (stream, buffer) = (device.stream().unwrap(), device.buffer(Memory::Device, 64).unwrap());
    let (mut seen, mut halves) = (Vec::new(), Vec::new());
    let bench = Bench::new(device, "a").section("b").configure(2, 1).cold().bytes(64);
    let result = bench.modifier(|time_us| time_us / 2.0).run(|run| {
        assert_eq!((run.time_us(), run.iterations(), run.warmups()), (0.0, Some(2), Some(1)));
        run.begin(Timer::Cpu, &stream)?;
        std::thread::sleep(Duration::from_millis(2));
        run.end(&stream)?;
        let first = run.time_us();
        run.time(Timer::Event, &stream, || stream.fill(&buffer, Pattern::D8(1)))?;
        assert!(first >= 2000.0 && run.time_us() > first);
        seen.push(run.current());
        halves.push(run.time_us() / 2.0);
        Ok(())
    });
    let result = result.unwrap();
    assert_eq!(seen, [None, Some(0), Some(1)]);
    assert_eq!(result.samples.iter().map(|it| it.time_us).collect::<Vec<_>>(), halves[1..]);
    assert_eq!((&*result.name, &*result.method), ("a/b", "cpu + plain events"));
    assert_eq!((result.cold, result.bytes, result.batch), (true, Some(64), None));
    assert!(result.floor_us.is_some() && !result.versions.is_empty());
}

fn the_gate_holds_work_back(device: &Device) {
    let (stream, mark) = (device.stream().unwrap(), device.event().unwrap());
    let mut passed = Vec::new();
    let result = gated(device).unbatched().run(|run| {
        run.time(Timer::Event, &stream, || {
            mark.record(&stream)?;
            std::thread::sleep(Duration::from_millis(3));
            mark.is_done().map(|is_done| passed.push(is_done))
        })
    });
    let result = result.unwrap();
    assert_eq!(result.method, "gated events");
    assert!(passed.iter().filter(|&&passed| !passed).count() >= result.samples.len());
}

fn a_body_that_synchronises_is_timed_plainly(device: &Device) {
    let stream = device.stream().unwrap();
    let result = gated(device).run(|run| run.time(Timer::Event, &stream, || stream.synchronize()));
    let result = result.unwrap();
    assert_eq!(result.method, "plain events");
    assert!(result.notes[0].starts_with("a timed section waits for the GPU"), "{result:?}");
}

fn mistakes_give_a_message(device: &Device) {
    let stream = &device.stream().unwrap();
    let plain = || Bench::new(device, "a").configure(1, 0);
    let fails = |bench: Bench, body: &dyn Fn(&mut Run) -> Result, cause: &str| {
        let message = bench.run(body).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    };
    let too_much = || device.buffer(Memory::Device, 1 << 42).map(drop);
    let begin = |run: &mut Run| run.begin(Timer::Event, stream);
    fails(plain().configure(0, 1), &|_| unreachable!(), "0 iterations");
    fails(plain(), &|_| Ok(()), "no timed section");
    fails(plain(), &begin, "did not end");
    fails(plain(), &|run| begin(run).and_then(|()| begin(run)), "before the last one had ended");
    fails(plain(), &|run| run.end(stream), "had not begun");
    fails(plain(), &|run| run.time(Timer::Cpu, stream, too_much), "out of memory");
    fails(plain(), &|run| run.time(Timer::Cpu, stream, too_much).or(Ok(())), "section failed");
    let late = |run: &mut Run| {
        let is_measuring = run.current().is_some();
        run.time(Timer::Event, stream, || if is_measuring { too_much() } else { Ok(()) })
    };
    fails(gated(device).unbatched(), &late, "out of memory");
    assert!(matches!(plain().start().unwrap().finish(), Err(Error::Unfinished)));
}
