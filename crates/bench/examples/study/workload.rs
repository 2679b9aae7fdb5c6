//! A kernel of `kernels.hip`, with its data.

use anyhow::{Result, bail};
use rocspec_bench::gpu::{Buffer, Device, Grid, Kernel, Memory, Module, Stream};
use rocspec_bench::results::Measurement;
use rocspec_bench::{Bench, Timer};

pub const SOURCE: &str = include_str!("kernels.hip");

pub struct Workload {
    pub blocks: u32,
    pub floats: u64,
    amount: u64,
    kernel: Kernel,
    data: Buffer,
    stream: Stream,
}

impl Workload {
    pub fn new(device: &Device, module: &Module, kernel: &str, amount: u64) -> Result<Self> {
        let (blocks, floats) = match kernel {
            "spin" => (1, 1),
            "triad" => (amount.div_ceil(256).try_into()?, 12 * amount),
            "gemm" if amount.is_multiple_of(16) && amount < 1 << 20 => {
                (64 * 64, 1024 * (1024 + 2 * amount))
            }
            _ => bail!("the kernels are spin, triad, and gemm with a depth of whole tiles"),
        };
        let (data, stream) =
            (device.buffer(Memory::Device, 4 * floats as usize)?, device.stream()?);
        let grid = Grid::linear(floats.div_ceil(256).try_into()?, 256);
        // SAFETY: the kernel takes a pointer and a count, and writes that many floats.
        unsafe { module.kernel("fill")?.launch(&stream, grid, &[&data, &floats])? };
        Ok(Self { blocks, floats, amount, kernel: module.kernel(kernel)?, data, stream })
    }

    pub fn measure(&self, bench: Bench) -> Result<Measurement> {
        let Self { kernel, stream, data, amount, .. } = self;
        // SAFETY: each kernel takes a pointer and an amount, for which `new` sized the data.
        let launch =
            || unsafe { kernel.launch(stream, Grid::linear(self.blocks, 256), &[data, amount]) };
        Ok(bench.run(|run| run.time(Timer::Event, stream, launch))?)
    }
}
