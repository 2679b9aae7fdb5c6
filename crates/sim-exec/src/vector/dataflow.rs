//! Chains kernels together: the steps that bring operands into rows and results into registers.

use rocspec_isa::{Location, Operand};

use super::kernel::{Kernel, kernel};
use super::operands::Operands;
use crate::host::{self, Routine, Vector};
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
        let operand = operand.ok_or(Unimplemented)?;
        let first = match operand.location {
            Location::Vgpr(number) => Register::V0.plus(number.into()),
            Location::Agpr(number) => Register::A0.plus(number.into()),
            _ => return Err(Unimplemented),
        };
        self.rows = self.rows.max(usize::from(first.0) + usize::from(operand.dwords));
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
                let row = self.temporaries(1);
                self.routine::<Fill, _>((row, slot));
                Value::Register(row)
            }
        })
    }

    /// A lane mask as a kernel's `bool` argument.
    pub fn expand(&mut self, mask: Scalar) -> Value {
        let row = self.temporaries(1);
        self.routine::<Expand, _>((row, mask));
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
        let wanted = u32::from(wanted).wrapping_neg();
        self.routine::<Compress, _>(Compress { flags, wanted, enabled, targets });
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

/// Copies a scalar register to every lane of a row.
struct Fill;

impl Routine<(Register, u8)> for Fill {
    #[inline(always)]
    fn run<V: Vector>(
        &(row, slot): &(Register, u8),
        wave: &mut Wave,
        _: &mut Context,
    ) -> Result<(), Stop> {
        let value = wave.scalar(slot);
        host::fill::<V>(wave.row_mut(row), value);
        Ok(())
    }
}

struct Expand;

impl Routine<(Register, Scalar)> for Expand {
    #[inline(always)]
    fn run<V: Vector>(
        (row, mask): &(Register, Scalar),
        wave: &mut Wave,
        _: &mut Context,
    ) -> Result<(), Stop> {
        let mask = mask.read(wave);
        host::expand::<V>(wave.row_mut(*row), mask);
        Ok(())
    }
}

struct Compress {
    flags: Register,
    wanted: u32,
    enabled: Scalar,
    targets: [Target; 2],
}

impl Routine<Self> for Compress {
    #[inline(always)]
    fn run<V: Vector>(this: &Self, wave: &mut Wave, _: &mut Context) -> Result<(), Stop> {
        let mask =
            host::lanes_equal::<V>(wave.row(this.flags), this.wanted) & this.enabled.read(wave);
        this.targets.iter().for_each(|target| target.write(wave, mask));
        Ok(())
    }
}
