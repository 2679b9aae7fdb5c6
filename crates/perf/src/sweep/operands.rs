//! A product's matrices on the device, each between two guards.

use bytemuck::{Pod, cast_slice};
use rocspec_bench::gpu::{self, Buffer, Device, Grid, Kernel, Memory, Pattern, Stream};
use rocspec_bench::{Error, Result};

use super::plan::{Precision, Product};
use super::reference::Reference;

/// Bytes before and after each matrix.
const GUARD: usize = 64 << 10;
/// Fills the guards and a fresh D. It makes a NaN of either size, which spoils any sum that reads it.
const POISON: u8 = 0xff;

struct Guarded(Buffer);

impl Guarded {
    fn new(stream: &Stream, bytes: usize) -> gpu::Result<Self> {
        Ok(Self(stream.device().buffer(Memory::Device, bytes + 2 * GUARD)?))
    }

    fn address(&self) -> usize {
        self.0.as_raw() as usize + GUARD
    }
}

pub struct Operands {
    pub product: Product,
    pub stream: Stream,
    reference: Reference,
    /// A, B and C, each with the bytes that it must keep, guards included.
    inputs: Vec<(Guarded, Vec<u8>)>,
    d: Guarded,
}

impl Operands {
    pub fn new(device: &Device, product: Product) -> gpu::Result<Self> {
        let stream = device.stream()?;
        let [m, n, k, batch] =
            [product.m, product.n, product.k, product.batch].map(|it| it as usize);
        let size = if product.precision == Precision::F32 { 4 } else { 8 };
        // The device is asked first, since it refuses a size that would exhaust the host.
        let matrix = |elements: usize| Guarded::new(&stream, elements * batch * size);
        let (buffers, d) = ([matrix(m * k)?, matrix(k * n)?, matrix(m * n)?], matrix(m * n)?);
        let reference = Reference::new(product);
        let images = [&reference.a, &reference.b, &reference.c].map(|it| match product.precision {
            Precision::F32 => image::<f32>(it),
            Precision::F64 => image::<f64>(it),
        });
        let inputs = buffers.into_iter().zip(images).collect();
        Ok(Self { product, stream, reference, inputs, d })
    }

    /// Undoes whatever an earlier solution did.
    pub fn reset(&self) -> gpu::Result<()> {
        self.inputs.iter().try_for_each(|(matrix, image)| matrix.0.write(image))?;
        self.stream.fill(&self.d.0, Pattern::D32(u32::from_ne_bytes([POISON; 4])))
    }

    pub fn launch(&self, kernel: &Kernel, grid: Grid) -> gpu::Result<()> {
        let Product { alpha, beta, .. } = self.product;
        match self.product.precision {
            Precision::F32 => self.launch_with(kernel, grid, alpha as f32, beta as f32),
            Precision::F64 => self.launch_with(kernel, grid, alpha, beta),
        }
    }

    fn launch_with<T: Pod>(
        &self,
        kernel: &Kernel,
        grid: Grid,
        alpha: T,
        beta: T,
    ) -> gpu::Result<()> {
        let [a, b, c] = [0, 1, 2].map(|at| self.inputs[at].0.address());
        let (Product { m, n, k, .. }, d) = (self.product, self.d.address());
        // SAFETY: a sweep's kernels promise these parameters. One that breaks the promise harms only
        // the worker process, which exists for that reason.
        unsafe { kernel.launch(&self.stream, grid, &[&d, &a, &b, &c, &m, &n, &k, &alpha, &beta]) }
    }

    /// Fails with [`Error::Failed`] unless D is right and nothing else has changed.
    pub fn check(&self) -> Result {
        for ((matrix, image), name) in self.inputs.iter().zip(["A", "B", "C"]) {
            if matrix.0.read::<u8>()? != *image {
                return Err(Error::Failed(format!("it wrote in or near its input {name}")));
            }
        }
        match self.product.precision {
            Precision::F32 => self.check_result::<f32>(),
            Precision::F64 => self.check_result::<f64>(),
        }
    }

    fn check_result<T: Pod + Into<f64>>(&self) -> Result {
        let (all, guard) = (self.d.0.read::<T>()?, GUARD / size_of::<T>());
        let (before, rest) = all.split_at(guard);
        let (d, after) = rest.split_at(rest.len() - guard);
        for (guard, place) in [(before, "before the start"), (after, "past the end")] {
            if cast_slice::<T, u8>(guard) != [POISON; GUARD] {
                return Err(Error::Failed(format!("it wrote {place} of D")));
            }
        }
        self.reference.check(d).map_err(Error::Failed)
    }
}

fn image<T: Pod + From<i8>>(values: &[i8]) -> Vec<u8> {
    let values = Vec::from_iter(values.iter().map(|&value| T::from(value)));
    [&[POISON; GUARD], cast_slice(&values), &[POISON; GUARD]].concat()
}
