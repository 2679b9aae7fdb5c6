//! A whole benchmark target. In a project of your own it goes in `benches/`, with `harness = false`.

use std::process::ExitCode;

use rocspec_bench::gpu::{Grid, Memory};
use rocspec_bench::results::Measurement;
use rocspec_bench::{Axis, Bench, Error, KB, MB, Result, Suite, Timer};

const SOURCE: &str = r#"
extern "C" __global__ void saxpy(float* sum, const float* x, const float* y) {
  unsigned i = blockIdx.x * 256 + threadIdx.x;
  sum[i] = 2 * x[i] + y[i];
}
"#;

fn saxpy(bench: Bench, bytes: usize) -> Result<Measurement> {
    let (device, count) = (bench.device(), bytes / size_of::<f32>());
    let (stream, kernel) = (device.stream()?, device.compile(SOURCE)?.kernel("saxpy")?);
    let x = device.buffer_from(Memory::Device, &vec![3.0f32; count])?;
    let y = device.buffer_from(Memory::Device, &vec![1.0f32; count])?;
    let sum = device.buffer(Memory::Device, bytes)?;
    let grid = Grid::linear(count as u32 / 256, 256);

    let measurement = bench.bytes(3 * bytes as u64).flops(2 * count as u64).run(|run| {
        // SAFETY: the kernel takes three pointers, and each buffer has a float for each thread.
        run.time(Timer::Event, &stream, || unsafe { kernel.launch(&stream, grid, &[&sum, &x, &y]) })
    })?;

    if sum.read::<f32>()?.iter().any(|&value| value != 7.0) {
        return Err(Error::Failed("the sums are wrong".into()));
    }
    Ok(measurement)
}

fn main() -> ExitCode {
    let mut suite = Suite::new();
    suite.add_each("saxpy", Axis::sizes([4 * KB, 4 * MB]), saxpy);
    rocspec_bench::main(&suite)
}
