//! Chains kernels together: the steps that bring operands into rows and results into registers.

use rocspec_isa::{Location, Operand};

use super::kernel::{Kernel, kernel};
use super::operands::Operands;
use crate::host::{self, CHUNK, Routine, Vector, chunk_mask};
use crate::scalar::{Scalar, Target};
use crate::step::{Context, Emitter, Lowered, Stop, Unimplemented};
use crate::wave::{Register, Wave};

/// One dword of every lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Register(Register),
    Constant(u32),
    LaneId,
}

/// A result whose step is not emitted until it is known where the result should go.
pub struct Pending {
    kernel: &'static Kernel,
    inputs: Vec<Value>,
    /// Where the kernel's flag will be, if it has one.
    pub flag: Option<Register>,
}

impl Pending {
    pub fn rows(&self) -> usize {
        self.kernel.result.rows
    }

    pub fn reads(&self, register: Register) -> bool {
        self.inputs.contains(&Value::Register(register))
    }
}

impl Emitter {
    /// The first register of an operand that must be in the vector file.
    pub fn register(&mut self, operand: Option<Operand>) -> Lowered<Register> {
        let first = self.register_to_read(operand)?;
        self.surveys.forget(first, operand.map_or(0, |it| it.dwords.into()));
        Ok(first)
    }

    /// The same, for an operand that is certain not to be written.
    pub fn register_to_read(&mut self, operand: Option<Operand>) -> Lowered<Register> {
        let operand = operand.ok_or(Unimplemented)?;
        let first = match operand.location {
            Location::Vgpr(number) => Register::V0.plus(number.into()),
            Location::Agpr(number) => Register::A0.plus(number.into()),
            _ => return Err(Unimplemented),
        };
        self.reserve(first, operand.dwords.into());
        Ok(first)
    }

    /// One dword of any operand.
    pub fn dword(&mut self, operand: Operand, index: usize) -> Lowered<Value> {
        if let Ok(first) = self.register(Some(operand)) {
            return Ok(Value::Register(first.plus(index)));
        }
        Ok(match Scalar::of(Some(operand))?.dword(index) {
            Err(constant) => Value::Constant(constant),
            Ok(slot) => {
                let row = self.uniform_for(slot)?;
                let offset = self.reserve(row, 1);
                self.routine::<Fill, _>((offset, slot));
                Value::Register(row)
            }
        })
    }

    /// A lane mask as a kernel's `bool` argument.
    pub fn expand(&mut self, mask: Scalar) -> Value {
        let row = self.temporaries(1);
        let offset = self.reserve(row, 1);
        self.sized::<Expand<2>, Expand<4>, _>((offset, mask));
        Value::Register(row)
    }

    /// Writes the lanes among `enabled` whose `flags` equal `wanted` to two targets.
    pub fn compress(
        &mut self,
        flags: Register,
        wanted: bool,
        enabled: Scalar,
        targets: [Target; 2],
    ) {
        let (flags, wanted) = (self.reserve(flags, 1), u32::from(wanted).wrapping_neg());
        self.sized::<Compress<2>, Compress<4>, _>(Flags { flags, wanted, enabled, targets });
    }

    pub fn pending(&mut self, kernel: &'static Kernel, inputs: &[Value]) -> Pending {
        let flag = kernel.has_flag.then(|| self.temporaries(1));
        Pending { kernel, inputs: inputs.to_vec(), flag }
    }

    /// Passes a result on to `kernel`, followed by `more` arguments.
    pub fn then(&mut self, result: Pending, kernel: &'static Kernel, more: &[Value]) -> Pending {
        let rows = result.rows();
        let first = self.evaluate(result);
        let inputs =
            (0..rows).map(|row| Value::Register(first.plus(row))).chain(more.iter().copied());
        self.pending(kernel, &inputs.collect::<Vec<_>>())
    }

    /// Computes all lanes of a result into temporaries.
    pub fn evaluate(&mut self, result: Pending) -> Register {
        let first = self.temporaries(result.rows());
        self.write(result, first, Scalar::ALL_LANES);
        first
    }

    /// Computes a one-row kernel into a temporary.
    pub fn compute(&mut self, kernel: &'static Kernel, inputs: &[Value]) -> Value {
        let result = self.pending(kernel, inputs);
        Value::Register(self.evaluate(result))
    }

    /// Like [`Self::compute`], but a temporary that is the first input is overwritten.
    pub fn refine(&mut self, kernel: &'static Kernel, inputs: &[Value]) -> Value {
        match inputs[0] {
            Value::Register(row) if row.0 < Register::TEMPORARIES => {
                let result = self.pending(kernel, inputs);
                self.write(result, row, Scalar::ALL_LANES);
                inputs[0]
            }
            _ => self.compute(kernel, inputs),
        }
    }

    /// The register that holds `value`, which is a new temporary for a constant.
    pub fn in_register(&mut self, value: Value) -> Register {
        match value {
            Value::Register(register) => register,
            _ => {
                let copy = self.pending(identity(), &[value]);
                self.evaluate(copy)
            }
        }
    }

    pub fn copy(&mut self, value: Value, to: Register, enabled: Scalar) {
        let copy = self.pending(identity(), &[value]);
        self.write(copy, to, enabled);
    }

    /// Computes a result into the `enabled` lanes of the registers from `first` on.
    pub fn write(&mut self, result: Pending, first: Register, enabled: Scalar) {
        let outputs: Vec<_> =
            (0..result.rows()).map(|row| first.plus(row)).chain(result.flag).collect();
        let operands = Operands::new(self, &result.inputs, &outputs, enabled);
        self.steps.push(result.kernel.routines.step(self.simd, operands));
    }
}

pub fn identity() -> &'static Kernel {
    kernel(|a: u32| a)
}

/// Copies a scalar register to a uniform row. Like the routines below, it takes the row's offset.
struct Fill;

impl Routine<(u32, u8)> for Fill {
    #[inline(always)]
    fn run<V: Vector>(
        &(row, slot): &(u32, u8),
        wave: &mut Wave,
        _: &mut Context,
    ) -> Result<(), Stop> {
        let value = wave.scalar(slot);
        // SAFETY: the block has reserved it.
        let row = unsafe { &mut *wave.row_at(row) };
        if row[0] != value {
            for chunk in 0..host::CHUNKS {
                *row.chunk_mut(chunk) = V::splat(value).lanes();
            }
        }
        Ok(())
    }
}

/// Sets the lanes of a mask to all ones and the others to zero, in the `CHUNKS` vectors that a wave has.
struct Expand<const CHUNKS: usize>;

impl<const CHUNKS: usize> Routine<(u32, Scalar)> for Expand<CHUNKS> {
    #[inline(always)]
    fn run<V: Vector>(
        (row, mask): &(u32, Scalar),
        wave: &mut Wave,
        _: &mut Context,
    ) -> Result<(), Stop> {
        let mask = mask.read(wave);
        // SAFETY: the block has reserved it.
        let row = unsafe { &mut *wave.row_at(*row) };
        for chunk in 0..CHUNKS {
            *row.chunk_mut(chunk) =
                V::splat(u32::MAX).or_else(chunk_mask(mask, chunk), V::splat(0)).lanes();
        }
        Ok(())
    }
}

struct Flags {
    flags: u32,
    wanted: u32,
    enabled: Scalar,
    targets: [Target; 2],
}

struct Compress<const CHUNKS: usize>;

impl<const CHUNKS: usize> Routine<Flags> for Compress<CHUNKS> {
    #[inline(always)]
    fn run<V: Vector>(this: &Flags, wave: &mut Wave, _: &mut Context) -> Result<(), Stop> {
        // SAFETY: the block has reserved it.
        let (flags, mut mask) = (unsafe { &*wave.row_at(this.flags) }, 0);
        for chunk in 0..CHUNKS {
            mask |= u64::from(V::of(flags, chunk).equal(V::splat(this.wanted))) << (chunk * CHUNK);
        }
        mask &= this.enabled.read(wave);
        this.targets.iter().for_each(|target| target.write(wave, mask));
        Ok(())
    }
}
