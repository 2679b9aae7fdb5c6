//! Steps as the host runs them. One that works on whole rows is compiled once for each set of vector
//! instructions.
//!
//! A step runs for a *gang* of waves before the next step starts. They share the cost of reaching it,
//! and the host overlaps their work, since none needs another's result.

use std::marker::PhantomData;
use std::mem::transmute;

use super::vector::{Avx2, Avx512, Portable, Vector};
use super::{Level, Simd};
use crate::step::{Context, LaneFault, Stop};
use crate::wave::{Wave, lanes_of};

/// Some waves of a slice: bit `n` is wave `n`.
pub type Gang = u64;
/// The most lanes in a gang, which bounds the registers that compete for the host's cache.
pub const GANG_LANES: usize = 256;

/// Runs a step for a gang that is not empty, and gives the waves that do not simply go on: those that
/// a short cut has declined, those that leave the block, or the one whose fault is in the context.
type RunWith<Operands> = unsafe fn(&Operands, *mut Wave, Gang, &mut Context) -> Gang;
type Run = unsafe fn(*const (), *mut Wave, Gang, &mut Context) -> Gang;

const fn erased<Operands>(run: RunWith<Operands>) -> Run {
    // SAFETY: a reference and a pointer are passed in the same way.
    unsafe { transmute(run) }
}

pub struct Step {
    run: Run,
    /// Of the type that `run` was made for.
    operands: Box<dyn Send + Sync>,
    is_short_cut: bool,
}

/// What a step does with its operands.
pub trait Routine<Operands> {
    /// A short cut does the work of the step after it, if it can do so quickly. It says that it has
    /// with [`Stop::Leave`], and the wave then passes over that step. It never faults.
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
    is_short_cut: bool,
    operands: PhantomData<fn(&Operands)>,
}

impl<O: Send + Sync + 'static> Routines<O> {
    pub const fn of<R: Routine<O>>() -> Self {
        Routines {
            baseline: erased(baseline::<O, R>),
            avx2: erased(avx2::<O, R>),
            avx512: erased(avx512::<O, R>),
            is_short_cut: R::IS_SHORT_CUT,
            operands: PhantomData,
        }
    }

    pub fn step(&self, simd: Simd, operands: O) -> Step {
        let run = match simd.0 {
            Level::Baseline => self.baseline,
            Level::Avx2 => self.avx2,
            Level::Avx512 => self.avx512,
        };
        Step { run, operands: Box::new(operands), is_short_cut: self.is_short_cut }
    }
}

/// Defines a [`RunWith`] from what it does for one wave.
macro_rules! run {
    ($(#[$feature:meta])* $name:ident<$operands:ident $(: $own:path)? $(, $routine:ident: $bound:path)?> = $body:expr, $is_short_cut:expr) => {
        $(#[$feature])*
        unsafe fn $name<$operands $(: $own)? $(, $routine: $bound)?>(
            operands: &$operands,
            waves: *mut Wave,
            mut gang: Gang,
            context: &mut Context,
        ) -> Gang {
            let mut others = 0;
            loop {
                let own = gang & gang.wrapping_neg();
                // SAFETY: a gang's waves exist, and the caller has borrowed them.
                let wave = unsafe { &mut *waves.add(gang.trailing_zeros() as usize) };
                match $body(operands, wave, context) {
                    Ok(()) if $is_short_cut => others |= own,
                    Err(Stop::Leave) if !$is_short_cut => others |= own,
                    Ok(()) | Err(Stop::Leave) => {}
                    Err(Stop::Fault(fault)) => {
                        // The last one was taken, so there is nothing to drop.
                        std::mem::forget(context.fault.replace(fault));
                        return own;
                    }
                }
                gang &= gang - 1;
                if gang == 0 {
                    return others;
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
        Step { run: erased(closure::<F>), operands: Box::new(step), is_short_cut: false }
    }

    /// # Safety
    /// The gang's waves must be in `waves`, with the rows that the step reaches. There must be one.
    #[inline(always)]
    unsafe fn run(&self, waves: &mut [Wave], gang: Gang, context: &mut Context) -> Gang {
        // SAFETY: `run` is for these operands, and for a level that the processor has.
        unsafe { (self.run)((&raw const *self.operands).cast(), waves.as_mut_ptr(), gang, context) }
    }
}

/// The steps of a block.
pub struct Chain {
    steps: Box<[Step]>,
    rows: usize,
}

/// A fault, with the indices of its step and of its wave.
pub struct StepFault {
    pub step: usize,
    pub wave: usize,
    pub fault: Box<LaneFault>,
}

impl Chain {
    /// `rows` is how many rows of the vector file the steps reach.
    pub fn new(steps: Vec<Step>, rows: usize) -> Self {
        Chain { steps: steps.into(), rows }
    }

    /// Runs until the whole gang has left or reached the end, and gives the number of steps to there.
    #[inline(always)]
    pub fn run(
        &self,
        waves: &mut [Wave],
        mut gang: Gang,
        context: &mut Context,
    ) -> Result<usize, StepFault> {
        assert_ne!(gang, 0);
        lanes_of(gang).for_each(|number| waves[number].reserve_rows(self.rows));
        let mut steps = self.steps.iter();
        while let Some(step) = steps.next() {
            // SAFETY: each wave of the gang has just been given its rows.
            let mut others = unsafe { step.run(waves, gang, context) };
            if step.is_short_cut
                && let Some(long_way) = steps.next()
                && others != 0
            {
                // SAFETY: these are some of them.
                others = unsafe { long_way.run(waves, others, context) };
            }
            if others != 0 {
                if let Some(fault) = context.fault.take() {
                    let step = self.steps.len() - steps.len() - 1;
                    return Err(StepFault { step, wave: others.trailing_zeros() as usize, fault });
                }
                gang &= !others;
                if gang == 0 {
                    break;
                }
            }
        }
        Ok(self.steps.len() - steps.len())
    }
}
