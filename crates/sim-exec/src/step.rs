//! Steps, the closures that instructions are lowered to, and what they run with.

use std::sync::Arc;

use rocspec_isa::{Encoding, Instruction, Operand};

use crate::host::{Routine, Routines, Step};
use crate::memory::{GlobalMemory, GlobalSync, Lds, Surveys};
use crate::observe::Watch;
use crate::scalar::{Scalar, Signals, slot_of};
use crate::wave::{LANES, Register, Row, Variant, Wave, lanes_of, slot};
use crate::{Cause, Simd, memory, scalar, vector};

/// Why a wave leaves its block before the end.
pub enum Stop {
    /// The step has set the wave's `pc`, and perhaps its status.
    Leave,
    Fault(Box<LaneFault>),
}

pub struct LaneFault {
    pub cause: Cause,
    pub lane: Option<usize>,
}

impl Stop {
    #[cold]
    pub fn fault(cause: Cause, lane: Option<usize>) -> Stop {
        Stop::Fault(Box::new(LaneFault { cause, lane }))
    }
}

/// What a wave's steps reach beyond the wave. Each host thread has one.
pub struct Context {
    /// Where results are computed, by a step that must read its sources before it writes.
    pub spare: [Box<Row>; 4],
    /// The fault that ended a block.
    pub fault: Option<Box<LaneFault>>,
    pub global: GlobalMemory,
    pub global_sync: Arc<GlobalSync>,
    pub lds: Lds,
    pub signals: Signals,
    /// Counts, within a turn, what a wave would do if it were waiting for someone else's store.
    pub polls: u32,
    /// The observers of the running work-group.
    pub watch: Option<Box<Watch>>,
}

impl Context {
    /// After so many polls, a wave is taken to be waiting.
    pub const POLL_LIMIT: u32 = 32;

    /// Moves the lanes in `mask` from the first spare rows into `registers`.
    #[inline(always)]
    pub fn commit(&mut self, wave: &mut Wave, registers: &[Register], mask: u64) {
        let is_partial = !mask & wave.all_lanes() != 0;
        for (spare, &register) in self.spare.iter().zip(registers) {
            let row = wave.row_mut(register);
            if is_partial {
                lanes_of(mask).for_each(|lane| row[lane] = spare[lane]);
            } else {
                row.0 = spare.0;
            }
        }
    }
}

/// The interpreter lacks this instruction, or this form of it.
#[derive(Debug)]
pub struct Unimplemented;

pub type Lowered<T = ()> = Result<T, Unimplemented>;

/// Collects the steps of a block.
pub struct Emitter {
    pub simd: Simd,
    pub variant: Variant,
    /// The address of the instruction that is being lowered.
    pub pc: u64,
    pub steps: Vec<Step>,
    /// How many rows of the vector file the steps reach.
    pub rows: usize,
    /// Set by an instruction that never falls through, or that changes the [`Variant`].
    pub ends_block: bool,
    /// The instruction that is being lowered and its address, if observers are to see it.
    pub observed: Option<(Instruction, u64)>,
    pub surveys: Surveys,
    temporaries: u16,
    /// Which of the uniform rows the instruction has taken.
    uniforms: [bool; Register::UNIFORMS],
}

impl Emitter {
    pub fn new(simd: Simd, variant: Variant, pc: u64) -> Self {
        Emitter {
            simd,
            variant,
            pc,
            steps: Vec::new(),
            rows: 0,
            ends_block: false,
            observed: None,
            surveys: Surveys::default(),
            temporaries: 0,
            uniforms: [false; _],
        }
    }

    /// Appends the steps of the instruction at `self.pc`, or none of them.
    pub fn lower(&mut self, instruction: &Instruction) -> Lowered {
        use Encoding::*;
        (self.temporaries, self.uniforms) = (0, [false; _]);
        let before = self.steps.len();
        self.observe_instruction(instruction);
        match instruction.encoding {
            Sop1 | Sop2 | Sopc | Sopk | Sopp => scalar::lower(self, instruction),
            Vop1 | Vop2 | Vopc | Vop3 | Vop3p | Vopd => vector::lower(self, instruction),
            Smem | Ds | Flat | Global | Scratch | Mubuf | Mtbuf => memory::lower(self, instruction),
        }
        .inspect_err(|_| self.steps.truncate(before))?;
        if self.variant.lanes() < LANES && instruction.dst.is_some_and(reaches_exec_hi) {
            self.effect(|wave, _| wave.set_scalar(slot::EXEC + 1, 0));
        }
        Ok(())
    }

    /// VCC as a lane mask, which is `vcc_lo` alone in a wave of 32.
    pub fn vcc(&self) -> Scalar {
        if self.variant.lanes() < LANES { Scalar::single(slot::VCC) } else { Scalar::VCC }
    }

    /// Appends a step that can fault or leave the block.
    pub fn step(
        &mut self,
        step: impl Fn(&mut Wave, &mut Context) -> Result<(), Stop> + Send + Sync + 'static,
    ) {
        self.steps.push(Step::new(step));
    }

    /// Appends a step that uses the host's vector instructions.
    pub fn routine<R: Routine<O>, O: Send + Sync + 'static>(&mut self, operands: O) {
        self.steps.push(Routines::of::<R>().step(self.simd, operands));
    }

    /// Appends the routine for the wave's size: `Narrow` for 32 lanes, and `Wide` for 64.
    pub fn sized<Narrow: Routine<O>, Wide: Routine<O>, O: Send + Sync + 'static>(
        &mut self,
        operands: O,
    ) {
        if self.variant.lanes() < LANES {
            self.routine::<Narrow, O>(operands);
        } else {
            self.routine::<Wide, O>(operands);
        }
    }

    /// Where `count` registers start, in bytes from the start of the vector file. The block reserves
    /// them, so a step may reach them from [`Wave::first_row`] unchecked.
    pub fn reserve(&mut self, Register(first): Register, count: usize) -> u32 {
        self.rows = self.rows.max(usize::from(first) + count);
        u32::from(first) * size_of::<Row>() as u32
    }

    /// Appends a step after which the wave always goes on.
    pub fn effect(&mut self, effect: impl Fn(&mut Wave, &mut Context) + Send + Sync + 'static) {
        self.step(move |wave, context| {
            effect(wave, context);
            Ok(())
        });
    }

    /// Ends the block with a fault of the whole wave.
    pub fn fault(&mut self, cause: Cause) {
        self.ends_block = true;
        self.step(move |_, _| Err(Stop::fault(cause.clone(), None)));
    }

    /// The first of `count` consecutive rows that are free until the instruction ends.
    pub fn temporaries(&mut self, count: usize) -> Register {
        let first = Register(self.temporaries);
        self.temporaries += count as u16;
        debug_assert!(self.temporaries <= Register::TEMPORARIES);
        first
    }

    /// A uniform row that is free until the instruction ends. A slot mostly gets the same one, which
    /// then often holds its value already.
    pub fn uniform_for(&mut self, slot: u8) -> Lowered<Register> {
        let mut places =
            (usize::from(slot)..).take(Register::UNIFORMS).map(|n| n % Register::UNIFORMS);
        let free = places.find(|&n| !self.uniforms[n]).ok_or(Unimplemented)?;
        self.uniforms[free] = true;
        Ok(Register::UNIFORM.plus(free))
    }
}

/// Whether the interpreter has a meaning for this form of an instruction.
pub fn runs(instruction: &Instruction) -> bool {
    let mut wave = Wave::new();
    wave.is_wave32 = instruction.arch.wave_size() == 32;
    Emitter::new(Simd::BASELINE, Variant::of(&wave), 0).lower(instruction).is_ok()
}

fn reaches_exec_hi(operand: Operand) -> bool {
    slot_of(operand).is_ok_and(|first| first + operand.dwords == slot::EXEC + 2)
}
