//! Steps as the host runs them. Each jumps straight to the next, and one that works on whole rows is
//! compiled once for each set of vector instructions.

use std::marker::PhantomData;

use super::vector::{Avx2, Avx512, Portable, Vector};
use super::{Level, Simd};
use crate::step::{Context, Stop};
use crate::wave::Wave;

/// Runs a step and those after it, and gives the one that stopped.
type Run = unsafe fn(*const Step, &mut Wave, &mut Context) -> *const Step;

pub struct Step {
    run: Run,
    /// Of the type that `run` was made for.
    operands: Box<dyn Send + Sync>,
}

/// What a step does with its operands.
pub trait Routine<Operands> {
    /// A short cut does the work of the step after it, if it can do so quickly. It says that it has
    /// with [`Stop::Leave`], and that step is then passed over.
    const IS_SHORT_CUT: bool = false;

    /// Mark it `#[inline(always)]`, so that it is compiled with the instructions of `V`.
    fn run<V: Vector>(
        operands: &Operands,
        wave: &mut Wave,
        context: &mut Context,
    ) -> Result<(), Stop>;
}

/// A [`Routine`], compiled for each host.
pub struct Routines<Operands> {
    baseline: Run,
    avx2: Run,
    avx512: Run,
    operands: PhantomData<fn(&Operands)>,
}

impl<O: Send + Sync + 'static> Routines<O> {
    pub const fn of<R: Routine<O>>() -> Self {
        Routines {
            baseline: baseline::<O, R>,
            avx2: avx2::<O, R>,
            avx512: avx512::<O, R>,
            operands: PhantomData,
        }
    }

    pub fn step(&self, simd: Simd, operands: O) -> Step {
        let run = match simd.0 {
            Level::Baseline => self.baseline,
            Level::Avx2 => self.avx2,
            Level::Avx512 => self.avx512,
        };
        Step { run, operands: Box::new(operands) }
    }
}

/// Defines a [`Run`] from what it does with the step's operands. The call of the next step is in tail
/// position, where the optimiser makes it a jump. If it does not, a block's length bounds the stack.
macro_rules! run {
    ($(#[$feature:meta])* $name:ident<$operands:ident $(: $own:path)? $(, $routine:ident: $bound:path)?> = $body:expr, $is_short_cut:expr) => {
        $(#[$feature])*
        unsafe fn $name<$operands $(: $own)? $(, $routine: $bound)?>(
            step: *const Step,
            wave: &mut Wave,
            context: &mut Context,
        ) -> *const Step {
            // SAFETY: `step` is in a chain, and was made with this function and operands of this type.
            let operands = unsafe { &*(&raw const *(*step).operands).cast::<$operands>() };
            match $body(operands, wave, context) {
                // SAFETY: a chain ends with a step that goes no further, so this is not the last.
                // Each step has the `run` of a level that the processor has.
                Ok(()) => unsafe { ((*step.add(1)).run)(step.add(1), wave, context) },
                // SAFETY: the same, since it ends with two such steps.
                Err(Stop::Leave) if $is_short_cut => unsafe { ((*step.add(2)).run)(step.add(2), wave, context) },
                Err(Stop::Leave) => step,
                Err(Stop::Fault(fault)) => {
                    // The last one was taken, so there is nothing to drop.
                    std::mem::forget(context.fault.replace(fault));
                    step
                }
            }
        }
    };
}

run!(closure<F: Fn(&mut Wave, &mut Context) -> Result<(), Stop>> = call, false);
run!(baseline<O, R: Routine<O>> = R::run::<Portable>, R::IS_SHORT_CUT);
run!(#[target_feature(enable = "avx2,fma,bmi1,bmi2")] avx2<O, R: Routine<O>> = R::run::<Avx2>, R::IS_SHORT_CUT);
run!(
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
    avx512<O, R: Routine<O>> = R::run::<Avx512>, R::IS_SHORT_CUT
);

#[inline(always)]
fn call<R>(
    step: impl Fn(&mut Wave, &mut Context) -> R,
    wave: &mut Wave,
    context: &mut Context,
) -> R {
    step(wave, context)
}

impl Step {
    pub fn new<F>(step: F) -> Self
    where
        F: Fn(&mut Wave, &mut Context) -> Result<(), Stop> + Send + Sync + 'static,
    {
        Step { run: closure::<F>, operands: Box::new(step) }
    }
}

/// The steps of a block.
pub struct Chain {
    steps: Box<[Step]>,
    rows: usize,
}

impl Chain {
    /// `rows` is how many rows of the vector file the steps reach.
    pub fn new(mut steps: Vec<Step>, rows: usize) -> Self {
        // There are two, so that not even a short cut at the end could pass them.
        steps.extend([(); 2].map(|()| Step { run: |step, _, _| step, operands: Box::new(()) }));
        Chain { steps: steps.into(), rows }
    }

    /// Gives the index of the step that stopped, or the number of steps if none did. A fault is left
    /// in the context.
    #[inline(always)]
    pub fn run(&self, wave: &mut Wave, context: &mut Context) -> usize {
        wave.reserve_rows(self.rows);
        let first = self.steps.as_ptr();
        // SAFETY: there is a first step, and what it gives is one of this chain's.
        unsafe { ((*first).run)(first, wave, context).offset_from_unsigned(first) }
    }
}
