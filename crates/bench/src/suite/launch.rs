//! The cost of launching a kernel of one thread, by the size of its arguments.

use rocspec_gpu::{Argument, Grid, Memory};

use super::verify;
use crate::results::Measurement;
use crate::{Axis, Bench, Result, Suite, Timer};

/// `take` leaves the last word of its arguments in a variable, since it may get no pointer.
const SOURCE: &str = r#"
__device__ unsigned seen;
#if WORDS
struct Words { unsigned at[WORDS]; };
extern "C" __global__ void take(Words words) { seen = words.at[WORDS - 1] + 1; }
#else
extern "C" __global__ void take() { seen = 1; }
#endif
extern "C" __global__ void report(unsigned* to) { *to = seen; }
"#;
const ONE_THREAD: Grid = Grid::linear(1, 1);
const MOST_WORDS: usize = 1020;

/// The name of each way to time a launch, with its timer and the launches that share one wait.
const WAYS: [(&str, (Timer, u32)); 3] =
    [("event", (Timer::Event, 1)), ("sync", (Timer::Cpu, 1)), ("no sync", (Timer::Cpu, 100))];

pub fn add(suite: &mut Suite) {
    let axis = Axis::labelled(WAYS).by(Axis::sizes([0, 16, 256, 4 * MOST_WORDS]));
    suite.add_each("launch", axis, launch);
}

fn launch(
    bench: Bench<'_>,
    ((timer, launches), bytes): ((Timer, u32), usize),
) -> Result<Measurement> {
    let (device, count) = (bench.device(), bytes / 4);
    let module = device.compile(&format!("#define WORDS {count}\n{SOURCE}"))?;
    let (take, stream) = (module.kernel("take")?, device.stream()?);
    let words: [u32; MOST_WORDS] = std::array::from_fn(|index| index as u32 + 1);
    let arguments: &[&dyn Argument] = if count == 0 { &[] } else { &[&words] };
    let measurement = bench.modifier(|time| time / f64::from(launches)).run(|run| {
        run.time(timer, &stream, || {
            // SAFETY: the kernel takes the first `count` words by value, or nothing.
            (0..launches).try_for_each(|_| unsafe { take.launch(&stream, ONE_THREAD, arguments) })
        })
    })?;
    let seen = device.buffer_from(Memory::Device, &[0_u32])?;
    // SAFETY: the kernel takes one pointer, and writes one word there.
    unsafe { module.kernel("report")?.launch(&stream, ONE_THREAD, &[&seen])? };
    verify::same(&seen.read()?, &[count as u32 + 1])?;
    Ok(measurement)
}
