//! A kernel that memory bounds, and one that computes. Their inputs are small whole numbers, so the
//! results are exact in any order of adding.

use rocspec_gpu::{Grid, Memory};

use super::verify;
use crate::results::Measurement;
use crate::{Axis, Bench, MB, Result, Suite, Timer};

const TRIAD: &str = r#"
extern "C" __global__ void triad(float4* to, const float4* a, const float4* b) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 x = a[i], y = b[i];
  to[i] = make_float4(x.x + 3 * y.x, x.y + 3 * y.y, x.z + 3 * y.z, x.w + 3 * y.w);
}
"#;

const TILE: u32 = 16;
const GEMM: &str = r#"
extern "C" __global__ void gemm(float* to, const float* a, const float* b, unsigned n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  unsigned x = threadIdx.x, y = threadIdx.y;
  unsigned row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (unsigned start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (unsigned k = 0; k < TILE; k++) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  to[row * n + column] = sum;
}
"#;

pub fn add(suite: &mut Suite) {
    suite.add_each("kernel/triad", Axis::sizes([MB, 4 * MB, 32 * MB]), triad);
    suite.add_each("kernel/gemm", Axis::new([64, 256]), gemm);
}

/// `count` values, of which each is `value` of its index, modulo `period`.
fn periodic(count: usize, period: u16, value: impl Fn(u16) -> u16) -> Vec<f32> {
    let first = Vec::from_iter((0..period).map(|index| f32::from(value(index))));
    let mut values = first.repeat(count.div_ceil(first.len()));
    values.truncate(count);
    values
}

/// Reads two arrays of `bytes` each, and writes a third.
fn triad(bench: Bench<'_>, bytes: usize) -> Result<Measurement> {
    let (device, count) = (bench.device(), bytes / 4);
    let (kernel, stream) = (device.compile(TRIAD)?.kernel("triad")?, device.stream()?);
    let a = device.buffer_from(Memory::Device, &periodic(count, 251, |index| index + 1))?;
    let b = device.buffer_from(Memory::Device, &periodic(count, 251, |index| index % 7))?;
    let to = device.buffer_from(Memory::Device, &vec![0_u8; bytes])?;
    let grid = Grid::linear(count as u32 / 4 / 256, 256);
    let measurement = bench.bytes(3 * bytes as u64).flops(2 * count as u64).run(|run| {
        // SAFETY: the kernel takes three arrays, with four floats for each thread.
        run.time(Timer::Event, &stream, || unsafe { kernel.launch(&stream, grid, &[&to, &a, &b]) })
    })?;
    verify::same(&to.read()?, &periodic(count, 251, |index| index + 1 + 3 * (index % 7)))?;
    Ok(measurement)
}

/// Multiplies two square matrices of `side` rows.
fn gemm(bench: Bench<'_>, side: u32) -> Result<Measurement> {
    let (device, n) = (bench.device(), side as usize);
    let kernel = device.compile(&format!("#define TILE {TILE}\n{GEMM}"))?.kernel("gemm")?;
    let (left, right) = (periodic(n * n, 13, |it| it + 1), periodic(n * n, 11, |it| it + 1));
    let (a, b) =
        (device.buffer_from(Memory::Device, &left)?, device.buffer_from(Memory::Device, &right)?);
    let (to, stream) = (device.buffer_from(Memory::Device, &vec![0_f32; n * n])?, device.stream()?);
    let grid = Grid { blocks: [side / TILE, side / TILE, 1], threads: [TILE, TILE, 1] };
    let measurement = bench.flops(2 * u64::from(side).pow(3)).run(|run| {
        // SAFETY: the kernel takes three matrices and their side, which is a multiple of the tile's.
        run.time(Timer::Event, &stream, || unsafe {
            kernel.launch(&stream, grid, &[&to, &a, &b, &side])
        })
    })?;
    let product = |at: usize| (0..n).map(|k| left[at / n * n + k] * right[k * n + at % n]).sum();
    verify::same::<f32>(&to.read()?, &Vec::from_iter((0..n * n).map(product)))?;
    Ok(measurement)
}
